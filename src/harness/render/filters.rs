//! Takes what varies out of a text: the values of `<env>`, the paths of a run's folders, its
//! ports, what `filters` match, and thread ids.

use std::cell::RefCell;
use std::mem;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;

use super::{folder_paths, hidden_values, ports};
use crate::harness::corpus::config::Settings;
use crate::harness::support::error::Result;
use crate::harness::transcript::filter::{Deadline, Filter};
use crate::harness::transcript::pattern::Patterns;
use crate::harness::transcript::tracked::Tracked;
use crate::harness::transcript::{
    Actions, FolderKind, FolderPaths, Form, HiddenValue, ServicePort, Unshowable,
};

/// Rust's panics give each thread an id, which differs on every run.
static THREAD_ID: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"'( \([0-9]{1,20}\)) panicked at").expect("the pattern is valid"));

/// The filters of one run, which share one deadline.
pub struct Filters<'a> {
    values: &'a [Arc<HiddenValue>],
    /// Edition 1 hides the sandbox with filters, and not as one of `folders`.
    first: Vec<Filter>,
    folders: Vec<&'a FolderPaths>,
    ports: &'a [ServicePort],
    settings: &'a Settings,
    last: Option<Filter>,
    deadline: RefCell<Deadline>,
}

impl<'a> Filters<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let deadline = Deadline::after(settings.timeout).into();
        Self {
            values: &[],
            first: Vec::new(),
            folders: Vec::new(),
            ports: &[],
            settings,
            last: None,
            deadline,
        }
    }

    pub fn hiding(settings: &'a Settings, unshowable: &'a Unshowable, form: Form) -> Result<Self> {
        let mut filters =
            Self { values: &unshowable.values, ports: &unshowable.ports, ..Self::new(settings) };
        for folder in &unshowable.folders {
            if folder.kind == FolderKind::SANDBOX && !settings.edition.rules().fixes_sandbox_path {
                filters.hide_by_filters(folder, form)?;
            } else {
                filters.folders.push(folder);
            }
        }
        Ok(filters)
    }

    fn hide_by_filters(&mut self, sandbox: &FolderPaths, form: Form) -> Result<()> {
        // In a frame, a path may wrap after any character.
        let gap = if form == Form::Frames { "\n?" } else { "" };
        let spelled = |path: &String| {
            let characters = path.chars().map(|character| regex::escape(&character.to_string()));
            characters.collect::<Vec<String>>().join(gap)
        };
        let any_spelling = sandbox.spellings.iter().map(spelled).collect::<Vec<String>>().join("|");
        self.first.push(own_filter(&any_spelling, sandbox.kind.shown)?);
        // What is left of a path to the parent is the system's temporary folder.
        self.first.push(own_filter(&format!("/?{}", spelled(&sandbox.parent_name)), "")?);
        Ok(())
    }

    /// Hides the ids of the threads that panic in `output`. That comes last, so that a filter which
    /// is written for them still matches.
    pub fn hide_thread_ids(&mut self, output: &[u8]) -> Result<()> {
        const MOST_THREADS: usize = 1000;
        let found = THREAD_ID.captures_iter(output).take(MOST_THREADS);
        let ids: Vec<String> =
            found.map(|it| regex::escape(&String::from_utf8_lossy(&it[1]))).collect();
        if !ids.is_empty() {
            let pattern = format!("'(?:{}) panicked at", ids.join("|"));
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
        if self.surely_spare(text) {
            return Ok(());
        }
        Tracked::change(text, places, |old| self.applied_to(old, false))
    }

    /// Applies the filters with rising places, and returns what has become of those.
    pub fn apply_to_screen(&self, text: &mut Vec<u8>, places: Vec<usize>) -> Result<Vec<usize>> {
        let new = self.applied_to(Tracked { text: mem::take(text), places }, true)?;
        *text = new.text;
        Ok(new.places)
    }

    fn applied_to(&self, mut tracked: Tracked, is_screen: bool) -> Result<Tracked> {
        tracked = hidden_values::hide(tracked, self.values, is_screen);
        tracked = folder_paths::hide(tracked, &self.folders, is_screen);
        tracked = ports::hide(tracked, self.ports, is_screen);
        for filter in self.first.iter().chain(self.settings.filters.iter()).chain(&self.last) {
            tracked = filter.apply(tracked, &mut self.deadline.borrow_mut())?;
        }
        Ok(tracked)
    }

    /// This is much quicker than finding that they leave `text` as it is.
    pub fn surely_spare(&self, text: &[u8]) -> bool {
        self.values.is_empty()
            && self.first.is_empty()
            && self.settings.filters.is_empty()
            && self.last.is_none()
            && !self.ports.iter().any(|port| ports::has_port(text, port.number))
            && !folder_paths::are_in(text, &self.folders)
    }
}

/// Takes the ids of threads out of the output itself, so that they do not decide where a line
/// wraps. Tells whether there were any.
pub fn cut_thread_ids(output: &mut Vec<u8>, actions: &mut Actions) -> Result<bool> {
    let ids = THREAD_ID.captures_iter(output).filter_map(|found| found.get(1));
    let cuts: Vec<(Range<usize>, String)> = ids.map(|id| (id.range(), String::new())).collect();
    let has_any = !cuts.is_empty();
    Tracked::change(output, actions.all_places_mut(), |old| Ok(old.with_replaced(cuts)))?;
    Ok(has_any)
}

fn own_filter(pattern: &str, replace: &str) -> Result<Filter> {
    Ok(Filter {
        pattern: Patterns::default().compile(pattern)?,
        written: pattern.into(),
        replace: replace.into(),
        keeps_width: false,
        place: "the runner".into(),
    })
}
