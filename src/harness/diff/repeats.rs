//! Writes out a frame that is only `⟦no change⟧` where the other text has a whole one, so that the
//! two can be compared row by row.

use std::ops::Range;

use super::frames;
use super::rows::MOST_BYTES;
use crate::harness::render::frames::{NO_CHANGE, ends_a_frame};

/// Gives the lines of a text the numbers that they have in their file.
#[derive(Clone, Default)]
pub struct Numbering {
    pub first_line: usize,
    /// How many lines at the start of the text are not being looked at.
    pub skipped: usize,
    /// Each of these stands for one line of the file.
    written_out: Vec<Range<usize>>,
}

#[derive(Default)]
struct Side<'a> {
    text: String,
    numbering: Numbering,
    lines: usize,
    last_rows: &'a [&'a str],
}

impl Numbering {
    pub fn number_of(&self, index: usize) -> usize {
        let index = self.skipped + index;
        let earlier = self.written_out.iter().take_while(|lines| lines.start < index);
        let added: usize = earlier.map(|lines| (lines.end - 1).min(index) - lines.start).sum();
        self.first_line + index - added
    }
}

/// The two texts with their numberings; `None` if they are best compared as they are.
pub fn written_out(old: &str, new: &str) -> Option<[(String, Numbering); 2]> {
    if !old.contains(NO_CHANGE) && !new.contains(NO_CHANGE) {
        return None;
    }
    let [old, new] = [old, new].map(|text| text.split_terminator('\n').collect::<Vec<&str>>());
    let mut sides = [Side::default(), Side::default()];
    let mut room = MOST_BYTES;
    for (in_old, in_new) in frames::pairs(&old, &new) {
        let [old_frame, new_frame] = [&old[in_old], &new[in_new]];
        sides[0].add(old_frame, new_frame, &mut room);
        sides[1].add(new_frame, old_frame, &mut room);
    }
    // A golden that was edited may have a whole frame where a run has none.
    (sides[0].text != sides[1].text).then(|| sides.map(|side| (side.text, side.numbering)))
}

impl<'a> Side<'a> {
    /// Each frame comes with its heading, and is empty if its text lacks the step.
    fn add(&mut self, frame: &'a [&'a str], other: &[&str], room: &mut usize) {
        let rows = rows_of(frame);
        if rows != [NO_CHANGE] {
            self.last_rows = if frame.is_empty() { self.last_rows } else { rows };
            return self.push(frame);
        }
        let size: usize = self.last_rows.iter().map(|row| row.len() + 1).sum();
        if other.is_empty() || rows_of(other) == [NO_CHANGE] || size == 0 || size > *room {
            return self.push(frame);
        }
        *room -= size;
        self.push(&frame[..1]);
        self.numbering.written_out.push(self.lines..self.lines + self.last_rows.len());
        self.push(self.last_rows);
        self.push(&frame[2..]);
    }

    fn push(&mut self, lines: &[&str]) {
        self.text.extend(lines.iter().flat_map(|line| [line, "\n"]));
        self.lines += lines.len();
    }
}

/// The rows and notes below a heading.
fn rows_of<'a>(frame: &'a [&'a str]) -> &'a [&'a str] {
    let below = frame.get(1..).unwrap_or_default();
    &below[..below.iter().position(|line| ends_a_frame(line)).unwrap_or(below.len())]
}
