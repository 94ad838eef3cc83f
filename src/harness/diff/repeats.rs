//! Writes out a frame that is only `⟦no change⟧` where the other text has a whole one, so that the
//! two can be compared row by row.

use std::ops::Range;

use super::MOST_BYTES;
use super::lines::pair_up;
use crate::harness::golden::{Golden, Line, Mark, Picture};

/// Gives the lines of a text the numbers that they have in their file.
#[derive(Clone, Default)]
pub struct Numbering {
    first_line: usize,
    /// If a short golden has been written out, this tells which of its lines each line comes from.
    pub origins: Option<Vec<Option<usize>>>,
    /// How many lines at the start of the text are not being looked at.
    pub(super) skipped: usize,
    /// Each of these stands for one line of the file.
    pub(super) written_out: Vec<Range<usize>>,
}

#[derive(Default)]
struct Side<'a> {
    text: String,
    written_out: Vec<Range<usize>>,
    lines: usize,
    last_rows: &'a [Line<'a>],
}

impl Numbering {
    pub fn from_line(first_line: usize) -> Self {
        Self { first_line, ..Self::default() }
    }

    /// Gives the numbering of the other text, which is in no file.
    pub(super) fn counterpart(&self) -> Self {
        Self::from_line(self.first_line)
    }

    pub(super) fn number_of(&self, index: usize) -> Option<usize> {
        let index = self.skipped + index;
        let earlier = self.written_out.iter().take_while(|lines| lines.start < index);
        let added: usize = earlier.map(|lines| (lines.end - 1).min(index) - lines.start).sum();
        let origin = match &self.origins {
            Some(origins) => (*origins.get(index - added)?)?,
            None => index - added,
        };
        Some(self.first_line + origin)
    }
}

/// The two goldens with the lines of each frame that was written out; `None` if they are best compared as they are.
pub fn written_out(goldens: [&Golden; 2]) -> Option<[(Golden, Vec<Range<usize>>); 2]> {
    if !goldens.iter().flat_map(|golden| golden.marks()).any(|(_, mark)| *mark == Mark::NoChange) {
        return None;
    }
    let [old, new] = goldens.map(|golden| golden.pictures().collect::<Vec<Picture>>());
    let headings = [&old, &new].map(|frames| -> Vec<&str> {
        frames.iter().map(|frame| frame.heading.map_or("", |line| line.text)).collect()
    });
    let mut sides = [Side::default(), Side::default()];
    let mut room = MOST_BYTES;
    for (in_old, in_new) in pair_up(&headings[0], &headings[1]) {
        let [old_frame, new_frame] = [in_old.map(|at| &old[at]), in_new.map(|at| &new[at])];
        sides[0].add(old_frame, new_frame, &mut room);
        sides[1].add(new_frame, old_frame, &mut room);
    }
    // A golden that was edited may have a whole frame where a run has none.
    (sides[0].text != sides[1].text)
        .then(|| sides.map(|side| (Golden::new(side.text), side.written_out)))
}

impl<'a> Side<'a> {
    /// A frame is `None` if its golden lacks the step.
    fn add(&mut self, frame: Option<&'a Picture>, other: Option<&Picture>, room: &mut usize) {
        let Some(frame) = frame else { return };
        let mut rows = frame.body.as_slice();
        self.push(frame.heading.as_slice());
        if !frame.is_repeat() {
            self.last_rows = rows;
        } else if other.is_some_and(|other| !other.is_repeat()) {
            let size: usize = self.last_rows.iter().map(|row| row.text.len() + 1).sum();
            if (1..=*room).contains(&size) {
                *room -= size;
                rows = self.last_rows;
                self.written_out.push(self.lines..self.lines + rows.len());
            }
        }
        self.push(rows);
        self.push(&frame.ending);
    }

    fn push(&mut self, lines: &[Line]) {
        self.text.extend(lines.iter().flat_map(|line| [line.text, "\n"]));
        self.lines += lines.len();
    }
}
