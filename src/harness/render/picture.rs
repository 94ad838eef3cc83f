//! Writes one page as a golden has it: filtered, escaped, and with its notes below.

use super::filters::Filters;
use super::notes;
use super::page::Page;
use crate::harness::golden::Mark;
use crate::harness::support::error::Result;
use crate::harness::support::escape::push_escaped;

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub has_styles: bool,
    pub filters: &'a Filters<'a>,
}

impl Writer<'_> {
    /// Returns where the page's anchors have come to stand in `out`.
    pub fn write(self, mut page: Page, out: &mut String) -> Result<Vec<usize>> {
        page.filter(self.filters)?;
        let places = page.write_lines(out);

        let mut words = String::new();
        notes::describe(&page, |note| Mark::Note(note).add_to(&mut words));
        let mut words = words.into_bytes();
        if !words.is_empty() {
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
