//! Turns golden text into screens of painted rows, by its notes or by the colour codes in it.

use std::sync::LazyLock;

use anstream::adapter::WinconBytes;
use regex::Regex;

use crate::harness::render::Form;
use crate::harness::render::frames::{HEADING, NO_CHANGE};
use crate::harness::render::notes::words_for;
use crate::harness::render::notes_reader::{Note, PaintedRow};
use crate::harness::render::scrollback::REDRAWN;

/// However many rows the notes name, a screen gets no more than this many empty ones.
const MOST_EMPTY_ROWS: usize = 1000;

static COLOUR_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"⟦1b⟧(\[[0-9;:]*m)").expect("the pattern is valid"));

/// One frame of a session of keys, or all of a session of lines.
#[derive(Default)]
pub struct Screen<'a> {
    pub heading: &'a str,
    pub rows: Vec<PaintedRow>,
    /// Where each row begins in the text.
    pub offsets: Vec<usize>,
    /// Where the last row ends in it.
    pub end: usize,
    /// The style of all that has no other.
    pub base: Option<&'a str>,
}

pub fn screens_of(text: &str, form: Form) -> Vec<Screen<'_>> {
    let mut earlier: Vec<Screen> = Vec::new();
    let mut screen = Screen::default();
    // The notes count their rows from here.
    let mut first_row = 0;
    let mut colours = WinconBytes::new();
    let mut offset = 0;
    for line in text.split_terminator('\n') {
        match (form, Note::parse(line)) {
            (Form::Exact, _) => screen.add(coloured(line, &mut colours), offset),
            (_, Some(note)) => screen.apply(note, first_row, offset),
            (Form::Frames, _) if line.starts_with("⟦screen ") => screen.heading = line,
            (Form::Frames, _) if line.starts_with(HEADING) => {
                earlier.push(std::mem::replace(
                    &mut screen,
                    Screen { heading: line, ..Screen::default() },
                ));
            }
            (Form::Frames, _) if line == NO_CHANGE && !earlier.is_empty() => {
                let before = &earlier[earlier.len() - 1];
                screen = Screen {
                    heading: screen.heading,
                    rows: before.rows.clone(),
                    offsets: before.offsets.clone(),
                    end: 0,
                    base: before.base,
                };
            }
            _ => screen.add(PaintedRow::plain(line), offset),
        }
        if line == REDRAWN {
            first_row = screen.rows.len();
        }
        offset += line.len() + 1;
    }
    earlier.push(Screen { end: offset, ..screen });
    // A text that was cut begins at a heading.
    earlier.retain(|screen| {
        form != Form::Frames || !screen.heading.is_empty() || !screen.rows.is_empty()
    });
    earlier
}

impl<'a> Screen<'a> {
    fn add(&mut self, row: PaintedRow, offset: usize) {
        self.rows.push(row);
        self.offsets.push(offset);
    }

    fn apply(&mut self, note: Note<'a>, first_row: usize, offset: usize) {
        match note {
            Note::Elsewhere(style) => self.base = Some(style),
            Note::Styles { rows, items } => {
                for index in rows.take(MOST_EMPTY_ROWS) {
                    if let Some(row) = self.row(first_row + index, offset) {
                        row.add_styles(items);
                    }
                }
            }
            Note::Cursor { row, column, after } => {
                if let Some(row) = self.row(first_row + row, offset) {
                    row.put_cursor(column, &after);
                }
            }
        }
    }

    /// A golden leaves out the empty rows at the bottom, but its notes may name them.
    fn row(&mut self, index: usize, offset: usize) -> Option<&mut PaintedRow> {
        if index < self.rows.len() + MOST_EMPTY_ROWS {
            while self.rows.len() <= index {
                self.add(PaintedRow::default(), offset);
            }
        }
        self.rows.get_mut(index)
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
