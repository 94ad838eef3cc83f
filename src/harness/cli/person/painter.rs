//! Draws a session's screen on the person's terminal, below what is there already.
//!
//! The program's own bytes would look wrong in a window of another size, would have its queries
//! answered twice, and could leave the terminal in any mode.

use std::fmt::Write;

use crate::harness::screen::{Cursor, Row, Window};

const WRAP_OFF: &str = "\x1b[?7l";
const WRAP_ON: &str = "\x1b[?7h";
const ERASE_ROW: &str = "\r\x1b[K";

#[derive(Default)]
pub struct Painter {
    /// What the terminal shows of the window, from its first row down to the last ever used.
    painted: Vec<Row>,
    cursor: Option<Cursor>,
    /// The row on which the terminal's cursor stands.
    at: usize,
    /// Whether the window's first row is known to be the terminal's.
    is_at_top: bool,
}

impl Painter {
    /// What to write for the terminal to show these rows.
    pub fn update(&mut self, scrolled: Vec<Row>, window: Window) -> String {
        let gone = scrolled.len();
        let Window { rows: in_window, cursor, .. } = window;
        let mut rows = scrolled;
        rows.extend(in_window);
        let used = rows.iter().rposition(|row| *row != Row::default()).map_or(0, |last| last + 1);
        let cursor_row = gone + cursor.row;
        rows.truncate(used.max(cursor_row + 1).max(self.painted.len()));
        if rows == self.painted && self.cursor == Some(cursor) && gone == 0 {
            return String::new();
        }

        let mut out = WRAP_OFF.to_owned();
        for (index, row) in rows.iter().enumerate() {
            if self.painted.get(index) != Some(row) {
                self.move_to(index, &mut out);
                out += ERASE_ROW;
                push_row(&mut out, row, if index == cursor_row { cursor.offset } else { 0 });
            }
        }
        self.move_to(cursor_row, &mut out);
        let column =
            unicode_width::UnicodeWidthStr::width(&*rows[cursor_row].part(0..cursor.offset));
        let visibility = if cursor.is_visible { 'h' } else { 'l' };
        let _ = write!(out, "\x1b[{}G\x1b[?25{visibility}{WRAP_ON}", column + 1);
        self.painted = rows.split_off(gone);
        self.at = cursor.row;
        self.is_at_top &= gone == 0;
        self.cursor = Some(cursor);
        out
    }

    /// What to write for a terminal of this `height` to have the window in its top rows, so that
    /// the mouse's places are the same in both.
    pub fn move_to_top(&mut self, height: usize) -> String {
        if std::mem::replace(&mut self.is_at_top, true) {
            return String::new();
        }
        // A bare LF keeps the column.
        match (height - 1).saturating_sub(self.at) {
            0 => String::new(),
            below => format!("{}\x1b[{below}A", "\n".repeat(below)),
        }
    }

    /// What to write for the cursor to stand below all that was drawn.
    pub fn leave(&mut self) -> String {
        let mut out = String::new();
        let below = self.painted.iter().rposition(|row| *row != Row::default());
        self.move_to(below.map_or(0, |last| last + 1), &mut out);
        out + "\r"
    }

    /// Goes down by line feeds, so that the terminal scrolls where it has to.
    fn move_to(&mut self, row: usize, out: &mut String) {
        if row < self.at {
            let _ = write!(out, "\x1b[{}A", self.at - row);
        } else {
            *out += &"\r\n".repeat(row - self.at);
        }
        self.at = row;
    }
}

/// Blanks are written out up to the offset `at_least`.
fn push_row(out: &mut String, row: &Row, at_least: usize) {
    let mut written = 0;
    for span in &row.spans {
        let style = span.style;
        *out += &row.part(written..span.offsets.start);
        let _ = write!(out, "{style}{}{style:#}", row.part(span.offsets.clone()));
        written = span.offsets.end;
    }
    *out += &row.part(written..row.text.len().max(at_least).max(written));
}
