//! The screen at each moment that a golden shows, kept as the run goes so that its output need not
//! be played into an emulator again.

use std::collections::VecDeque;

use super::{Row, Span, Window};
use crate::harness::support::error::{Error, Result};

/// A run that needs more than this is played again, which takes no more memory than its golden.
const MOST_BYTES: usize = 16 << 20;

pub struct Shot {
    /// The rows that have left the window since the shot before.
    pub scrolled: Vec<Row>,
    pub window: Window,
}

/// The rows that have left the window in the step that is going on.
#[derive(Clone, Default)]
pub struct Scrolled {
    rows: Vec<Row>,
    bytes: usize,
}

#[derive(Clone, Default)]
pub struct Shots {
    changes: VecDeque<Change>,
    /// The rows of the last shot that was added, and of the last that was taken.
    added: Vec<Row>,
    taken: Vec<Row>,
    bytes: usize,
}

/// A shot, less the rows that are as in the one before.
#[derive(Clone)]
struct Change {
    /// How much output there had been.
    place: usize,
    scrolled: Vec<Row>,
    rows: Vec<(usize, Row)>,
    height: usize,
    /// All but its rows.
    window: Window,
}

impl Scrolled {
    /// Once this holds, no row is kept for the rest of the run.
    pub fn is_too_large(&self) -> bool {
        self.bytes > MOST_BYTES
    }

    pub fn add(&mut self, rows: Vec<Row>) {
        self.bytes += rows.iter().map(bytes_of).sum::<usize>();
        self.rows.extend(rows);
        if self.is_too_large() {
            self.rows = Vec::new();
        }
    }

    /// The whole frame, as one tall window.
    pub fn above(&self, window: &Window) -> Result<Window> {
        if self.is_too_large() {
            return Err(Error::new(
                "over 16 MiB of rows have scrolled away in one step, too many for an <expect> or `forbid` to look through",
                "have the program print less, or take those out",
            ));
        }
        let mut frame = window.clone();
        frame.rows.splice(..0, self.rows.iter().cloned());
        frame.cursor.row += self.rows.len();
        Ok(frame)
    }
}

impl Shots {
    pub fn is_too_large(&self) -> bool {
        self.bytes > MOST_BYTES
    }

    pub fn add(&mut self, scrolled: Scrolled, window: &Window, place: usize) {
        let height = window.rows.len();
        self.added.resize_with(height, Row::default);
        let mut rows = Vec::new();
        for (index, (last, row)) in self.added.iter_mut().zip(&window.rows).enumerate() {
            if last != row {
                last.clone_from(row);
                self.bytes += bytes_of(row);
                rows.push((index, row.clone()));
            }
        }
        rows.shrink_to_fit();
        self.bytes += size_of::<Change>() + scrolled.bytes;
        let scrolled = scrolled.rows;
        let (extras, leftovers) = (window.extras.clone(), window.leftovers.clone());
        let window = Window { rows: Vec::new(), extras, leftovers, ..*window };
        self.changes.push_back(Change { place, scrolled, rows, height, window });
    }

    /// The oldest shot; `None` unless that is of `place` in the output.
    pub fn take(&mut self, place: usize) -> Option<Shot> {
        let Change { scrolled, rows, height, window, .. } =
            self.changes.pop_front().filter(|change| change.place == place)?;
        self.taken.resize_with(height, Row::default);
        for (index, row) in rows {
            self.taken[index] = row;
        }
        Some(Shot { scrolled, window: Window { rows: self.taken.clone(), ..window } })
    }

    /// The newest, with the scrolled rows of all that are left.
    pub fn take_last(&mut self) -> Option<Shot> {
        let mut last = self.take(self.changes.front()?.place)?;
        while let Some(next) = self.changes.front().map(|next| next.place) {
            let Shot { scrolled, window } = self.take(next)?;
            last.scrolled.extend(scrolled);
            last.window = window;
        }
        Some(last)
    }
}

fn bytes_of(row: &Row) -> usize {
    size_of::<Row>() + row.text.capacity() + row.spans.len() * size_of::<Span>()
}
