//! Tells whether a screen has changed between two looks in any way that its golden would show.

use std::collections::VecDeque;
use std::time::Duration;

use crate::harness::corpus::Session;
use crate::harness::render::{rows_that_differ, view_of};
use crate::harness::screen::{Emulator, Window};
use crate::harness::support::error::Result;

/// How many changes are kept, to name the rows of a screen that never settles.
const MOST_KEPT: usize = 8;

#[derive(Default)]
pub struct ScreenWatch {
    window: Option<Window>,
    /// Whether there has been output since.
    is_stale: bool,
    /// Of `window`, after filters.
    view: String,
    /// The latest changes of this wait, each with its time.
    changes: VecDeque<(Duration, Window)>,
}

impl ScreenWatch {
    /// As it was at the last look.
    pub fn window(&self) -> Option<&Window> {
        self.window.as_ref()
    }

    pub fn begin_wait(&mut self) {
        self.changes.clear();
    }

    pub fn note_output(&mut self) {
        self.is_stale = true;
    }

    pub fn has_changed(
        &mut self,
        emulator: &Emulator,
        session: &Session,
        now: Duration,
    ) -> Result<bool> {
        if !std::mem::take(&mut self.is_stale) && self.window.is_some() {
            return Ok(false);
        }
        let window = emulator.window();
        if self.window.as_ref() == Some(&window) {
            return Ok(false);
        }
        let view = view_of(&window, session)?;
        let has_scrolled = self.window.as_ref().is_some_and(|last| last.top != window.top);
        let has_changed = has_scrolled || view != self.view;
        if has_changed {
            if self.changes.len() == MOST_KEPT {
                self.changes.pop_front();
            }
            self.changes.push_back((now, window.clone()));
        }
        self.window = Some(window);
        self.view = view;
        Ok(has_changed)
    }

    /// `None` unless the screen has changed more than once since `time`.
    pub fn rows_changing_since(
        &self,
        time: Duration,
        session: &Session,
    ) -> Result<Option<Vec<usize>>> {
        let recent = self.changes.iter().filter(|(at, _)| *at >= time);
        let windows: Vec<Window> = recent.map(|(_, window)| window.clone()).collect();
        if windows.len() < 2 {
            return Ok(None);
        }
        Ok(Some(rows_that_differ(&windows, session)?))
    }
}
