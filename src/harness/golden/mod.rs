//! The format of a golden: rows of the program's text, and the runner's own marks between them.
//!
//! Only this folder spells a mark. Each is written by its `Display` and read by its `parse`.

mod describe;
mod event;
mod frame;
mod mark;
pub mod note;
mod short;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::harness::support::edition::Edition;
pub use describe::{Span, StyledLine, describe};
pub use event::Event;
pub use frame::{Frame, WholeFrames};
pub use mark::{END, END_OF_INPUT, Mark, SECRET, START, TYPED, leading_mark};
pub use note::{CursorPlace, Item, Note};
pub use short::ShortFrames;

/// Any text is a golden, since a person or a merge may have changed it. Its marks are read when
/// they are first asked for, so one that passes is never parsed.
#[derive(Clone, Debug)]
pub struct Golden {
    text: String,
    /// These are the values that its pictures were written from, as far as they are known. Only
    /// the notes of the other pictures have to be read.
    frames: Vec<Arc<Frame>>,
    /// Each mark comes with the place of its line.
    marks: OnceLock<Vec<(usize, Mark)>>,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub start: usize,
    /// The text has no LF.
    pub text: &'a str,
    /// A row has no mark.
    pub mark: Option<&'a Mark>,
}

/// The frame of one step, or the text between two redraws.
#[derive(Default)]
pub struct Picture<'a> {
    pub heading: Option<Line<'a>>,
    /// This is the value that the body was written from, if that is known.
    pub frame: Option<&'a Frame>,
    /// The body has the rows and the notes.
    pub body: Vec<Line<'a>>,
    /// What follows the last frame: the status and the files.
    pub ending: Vec<Line<'a>>,
}

impl Golden {
    pub fn new(text: impl Into<String>) -> Self {
        Self::of_frames(text, Vec::new())
    }

    /// Each of the first pictures of `text` must have been written from one of `frames`.
    pub fn of_frames(text: impl Into<String>, frames: Vec<Arc<Frame>>) -> Self {
        Self { text: text.into(), frames, marks: OnceLock::new() }
    }

    /// Gives the same pictures in a text that differs only in its headings or its end.
    pub fn retold(&self, text: impl Into<String>) -> Self {
        Self::of_frames(text, self.frames.clone())
    }

    /// If the golden has frames, `range` must begin at one of them.
    pub fn part(&self, range: Range<usize>) -> Self {
        let steps_up_to = |place: usize| self.step_starts().take_while(|at| *at <= place).count();
        let end = if range.end == self.text.len() { usize::MAX } else { steps_up_to(range.end) };
        let frames = self.frames.iter().take(end).skip(steps_up_to(range.start));
        Self::of_frames(&self.text[range], frames.cloned().collect())
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn marks(&self) -> &[(usize, Mark)] {
        self.marks.get_or_init(|| {
            let later_starts = memchr::memmem::find_iter(self.text.as_bytes(), "\n⟦");
            let mark_at = |start: usize| {
                let line = self.text[start..].split('\n').next()?;
                Some((start, Mark::parse(line)?))
            };
            [0].into_iter().chain(later_starts.map(|lf| lf + 1)).filter_map(mark_at).collect()
        })
    }

    /// Returns `None` if its marks do not tell.
    pub fn edition(&self) -> Option<Edition> {
        let is_of_first =
            |(_, mark): &(usize, Mark)| matches!(mark, Mark::Screen(_) | Mark::Redrawn(None));
        self.edition_in_first_line()
            .or_else(|| self.marks().iter().any(is_of_first).then_some(Edition::First))
    }

    /// The place of the heading of each step.
    pub fn step_starts(&self) -> impl DoubleEndedIterator<Item = usize> {
        let steps = self.marks().iter().filter(|(_, mark)| matches!(mark, Mark::Keys(_)));
        steps.map(|(start, _)| *start)
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let mut marks = self.marks().iter().peekable();
        let mut next_start = 0;
        self.text.split_terminator('\n').map(move |text| {
            let start = next_start;
            next_start += text.len() + 1;
            let mark = marks.next_if(|(at, _)| *at == start).map(|(_, mark)| mark);
            Line { start, text, mark }
        })
    }

    /// Gives the text a frame at a time, with the frame before in the place of each `⟦no change⟧`.
    pub fn without_repeats(&self) -> impl Iterator<Item = String> {
        let text_of = |lines: &[Line]| -> String {
            lines.iter().flat_map(|line| [line.text, "\n"]).collect()
        };
        let mut body = String::new();
        self.pictures().map(move |picture| {
            if !picture.is_repeat() {
                body = text_of(&picture.body);
            }
            text_of(picture.heading.as_slice()) + &body + &text_of(&picture.ending)
        })
    }

    pub fn pictures(&self) -> impl Iterator<Item = Picture<'_>> {
        let mut lines = self.lines().peekable();
        let mut frames = self.frames.iter().map(|frame| &**frame);
        std::iter::from_fn(move || {
            lines.peek()?;
            let heading = lines.next_if(|line| line.is(Mark::is_heading));
            let mut picture = Picture { heading, frame: frames.next(), ..Picture::default() };
            while let Some(line) = lines.next_if(|line| !line.is(Mark::is_heading)) {
                if !picture.ending.is_empty() || (picture.is_frame() && line.is(Mark::is_ending)) {
                    picture.ending.push(line);
                } else {
                    picture.body.push(line);
                }
            }
            Some(picture)
        })
    }
}

impl<'a> Line<'a> {
    /// The place after its LF.
    pub fn end(self) -> usize {
        self.start + self.text.len() + 1
    }

    /// Whether it is a mark of some kind, such as `Mark::is_note`.
    pub fn is(self, kind: fn(&Mark) -> bool) -> bool {
        self.mark.is_some_and(kind)
    }

    pub fn note(self) -> Option<&'a Note> {
        match self.mark? {
            Mark::Note(note) => Some(note),
            _ => None,
        }
    }

    /// The keys, if it is the heading of a step.
    pub fn keys(self) -> Option<&'a str> {
        match self.mark? {
            Mark::Keys(keys) => Some(keys),
            _ => None,
        }
    }
}

impl Picture<'_> {
    pub fn is_frame(&self) -> bool {
        self.heading.is_some_and(|heading| !matches!(heading.mark, Some(Mark::Redrawn(_))))
    }

    /// Whether it is a frame that stands for the one before it.
    pub fn is_repeat(&self) -> bool {
        matches!(self.body[..], [Line { mark: Some(Mark::NoChange), .. }])
    }
}
