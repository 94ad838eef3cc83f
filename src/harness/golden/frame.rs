//! One frame of edition 2 as a value, and its text when it is written whole.
//!
//! A column here counts the characters of a row as a golden has it, so no table of widths is needed.

use std::ops::Range;
use std::sync::Arc;

use super::{Event, Mark, Note, Span, StyledLine, describe};
use crate::harness::support::edition::Edition;
use crate::harness::support::escape::escaped;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The empty rows at the bottom are left out. Frames share the rows that have not changed.
    pub(super) rows: Vec<Arc<Row>>,
    /// This is the style of all that has no other.
    pub elsewhere: Option<String>,
    /// The cursor's row and column count from 0.
    pub(super) cursor: Option<(usize, usize)>,
    pub(super) events: Vec<Event>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Row {
    /// The text is escaped.
    pub text: String,
    /// Their places are columns. That of one which reaches the edge ends at `EDGE`.
    pub spans: Vec<Span>,
}

pub(super) const EDGE: usize = usize::MAX;

/// Writes frames one after another, each whole unless it repeats the last.
#[derive(Default)]
pub struct WholeFrames {
    /// A repeat is there again.
    all: Vec<Arc<Frame>>,
    /// Whether the next frame must be written even if it repeats the last.
    is_next_whole: bool,
}

impl WholeFrames {
    /// Tells whether the frame was written whole.
    pub fn add(&mut self, frame: &Frame, out: &mut String) -> bool {
        let may_repeat = !std::mem::take(&mut self.is_next_whole);
        // What has happened once is not repeated.
        let last = self.all.last().filter(|last| may_repeat && last.events.is_empty());
        if let Some(same) = last.filter(|last| ***last == *frame) {
            self.all.push(Arc::clone(same));
            Mark::NoChange.add_to(out);
            return false;
        }
        out.extend(frame.rows[..frame.text_height()].iter().flat_map(|row| [&row.text, "\n"]));
        frame.describe(|note| Mark::Note(note).add_to(out));
        frame.write_events(out);
        let mut kept = frame.clone();
        for (row, old) in kept.rows.iter_mut().zip(self.all.last().iter().flat_map(|it| &it.rows)) {
            if row == old {
                *row = Arc::clone(old);
            }
        }
        self.all.push(kept.into());
        true
    }

    pub fn write_next_whole(&mut self) {
        self.is_next_whole = true;
    }

    pub fn into_frames(self) -> Vec<Arc<Frame>> {
        self.all
    }
}

impl Frame {
    pub fn of<'a>(
        lines: impl Iterator<Item = StyledLine<'a>>,
        elsewhere: Option<String>,
        events: Vec<Event>,
    ) -> Self {
        let mut frame = Self { elsewhere, events, ..Self::default() };
        for (index, line) in lines.enumerate() {
            let (row, cursor) = Row::of(line);
            frame.rows.push(row.into());
            frame.cursor = cursor.map(|column| (index, column)).or(frame.cursor);
        }
        frame.trim();
        frame
    }

    pub(super) fn trim(&mut self) {
        while self.rows.pop_if(|row| **row == Row::default()).is_some() {}
    }

    /// Leaves what the next frame begins with: the window, in which nothing has happened yet.
    /// Returns how many rows were above it.
    pub(super) fn keep_window(&mut self) -> usize {
        let scrolled = self.events.drain(..).find_map(|event| match event {
            Event::Scrolled(rows) => Some(rows),
            _ => None,
        });
        let scrolled = scrolled.unwrap_or(0);
        self.rows.drain(..scrolled.min(self.rows.len()));
        self.cursor =
            self.cursor.and_then(|(row, column)| Some((row.checked_sub(scrolled)?, column)));
        scrolled
    }

    /// Lists its rows down to the last that has text, a style or the cursor.
    pub fn lines(&self) -> impl Iterator<Item = StyledLine<'_>> {
        let height = self.rows.len().max(self.cursor.map_or(0, |(row, _)| row + 1));
        (0..height).map(|index| self.line(index))
    }

    /// Gives `add` each note that stands below the frame when it is written whole.
    pub fn describe(&self, add: impl FnMut(Note)) {
        describe(self.lines(), self.elsewhere.clone(), Edition::Second, add);
    }

    /// Counts the rows down to the last that has text.
    pub fn text_height(&self) -> usize {
        self.rows.iter().rposition(|row| !row.text.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn text(&self, row: usize) -> &str {
        self.rows.get(row).map_or("", |row| &row.text)
    }

    pub(super) fn spans(&self, row: usize) -> &[Span] {
        self.rows.get(row).map_or(&[], |row| &row.spans)
    }

    pub(super) fn row_mut(&mut self, row: usize) -> &mut Row {
        if self.rows.len() <= row {
            self.rows.resize_with(row + 1, Arc::default);
        }
        Arc::make_mut(&mut self.rows[row])
    }

    pub(super) fn write_events(&self, out: &mut String) {
        self.events.iter().for_each(|event| Mark::Event(event.clone()).add_to(out));
    }

    /// Gives a row with its places in bytes.
    pub(super) fn line(&self, row: usize) -> StyledLine<'_> {
        let text = self.text(row);
        let mut offsets = Offsets::of(text);
        let spans = self.spans(row).iter().map(|span| {
            let start = offsets.of_column(span.places.start);
            let end = if span.reaches_edge {
                text.len().max(start) + 1
            } else {
                offsets.of_column(span.places.end)
            };
            Span { places: start..end, ..span.clone() }
        });
        let cursor = self.cursor.filter(|cursor| cursor.0 == row);
        let cursor = cursor.map(|(_, column)| Offsets::of(text).of_column(column));
        StyledLine { text: text.as_bytes(), spans: spans.collect(), cursor }
    }
}

impl Row {
    /// The column of the cursor comes with the row.
    fn of(line: StyledLine) -> (Self, Option<usize>) {
        let StyledLine { text, spans, cursor } = line;
        let mut row = Self { text: escaped(text), spans: Vec::with_capacity(spans.len()) };
        let cursor = cursor.map(|offset| Columns::of(text, &row.text).of_offset(offset));
        let mut columns = Columns::of(text, &row.text);
        for span in spans {
            let start = columns.of_offset(span.places.start);
            let end = if span.reaches_edge { EDGE } else { columns.of_offset(span.places.end) };
            let is_past_edge = row.spans.last().is_some_and(|last| last.reaches_edge);
            if start < end && !is_past_edge {
                row.spans.push(Span { places: start..end, ..span });
            }
        }
        (row, cursor)
    }
}

/// The characters of `text` in `columns`, with a space for each column after its end.
pub(super) fn characters_in(text: &str, columns: Range<usize>) -> impl Iterator<Item = char> {
    text.chars().chain(std::iter::repeat(' ')).skip(columns.start).take(columns.len())
}

/// Turns rising offsets in a text that is not yet escaped into columns.
struct Columns<'a> {
    text: &'a [u8],
    offset: usize,
    column: usize,
    has_escapes: bool,
}

impl<'a> Columns<'a> {
    fn of(text: &'a [u8], escaped: &str) -> Self {
        Self { text, offset: 0, column: 0, has_escapes: escaped.len() != text.len() }
    }

    fn of_offset(&mut self, offset: usize) -> usize {
        let end = offset.min(self.text.len());
        let part = &self.text[self.offset..end];
        self.column += match str::from_utf8(part) {
            Ok(part) if !self.has_escapes => part.chars().count(),
            _ => escaped(part).chars().count(),
        };
        self.offset = end;
        self.column + offset - end
    }
}

/// Turns rising columns of a row into offsets.
struct Offsets<'a> {
    rest: std::str::Chars<'a>,
    column: usize,
    offset: usize,
}

impl<'a> Offsets<'a> {
    fn of(text: &'a str) -> Self {
        Self { rest: text.chars(), column: 0, offset: 0 }
    }

    fn of_column(&mut self, column: usize) -> usize {
        while self.column < column {
            self.offset += self.rest.next().map_or(1, char::len_utf8);
            self.column += 1;
        }
        self.offset
    }
}
