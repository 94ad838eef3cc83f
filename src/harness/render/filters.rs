//! Takes what varies out of a text: the sandbox's path, what `filters` match, and thread ids.

use std::cell::RefCell;
use std::mem;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::harness::corpus::config::Settings;
use crate::harness::corpus::placeholders::SANDBOX_SHOWN;
use crate::harness::support::error::Result;
use crate::harness::transcript::filter::{Deadline, Filter, Tracked};
use crate::harness::transcript::pattern::Patterns;
use crate::harness::transcript::{Form, SandboxPaths};

/// The filters of one run, which share one deadline.
pub struct Filters<'a> {
    first: Vec<Filter>,
    settings: &'a Settings,
    last: Option<Filter>,
    deadline: RefCell<Deadline>,
}

impl<'a> Filters<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let deadline = Deadline::after(settings.timeout).into();
        Self { first: Vec::new(), settings, last: None, deadline }
    }

    pub fn hide_sandbox(&mut self, sandbox: &SandboxPaths, form: Form) -> Result<()> {
        // In a frame, a path may wrap after any character.
        let gap = if form == Form::Frames { "\n?" } else { "" };
        let spelled = |path: &String| {
            let characters = path.chars().map(|character| regex::escape(&character.to_string()));
            characters.collect::<Vec<String>>().join(gap)
        };
        let any_spelling = sandbox.spellings.iter().map(spelled).collect::<Vec<String>>().join("|");
        self.first.push(own_filter(&any_spelling, SANDBOX_SHOWN)?);
        // What is left of a path to the parent is the system's temporary folder.
        self.first.push(own_filter(&format!("/?{}", spelled(&sandbox.parent_name)), "")?);
        Ok(())
    }

    /// Hides the ids that Rust's panics in `output` give their threads, which differ on every run.
    /// That comes last, so that a filter which is written for them still matches.
    pub fn hide_thread_ids(&mut self, output: &[u8]) -> Result<()> {
        const MOST_THREADS: usize = 1000;
        static THREAD_ID: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"' \(([0-9]{1,20})\) panicked at").expect("the pattern is valid")
        });
        let found = THREAD_ID.captures_iter(output).take(MOST_THREADS);
        let ids: Vec<String> = found.map(|it| String::from_utf8_lossy(&it[1]).into()).collect();
        if !ids.is_empty() {
            let pattern = format!(r"' \((?:{})\) panicked at", ids.join("|"));
            self.last = Some(own_filter(&pattern, "' panicked at")?);
        }
        Ok(())
    }

    /// Filters `text`, and moves each of `places` along with what stands there. After an error the
    /// text is empty, since it may hold the very thing that a filter is there to hide.
    pub fn apply<'p>(
        &self,
        text: &mut Vec<u8>,
        places: impl IntoIterator<Item = &'p mut usize>,
    ) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let mut places: Vec<&mut usize> = places.into_iter().collect();
        places.sort();
        let moved = self.apply_to_rising(text, places.iter().map(|place| **place).collect())?;
        for (place, moved) in places.into_iter().zip(moved) {
            *place = moved;
        }
        Ok(())
    }

    /// Like `apply`, and returns what has become of the places.
    pub fn apply_to_rising(&self, text: &mut Vec<u8>, places: Vec<usize>) -> Result<Vec<usize>> {
        let mut tracked = Tracked { text: mem::take(text), places };
        for filter in self.first.iter().chain(self.settings.filters.iter()).chain(&self.last) {
            tracked = filter.apply(tracked, &mut self.deadline.borrow_mut())?;
        }
        *text = tracked.text;
        Ok(tracked.places)
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_empty() && self.settings.filters.is_empty() && self.last.is_none()
    }
}

fn own_filter(pattern: &str, replace: &str) -> Result<Filter> {
    Ok(Filter {
        pattern: Patterns::default().compile(pattern)?,
        written: pattern.into(),
        replace: replace.into(),
        place: "the runner".into(),
    })
}
