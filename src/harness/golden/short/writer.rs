//! Writes each frame as its edits and notes, or whole.

use std::fmt::Write;
use std::ops::Range;

use super::change::{Change, PLAIN};
use super::edits::{Edits, MANY_BLANKS};
use super::styles::{LONGEST_QUOTE, Names, Restyling};
use crate::harness::golden::frame::Frame;
use crate::harness::golden::{CursorPlace, Mark, Note};
use crate::harness::screen::Size;
use crate::harness::support::edition::Edition;

pub struct ShortFrames {
    text: String,
    /// What is left of the last frame.
    window: Option<Frame>,
    names: Names,
}

impl ShortFrames {
    pub fn new(size: Size, edition: Edition) -> Self {
        Self {
            text: Change::Screen(size, edition).to_string(),
            window: None,
            names: Names::default(),
        }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn add_heading(&mut self, heading: &Mark) {
        heading.add_to(&mut self.text);
    }

    pub fn add(&mut self, mut frame: Frame) {
        match self.window.take() {
            Some(old) if old == frame => Mark::NoChange.add_to(&mut self.text),
            Some(mut old) => match Edits::between(&mut old, &frame) {
                Some(edits) => {
                    let title = edits.beside_title.map(|(row, _)| row);
                    self.write_edits(edits, &frame);
                    self.write_notes(&old, &frame, title);
                }
                None => self.write_whole(&frame),
            },
            None => self.write_whole(&frame),
        }
        frame.keep_window();
        self.window = Some(frame);
    }

    fn write_whole(&mut self, frame: &Frame) {
        match frame.text_height() {
            0 => self.write(Change::BlankScreen),
            height => self.write_text(frame, 0..height),
        }
        self.write_notes(&Frame::default(), frame, None);
    }

    fn write_edits(&mut self, edits: Edits, frame: &Frame) {
        edits.moves.into_iter().for_each(|found| self.write(Change::Move(found)));
        if let Some((row, from_column)) = edits.beside_title {
            let rest: String = frame.text(row).chars().skip(from_column).collect();
            self.write(Change::Rows {
                rows: row..row + 1,
                from_column,
                are_blank: rest.is_empty(),
            });
            self.text.extend((!rest.is_empty()).then_some(rest + "\n"));
        }
        for run in edits.runs {
            let has_text = |row: &usize| !frame.text(*row).is_empty();
            let (mut start, mut end) = (run.end, run.end);
            if let (Some(first), Some(last)) =
                (run.clone().find(has_text), run.clone().rfind(has_text))
            {
                start = if first - run.start < MANY_BLANKS { run.start } else { first };
                end = if run.end - (last + 1) < MANY_BLANKS { run.end } else { last + 1 };
            }
            for (rows, are_blank) in
                [(run.start..start, true), (start..end, false), (end..run.end, true)]
            {
                if !rows.is_empty() {
                    self.write(Change::Rows { rows: rows.clone(), from_column: 0, are_blank });
                }
                if !are_blank {
                    self.write_text(frame, rows);
                }
            }
        }
    }

    fn write_text(&mut self, frame: &Frame, rows: Range<usize>) {
        self.text.extend(rows.flat_map(|row| [frame.text(row), "\n"]));
    }

    /// Styles and the cursor keep their columns, whatever the text does, until a note says otherwise.
    /// The row of a `title` that was left out is not quoted either.
    fn write_notes(&mut self, old: &Frame, new: &Frame, title: Option<usize>) {
        let height = old.rows.len().max(new.rows.len());
        let restyled = (0..height).filter(|&row| old.spans(row) != new.spans(row));
        let restyled: Vec<(usize, Restyling)> =
            restyled.map(|row| (row, Restyling::between(old.spans(row), new.spans(row)))).collect();
        for (row, restyling) in &restyled {
            self.names.introduce(restyling, *row, &mut self.text);
        }
        for alike in restyled.chunk_by(|one, next| one.0 + 1 == next.0 && one.1 == next.1) {
            let (first, restyling) = &alike[0];
            let rows = *first..first + alike.len();
            let texts = rows.clone().map(|row| if title == Some(row) { "" } else { new.text(row) });
            let items = self.names.items_of(restyling, texts);
            self.write(Change::Styles { rows, items: &items });
        }
        if old.elsewhere != new.elsewhere {
            let style = new.elsewhere.clone().unwrap_or(PLAIN.into());
            Mark::Note(Note::Elsewhere(style)).add_to(&mut self.text);
        }
        match new.cursor {
            same if same == old.cursor => {}
            None => self.write(Change::CursorHidden),
            Some((row, column)) => {
                let line = new.line(row);
                let place = match line.cursor.map(|offset| line.place_of(offset)) {
                    Some(CursorPlace::After(text)) if text.chars().count() <= LONGEST_QUOTE => {
                        CursorPlace::After(text)
                    }
                    _ => CursorPlace::Column(column + 1),
                };
                Mark::Note(Note::Cursor { row, place }).add_to(&mut self.text);
            }
        }
        new.write_events(&mut self.text);
    }

    fn write(&mut self, change: Change) {
        let _ = write!(self.text, "{change}");
    }
}
