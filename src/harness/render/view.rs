//! What a golden would show of a window, by which a run tells whether its screen has settled.

use super::filters::Filters;
use super::{Styles, frames};
use crate::harness::corpus::Session;
use crate::harness::screen::{Cursor, Window};
use crate::harness::support::error::Result;

pub fn view_of(window: &Window, session: &Session) -> Result<String> {
    let styles = if session.has_styles() { Styles::Noted } else { Styles::LeftOut };
    frames::text_of(Vec::new(), window.clone(), styles, &Filters::new(&session.settings))
}

/// The rows, counting from 1, that do not look the same in all of `windows`.
pub fn rows_that_differ(windows: &[Window], session: &Session) -> Result<Vec<usize>> {
    let view_of_row = |window: &Window, index: usize| {
        let rows = window.rows.get(index).cloned().into_iter().collect();
        let cursor = Cursor { is_visible: false, ..window.cursor };
        view_of(&Window { rows, cursor, top: 0 }, session)
    };
    let Some((first, others)) = windows.split_first() else { return Ok(Vec::new()) };
    let mut rows = Vec::new();
    for index in 0..first.rows.len() {
        let in_first = view_of_row(first, index)?;
        for other in others {
            if view_of_row(other, index)? != in_first {
                rows.push(index + 1);
                break;
            }
        }
    }
    Ok(rows)
}
