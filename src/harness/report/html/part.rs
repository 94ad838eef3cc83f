//! Chooses the part of a long golden that the page shows. It is cut between frames where it can be.

use crate::harness::golden::Golden;
use crate::harness::transcript::Form;

pub struct Part {
    pub golden: Golden,
    /// The part begins here in the whole golden.
    pub start: usize,
    pub end: End,
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    WithTheGolden,
    BetweenFrames,
    BetweenLines,
}

/// What must be in a part, and how many bytes it may have.
#[derive(Clone, Copy)]
pub struct Cut {
    pub focus: usize,
    pub size: usize,
    pub form: Form,
}

impl Cut {
    /// The start of a line or a frame, some way before the focus.
    pub fn start_in(self, golden: &Golden) -> usize {
        let text = golden.text().as_bytes();
        let with_all_the_rest = text.len().saturating_sub(self.size);
        let earliest = self.focus.saturating_sub(self.size / 2).min(with_all_the_rest);
        if earliest == 0 {
            return 0;
        }
        if self.form != Form::Frames {
            let line_end = memchr::memchr(b'\n', &text[earliest - 1..self.focus]);
            let last_before = || memchr::memrchr(b'\n', &text[..earliest]).map_or(0, |lf| lf + 1);
            return line_end.map_or_else(last_before, |lf| earliest + lf);
        }
        let mut start = 0;
        let headings = golden.pictures().filter_map(|it| Some((it.heading?, it.is_repeat())));
        for (heading, is_repeat) in headings.take_while(|(line, _)| line.end() <= self.focus) {
            start = heading.start;
            if start >= earliest && !is_repeat {
                break;
            }
        }
        start
    }

    pub fn part_of(self, golden: &Golden, start: usize) -> Part {
        let text = golden.text();
        let limit = start + self.size;
        let is_past_focus = |at: &usize| (self.focus + 1..=limit).contains(at);
        let (end, length) = if text.len() <= limit {
            (End::WithTheGolden, text.len())
        } else if let Some(at) = golden.step_starts().rfind(is_past_focus) {
            (End::BetweenFrames, at)
        } else {
            let limit = (start..=limit).rfind(|&at| text.is_char_boundary(at)).unwrap_or(start);
            (End::BetweenLines, text[start..limit].rfind('\n').map_or(limit, |lf| start + lf + 1))
        };
        Part { golden: golden.part(start..length), start, end }
    }
}
