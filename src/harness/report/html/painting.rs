//! Turns a golden into screens of painted rows, by its notes or by the colour codes in it.

use std::sync::LazyLock;

use anstream::adapter::WinconBytes;
use regex::Regex;

use crate::harness::golden::{Golden, Line, Mark, Note};
use crate::harness::render::painted::PaintedRow;
use crate::harness::render::words_for;
use crate::harness::transcript::Form;

/// However many rows the notes name, a screen gets no more than this many empty ones.
const MOST_EMPTY_ROWS: usize = 1000;

static COLOUR_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"⟦1b⟧(\[[0-9;:]*m)").expect("the pattern is valid"));

/// One frame of a session of keys, or all of a session of lines.
#[derive(Clone, Default)]
pub struct Screen<'a> {
    pub heading: Option<Line<'a>>,
    pub rows: Vec<PaintedRow>,
    /// Where each row begins in the text.
    pub offsets: Vec<usize>,
    /// Where the last row ends in it.
    pub end: usize,
    /// The style of all that has no other.
    pub base: Option<&'a str>,
    /// The places in `rows` of those that notes count.
    noted: Vec<usize>,
}

pub fn screens_of(golden: &Golden, form: Form) -> Vec<Screen<'_>> {
    let mut earlier: Vec<Screen> = Vec::new();
    let mut screen = Screen::default();
    let mut colours = WinconBytes::new();
    for line in golden.lines() {
        match (form, line.mark) {
            (Form::Exact, _) => screen.add(coloured(line.text, &mut colours), line.start),
            (_, Some(Mark::Note(note))) => screen.apply(note, line.start),
            (Form::Frames, Some(Mark::Screen(_))) => screen.heading = Some(line),
            (Form::Frames, Some(Mark::Keys(_))) => {
                earlier.push(std::mem::take(&mut screen));
                screen.heading = Some(line);
            }
            (Form::Frames, Some(Mark::NoChange)) if !earlier.is_empty() => {
                screen = Screen { heading: screen.heading, ..earlier[earlier.len() - 1].clone() };
            }
            _ => screen.add(PaintedRow::plain(line.text), line.start),
        }
        match line.mark {
            Some(Mark::Redrawn(_)) => screen.noted.clear(),
            Some(Mark::Event(_)) => _ = screen.noted.pop(),
            _ => {}
        }
    }
    earlier.push(Screen { end: golden.lines().last().map_or(0, Line::end), ..screen });
    // A text that was cut begins at a heading.
    earlier.retain(|screen| {
        form != Form::Frames || screen.heading.is_some() || !screen.rows.is_empty()
    });
    earlier
}

impl<'a> Screen<'a> {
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
