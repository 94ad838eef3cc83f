//! Takes what varies out of a text: the sandbox's random path, then what `filters` match.

use std::cell::RefCell;
use std::mem;

use super::Form;
use crate::harness::corpus::config::Settings;
use crate::harness::support::error::Result;
use crate::harness::transcript::filter::{Deadline, Filter, Tracked};
use crate::harness::transcript::pattern::Patterns;

/// The filters of one run, which share one deadline.
pub struct Filters<'a> {
    sandbox: Option<Filter>,
    settings: &'a Settings,
    deadline: RefCell<Deadline>,
}

impl<'a> Filters<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { sandbox: None, settings, deadline: Deadline::after(settings.timeout).into() }
    }

    pub fn hiding(mut self, sandbox_paths: &[String], form: Form) -> Result<Self> {
        if sandbox_paths.is_empty() {
            return Ok(self);
        }
        // In a frame, a path may wrap after any character.
        let gap = if form == Form::Frames { "\n?" } else { "" };
        let spelled = |path: &String| {
            let characters = path.chars().map(|character| regex::escape(&character.to_string()));
            characters.collect::<Vec<String>>().join(gap)
        };
        let written = sandbox_paths.iter().map(spelled).collect::<Vec<String>>().join("|");
        self.sandbox = Some(Filter {
            pattern: Patterns::default().compile(&written)?,
            written: written.into(),
            replace: "[sandbox]".into(),
            place: "the sandbox".into(),
        });
        Ok(self)
    }

    /// Filters `text`, and moves each of `places` along with what stands there. After an error the
    /// text is empty, since it may hold the very thing that a filter is there to hide.
    pub fn apply<'p>(
        &self,
        text: &mut Vec<u8>,
        places: impl IntoIterator<Item = &'p mut usize>,
    ) -> Result<()> {
        if self.sandbox.is_none() && self.settings.filters.is_empty() {
            return Ok(());
        }
        let mut places: Vec<&mut usize> = places.into_iter().collect();
        places.sort();
        let mut tracked =
            Tracked { text: mem::take(text), places: places.iter().map(|place| **place).collect() };
        for filter in self.sandbox.iter().chain(self.settings.filters.iter()) {
            tracked = filter.apply(tracked, &mut self.deadline.borrow_mut())?;
        }
        *text = tracked.text;
        for (place, moved) in places.into_iter().zip(tracked.places) {
            *place = moved;
        }
        Ok(())
    }
}
