//! Writes one page as a golden has it: filtered, escaped, and with its notes below.

use super::filters::Filters;
use super::page::{Page, Wrapping};
use super::styled;
use crate::harness::golden::{self, Mark};
use crate::harness::screen::{Row, Shot};
use crate::harness::support::edition::Edition;
use crate::harness::support::error::Result;
use crate::harness::support::escape::push_escaped;

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub edition: Edition,
    pub has_styles: bool,
    pub filters: &'a Filters<'a>,
}

impl Writer<'_> {
    /// Takes out of a shot what the golden is not to show.
    pub fn trim(self, shot: &mut Shot) {
        if !self.has_styles {
            shot.scrolled.iter_mut().chain(&mut shot.window.rows).for_each(Row::drop_styles);
            shot.window.cursor.is_visible = false;
        }
    }

    /// The filtered page of one frame.
    pub fn page_of(self, mut shot: Shot) -> Result<Page> {
        self.trim(&mut shot);
        let Shot { scrolled: mut rows, window } = shot;
        let scrolled = rows.len();
        rows.extend(window.rows);
        let mut page = Page::of(&rows, Wrapping::Kept);
        page.add_styles(rows);
        let cursor = window.cursor;
        page.cursor = cursor.is_visible.then(|| page.point(scrolled + cursor.row, cursor.offset));
        page.window_start = (scrolled > 0).then(|| page.point(scrolled, 0));
        page.filter(self.filters)?;
        Ok(page)
    }

    /// `page` has been filtered. Returns where its anchors have come to stand in `out`.
    pub fn write(self, page: Page, out: &mut String) -> Result<Vec<usize>> {
        let places = page.write_lines(out);
        if page.spans.is_empty() && page.cursor.is_none() {
            return Ok(places);
        }
        let mut words = String::new();
        let (lines, elsewhere) = styled::lines_of(&page, self.edition);
        golden::describe(lines, elsewhere, self.edition, |note| {
            Mark::Note(note).add_to(&mut words)
        });
        let mut words = words.into_bytes();
        if !self.edition.rules().spares_notes && !words.is_empty() {
            self.filters.apply(&mut words, [])?;
        }
        for note in words.split(|&byte| byte == b'\n').filter(|note| !note.is_empty()) {
            // Whatever a filter has made of it, it must not pass for a row.
            out.push('⟦');
            push_escaped(out, note.strip_prefix("⟦".as_bytes()).unwrap_or(note));
            out.push('\n');
        }
        Ok(places)
    }
}
