//! What a golden would show of a window, by which a run tells whether its screen has settled
//! and what it says.

use std::sync::Arc;

use super::events::Events;
use super::filters::Filters;
use super::page::{Page, Wrapping};
use super::picture::Writer;
use crate::harness::corpus::Session;
use crate::harness::corpus::config::Settings;
use crate::harness::screen::{Cursor, Shot, Size, Window};
use crate::harness::support::edition::Edition;
use crate::harness::support::error::Result;
use crate::harness::transcript::{Form, Unshowable};

pub fn view_of(window: &Window, session: &Session) -> Result<String> {
    let filters = &Filters::new(&session.settings);
    written(
        window,
        Writer { edition: session.settings.edition, has_styles: session.has_styles(), filters },
    )
}

/// A window that has been filtered, as a whole frame of the latest edition.
pub fn frame_of(window: &Window) -> Result<String> {
    let settings = Settings::default();
    written(
        window,
        Writer { edition: Edition::LATEST, has_styles: true, filters: &Filters::new(&settings) },
    )
}

fn written(window: &Window, writer: Writer) -> Result<String> {
    let mut view = String::new();
    writer
        .write(writer.page_of(Shot { scrolled: Vec::new(), window: window.clone() })?, &mut view)?;
    Events::default().write_up_to(&window.extras, writer.filters, &mut view)?;
    Ok(view)
}

/// The window with the text that its frame would have.
pub fn filtered_window(
    window: &Window,
    settings: &Settings,
    unshowable: &Unshowable,
) -> Result<Window> {
    let filters = &Filters::hiding(settings, unshowable, Form::Frames)?;
    let mut filtered = window.clone();
    let texts = Arc::make_mut(&mut filtered.extras).settings.iter_mut();
    for (_, value) in texts.filter(|(setting, _)| setting.is_text()) {
        let mut text = value.to_vec();
        filters.apply(&mut text, [])?;
        *value = text.into();
    }
    let mut page = Page::of(&window.rows, Wrapping::Kept);
    page.add_styles(window.rows.clone());
    if page.is_spared_by(filters) {
        return Ok(filtered);
    }
    page.cursor = Some(page.point(window.cursor.row, window.cursor.offset));
    page.filter(filters)?;
    (filtered.rows, (filtered.cursor.row, filtered.cursor.offset)) = page.to_rows();
    // A filter that adds or takes out a line leaves no way to tell which rows wrap.
    let is_aligned = filtered.rows.len() == window.rows.len();
    filtered.rows.resize_with(filtered.rows.len().max(window.rows.len()), Default::default);
    for (row, old) in filtered.rows.iter_mut().zip(&window.rows).filter(|_| is_aligned) {
        (row.wraps, row.is_painted) = (old.wraps, old.is_painted);
        row.text += &old.text[old.text.trim_end_matches(' ').len()..];
    }
    Ok(filtered)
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
