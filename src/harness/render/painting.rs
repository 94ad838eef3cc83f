//! Turns a frame into painted rows. Where there is only text, they come from its notes or colour codes.

use std::sync::LazyLock;

use anstream::adapter::WinconBytes;
use regex::Regex;

use super::painted::PaintedRow;
use super::styled::words_for;
use crate::harness::golden::{Frame, Line, Mark, Note};
use crate::harness::transcript::Form;

/// However many rows the notes name, a screen gets no more than this many empty ones.
const MOST_EMPTY_ROWS: usize = 1000;

static COLOUR_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"⟦1b⟧(\[[0-9;:]*m)").expect("the pattern is valid"));

/// One frame of a session of keys, or a stretch of a session of lines.
#[derive(Default)]
pub struct Painting<'a> {
    pub rows: Vec<PaintedRow>,
    /// Where each row begins in the golden.
    pub offsets: Vec<usize>,
    /// Where the last line ends in it.
    pub end: usize,
    /// The style of all that has no other.
    pub base: Option<&'a str>,
    /// The places in `rows` of those that notes count.
    noted: Vec<usize>,
}

impl<'a> Painting<'a> {
    pub fn of_frame(frame: &'a Frame) -> Self {
        let lines = frame.lines().take(frame.text_height() + MOST_EMPTY_ROWS);
        let rows = lines.map(PaintedRow::of).collect();
        Self { rows, base: frame.elsewhere.as_deref(), ..Self::default() }
    }

    /// A mark that is no note becomes a row. That of a terminal left broken has the style `alarm`.
    pub fn of(lines: impl IntoIterator<Item = Line<'a>>, form: Form) -> Self {
        let mut painting = Self::default();
        let mut colours = WinconBytes::new();
        for line in lines {
            match (form, line.mark) {
                (_, Some(Mark::LeftBroken(_))) => {
                    let spans = vec![(0..line.text.len(), "alarm".to_owned())];
                    painting.add(PaintedRow { spans, ..PaintedRow::plain(line.text) }, line.start);
                }
                (Form::Exact, _) => painting.add(coloured(line.text, &mut colours), line.start),
                (_, Some(Mark::Note(note))) => painting.apply(note, line.start),
                _ => painting.add(PaintedRow::plain(line.text), line.start),
            }
            match line.mark {
                Some(Mark::Redrawn(_)) => painting.noted.clear(),
                Some(Mark::Event(_)) => _ = painting.noted.pop(),
                _ => {}
            }
            painting.end = line.end();
        }
        painting
    }

    fn add(&mut self, row: PaintedRow, offset: usize) {
        self.noted.push(self.rows.len());
        self.rows.push(row);
        self.offsets.push(offset);
    }

    fn apply(&mut self, note: &'a Note, offset: usize) {
        match note {
            Note::Elsewhere(style) => self.base = Some(style),
            Note::Styles { rows, items, .. } => {
                for index in rows.clone().take(MOST_EMPTY_ROWS) {
                    if let Some(row) = self.row(index, offset) {
                        row.add_styles(items);
                    }
                }
            }
            Note::Cursor { row, place } => {
                if let Some(row) = self.row(*row, offset) {
                    row.put_cursor(place);
                }
            }
        }
    }

    /// A golden leaves out the empty rows at the bottom, but its notes may name them.
    fn row(&mut self, index: usize, offset: usize) -> Option<&mut PaintedRow> {
        if index < self.noted.len() + MOST_EMPTY_ROWS {
            while self.noted.len() <= index {
                self.add(PaintedRow::default(), offset);
            }
        }
        self.rows.get_mut(*self.noted.get(index)?)
    }
}

/// A line of an exact golden. Its colour codes act, and every other mark stays.
fn coloured(line: &str, colours: &mut WinconBytes) -> PaintedRow {
    let mut row = PaintedRow::default();
    for (style, text) in colours.extract_next(COLOUR_CODE.replace_all(line, "\x1b$1").as_bytes()) {
        let start = row.text.len();
        row.text += &text;
        if !style.is_plain() {
            row.spans.push((start..row.text.len(), words_for(style)));
        }
    }
    row
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::golden::Golden;

    #[test]
    fn an_event_among_lines_is_no_row_that_notes_count() {
        let golden = Golden::new("a\n⟦bell⟧\nb\n⟦row 2: bold \"b\"⟧\n");
        let rows = Painting::of(golden.lines(), Form::Scrollback).rows;
        assert_eq!(Vec::from_iter(rows.iter().map(|row| row.style_at(0))), ["", "", "bold"]);
    }
}
