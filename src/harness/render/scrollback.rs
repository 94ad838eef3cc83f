//! The rendering of typed lines on a screen: its scrollback and window as one text, in which
//! nothing is lost that was visible while the program waited.

use std::mem;

use super::page::{Anchor, Page, Wrapping};
use super::picture::Writer;
use super::screens::Screens;
use crate::harness::golden::Mark;
use crate::harness::screen::{Row, Shot, Size, Span, Window};
use crate::harness::transcript::{Actions, Broken, MAX_GOLDEN};

/// The text since the last redraw. Rows are counted from the start of the program.
struct Passage {
    first_row: usize,
    /// Those of its rows that have left the window.
    scrolled: Vec<Row>,
    /// As it was at the last look.
    window: Window,
    typed_at: Vec<TypedAt>,
}

struct TypedAt {
    row: usize,
    offset: usize,
    is_marked: bool,
}

/// Writes the text to `out`. The places of `actions` are moved from the output to that.
pub fn write(
    screens: &mut dyn Screens,
    writer: Writer,
    actions: &mut Actions,
    size: Size,
    out: &mut String,
) -> Result<(), Broken> {
    let window = Window::blank(size);
    let mut passage = Passage { first_row: 0, scrolled: Vec::new(), window, typed_at: Vec::new() };
    let mut places = Vec::new();
    for (index, action) in actions.log().iter().enumerate() {
        places.extend(passage.look(screens.at(action.place)?, writer, out)?);
        let is_first_end = index == actions.typed().len();
        passage.typed_at.push(TypedAt { is_marked: is_first_end, ..passage.place_of_typing() });
        for &(before_enter, _) in &action.moments {
            places.extend(passage.look(screens.at(before_enter)?, writer, out)?);
        }
    }
    places.extend(passage.look(screens.at_end()?, writer, out)?);
    places.extend(passage.write(writer, out)?);
    actions.move_to(places);
    Ok(())
}

impl Passage {
    /// Takes in what the screen shows now. If that is a redraw, it first writes out what stood
    /// there, and returns the places of the lines that were typed in it.
    fn look(&mut self, shot: Shot, writer: Writer, out: &mut String) -> Result<Vec<usize>, Broken> {
        let Shot { scrolled, window } = shot;
        let now: Vec<&Row> = scrolled.iter().chain(&window.rows).take(window.rows.len()).collect();
        let mut places = Vec::new();
        if let Some(row) = self.redrawn_from(&now, writer.has_styles) {
            self.window.cursor.is_visible = false;
            places = self.write(writer, out)?;
            Mark::Redrawn.add_to(out);
            self.first_row = row;
        }
        let written_before = self.first_row.saturating_sub(self.window.top);
        self.scrolled.extend(scrolled.into_iter().skip(written_before));
        self.window = window;
        Ok(places)
    }

    /// `now` is what has become of the rows of the last look.
    fn redrawn_from(&self, now: &[&Row], has_styles: bool) -> Option<usize> {
        let top = self.window.top;
        let mut first_changed = None;
        let mut is_redrawn = false;
        for (index, (old, new)) in self.window.rows.iter().zip(now).enumerate() {
            let is_kept = is_part_of(old, new, has_styles);
            if !is_kept || !is_part_of(new, old, has_styles) {
                first_changed = first_changed.or(Some(index));
                // A row of an earlier passage has been written, and cannot be added to.
                is_redrawn |= !is_kept || top + index < self.first_row;
            }
        }
        if !is_redrawn {
            return None;
        }
        let line_above = now[..first_changed?].iter().rposition(|row| !row.wraps);
        Some(top + line_above.map_or(0, |row| row + 1))
    }

    /// At the cursor, unless something is shown below it.
    fn place_of_typing(&self) -> TypedAt {
        let Window { rows, cursor, top } = &self.window;
        let (row, offset) = match rows.iter().rposition(|row| !row.is_blank()) {
            Some(last) if last > cursor.row => (last, rows[last].text.len()),
            _ => (cursor.row, cursor.offset),
        };
        TypedAt { row: top + row, offset, is_marked: false }
    }

    fn write(&mut self, writer: Writer, out: &mut String) -> Result<Vec<usize>, Broken> {
        let Window { rows: in_window, cursor, top } = &self.window;
        let mut rows = mem::take(&mut self.scrolled);
        rows.extend(in_window.iter().skip(self.first_row.saturating_sub(*top)).cloned());
        let mut page = Page::of(&rows, Wrapping::Joined);
        if writer.has_styles {
            page.add_styles(rows);
            if cursor.is_visible
                && let Some(row) = (top + cursor.row).checked_sub(self.first_row)
            {
                page.cursor = Some(page.point(row, cursor.offset));
            }
        }
        for TypedAt { row, offset, is_marked } in self.typed_at.drain(..) {
            let point = match row.checked_sub(self.first_row) {
                Some(row) => page.point(row, offset),
                None => page.point(0, 0),
            };
            page.anchors.push(Anchor { point, is_marked });
        }
        let places = writer.write(page, out)?;
        if out.len() > MAX_GOLDEN { Err(Broken::TooLarge) } else { Ok(places) }
    }
}

/// Whether `whole` is `part` with at most something added at its end.
fn is_part_of(part: &Row, whole: &Row, has_styles: bool) -> bool {
    let text = part.text.trim_end_matches(' ');
    if !whole.text.starts_with(text) {
        return false;
    }
    let shown = part.spans.last().map_or(0, |span| span.offsets.end).max(text.len());
    let within_part = |row: &Row| -> Vec<Span> {
        let spans = row.spans.iter().filter(|span| span.offsets.start < shown);
        let cut = |span: &Span| Span {
            offsets: span.offsets.start..span.offsets.end.min(shown),
            style: span.style,
            reaches_edge: false,
        };
        spans.map(cut).collect()
    };
    !has_styles || within_part(part) == within_part(whole)
}
