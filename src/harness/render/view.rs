//! What a golden would show of a window, by which a run tells whether its screen has settled.

use super::events::Events;
use super::filters::Filters;
use super::picture::Writer;
use crate::harness::corpus::Session;
use crate::harness::screen::{Cursor, Shot, Size, Window};
use crate::harness::support::error::Result;

pub fn view_of(window: &Window, session: &Session) -> Result<String> {
    let filters = &Filters::new(&session.settings);
    let writer =
        Writer { edition: session.settings.edition, has_styles: session.has_styles(), filters };
    let mut view = String::new();
    writer
        .write(writer.page_of(Shot { scrolled: Vec::new(), window: window.clone() })?, &mut view)?;
    Events::default().write_up_to(&window.extras, filters, &mut view)?;
    Ok(view)
}

/// The rows, counting from 1, that do not look the same in two windows.
pub fn rows_that_differ(one: &Window, other: &Window, session: &Session) -> Result<Vec<usize>> {
    let view_of_row = |window: &Window, index: usize| {
        let rows = window.rows.get(index).cloned().into_iter().collect();
        let cursor = Cursor { is_visible: false, ..window.cursor };
        view_of(&Window { rows, cursor, ..Window::blank(Size::USUAL) }, session)
    };
    let mut rows = Vec::new();
    for index in (0..one.rows.len()).filter(|&index| one.rows.get(index) != other.rows.get(index)) {
        if view_of_row(one, index)? != view_of_row(other, index)? {
            rows.push(index + 1);
        }
    }
    Ok(rows)
}
