//! Writes one page as a golden has it: filtered, escaped, and with its notes below.

use super::filters::Filters;
use super::notes;
use super::page::Page;
use crate::harness::golden::Mark;
use crate::harness::support::error::Result;
use crate::harness::support::escape::push_escaped;

/// Returns where the page's anchors have come to stand in `out`.
pub fn write(mut page: Page, filters: &Filters, out: &mut String) -> Result<Vec<usize>> {
    page.filter(filters)?;
    let places = page.write_lines(out);

    let mut words = String::new();
    notes::describe(&page, |note| Mark::Note(note).add_to(&mut words));
    let mut words = words.into_bytes();
    if !words.is_empty() {
        filters.apply(&mut words, [])?;
    }
    for note in words.split(|&byte| byte == b'\n').filter(|note| !note.is_empty()) {
        // Whatever a filter has made of it, it must not pass for a row.
        out.push('⟦');
        push_escaped(out, note.strip_prefix("⟦".as_bytes()).unwrap_or(note));
        out.push('\n');
    }
    Ok(places)
}
