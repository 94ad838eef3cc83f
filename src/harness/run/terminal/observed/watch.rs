//! Tells whether a screen has changed between two looks in any way that its golden would show.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::harness::corpus::Session;
use crate::harness::render::{rows_that_differ, view_of};
use crate::harness::screen::{TerminalModel, Window};
use crate::harness::support::error::Result;
use crate::harness::support::hash_of;

/// How many changes are looked at, to name the rows of a screen that never settles.
const MOST_LOOKED_AT: usize = 8;

#[derive(Default)]
pub struct ScreenWatch {
    window: Option<Rc<Window>>,
    /// Whether there has been output since.
    is_stale: bool,
    /// This is what a golden would show of `window`, after the filters.
    view: String,
    /// This counts the changes that came when the time of this wait was half up.
    late_changes: usize,
    /// The rows that they changed, counting from 1.
    restless_rows: BTreeSet<usize>,
}

impl ScreenWatch {
    /// Gives the window as it was at the last look.
    pub fn window(&self) -> Option<&Window> {
        self.window.as_deref()
    }

    /// Equal for two looks at which a golden would show the same.
    pub fn fingerprint(&self) -> u64 {
        hash_of((&self.view, self.window.as_ref().map(|window| window.top)))
    }

    pub fn begin_wait(&mut self) {
        self.late_changes = 0;
        self.restless_rows.clear();
    }

    pub fn note_output(&mut self) {
        self.is_stale = true;
    }

    pub fn has_changed(
        &mut self,
        model: &TerminalModel,
        session: &Session,
        is_late: bool,
    ) -> Result<bool> {
        if !std::mem::take(&mut self.is_stale) && self.window.is_some() {
            return Ok(false);
        }
        let Some(window) = model.window().filter(|window| self.window.as_ref() != Some(window))
        else {
            return Ok(false);
        };
        let view = view_of(&window, session)?;
        let has_scrolled = self.window.as_ref().is_some_and(|last| last.top != window.top);
        let has_changed = has_scrolled || view != self.view;
        if has_changed && is_late {
            self.late_changes += 1;
            if let Some(last) = &self.window
                && self.late_changes <= MOST_LOOKED_AT
            {
                self.restless_rows.extend(rows_that_differ(last, &window, session)?);
            }
        }
        self.window = Some(window);
        self.view = view;
        Ok(has_changed)
    }

    /// Returns `None` unless the screen has changed more than once late in this wait.
    pub fn restless_rows(&self) -> Option<Vec<usize>> {
        (self.late_changes > 1).then(|| self.restless_rows.iter().copied().collect())
    }
}
