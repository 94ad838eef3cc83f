//! What a golden would show of a window, by which a run tells whether its screen has settled.

use super::filters::Filters;
use super::{Writer, frames};
use crate::harness::corpus::Session;
use crate::harness::screen::{Cursor, Shot, Window};
use crate::harness::support::error::Result;

pub fn view_of(window: &Window, session: &Session) -> Result<String> {
    let writer =
        Writer { has_styles: session.has_styles(), filters: &Filters::new(&session.settings) };
    frames::text_of(Shot { scrolled: Vec::new(), window: window.clone() }, writer)
}

/// The rows, counting from 1, that do not look the same in two windows.
pub fn rows_that_differ(one: &Window, other: &Window, session: &Session) -> Result<Vec<usize>> {
    let view_of_row = |window: &Window, index: usize| {
        let rows = window.rows.get(index).cloned().into_iter().collect();
        let cursor = Cursor { is_visible: false, ..window.cursor };
        view_of(&Window { rows, cursor, top: 0 }, session)
    };
    let mut rows = Vec::new();
    for index in (0..one.rows.len()).filter(|&index| one.rows.get(index) != other.rows.get(index)) {
        if view_of_row(one, index)? != view_of_row(other, index)? {
            rows.push(index + 1);
        }
    }
    Ok(rows)
}
