//! Compares two texts of frames step by step, so that a row is only ever matched within its frame.

use std::ops::Range;

use super::lines::{self, Change, Changes, Part};
use crate::harness::render::frames::HEADING;

/// Two texts from the last heading before their first difference.
pub fn differing_part<'a>(old: &'a str, new: &'a str) -> Part<'a> {
    let same = &old.as_bytes()[..lines::same_start(old, new)];
    let whole_lines = &same[..memchr::memrchr(b'\n', same).unwrap_or(0)];
    let start = memchr::memmem::rfind(whole_lines, format!("\n{HEADING}").as_bytes());
    let start = start.map_or(0, |line_end| line_end + 1);
    let lines_before = memchr::memchr_iter(b'\n', &same[..start]).count();
    Part { old: &old[start..], new: &new[start..], lines_before }
}

/// The search stops after `most` changed lines.
pub fn changes(old: &[&str], new: &[&str], most: usize) -> Changes {
    let mut changes = Changes { found: Vec::new(), is_complete: true };
    let mut changed_lines = 0;
    for (in_old, in_new) in pairs(old, new) {
        if changed_lines >= most {
            changes.is_complete = false;
            break;
        }
        let within = lines::changes(&old[in_old.clone()], &new[in_new.clone()], most);
        for Change { old, new } in within.found {
            let change = Change { old: moved(old, in_old.start), new: moved(new, in_new.start) };
            changed_lines += change.line_count();
            changes.found.push(change);
        }
        if !within.is_complete {
            changes.is_complete = false;
            break;
        }
    }
    changes
}

/// The lines of the frame that a change is in; of a long frame, those near it.
pub fn frame_around(old: &[&str], change: &Change) -> Range<usize> {
    const MOST_AROUND: usize = 50;
    let is_heading = |line: &&str| line.starts_with(HEADING);
    let nearest = change.old.start.saturating_sub(MOST_AROUND);
    // Lines that are only added go with the frame above them.
    let above = &old[nearest..change.old.start + usize::from(!change.old.is_empty())];
    let start = nearest + above.iter().rposition(is_heading).unwrap_or(0);
    let below = old[change.old.end..].iter().take(MOST_AROUND);
    start..change.old.end + below.take_while(|line| !is_heading(line)).count()
}

/// The lines of each frame, with its heading.
fn frames_of(lines: &[&str]) -> Vec<Range<usize>> {
    let mut frames = Vec::new();
    let mut start = 0;
    for frame in lines.chunk_by(|_, next| !next.starts_with(HEADING)) {
        frames.push(start..start + frame.len());
        start += frame.len();
    }
    frames
}

/// The lines of the frames that belong together. A step that one text lacks pairs with no lines.
pub fn pairs(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let old_frames = frames_of(old);
    let new_frames = frames_of(new);
    let old_headings: Vec<&str> = old_frames.iter().map(|frame| old[frame.start]).collect();
    let new_headings: Vec<&str> = new_frames.iter().map(|frame| new[frame.start]).collect();
    let mut pairs = Vec::new();
    let mut old_line = 0;
    let mut new_line = 0;
    for (in_old, in_new) in lines::pair_up(&old_headings, &new_headings) {
        let old_end = in_old.map_or(old_line, |index| old_frames[index].end);
        let new_end = in_new.map_or(new_line, |index| new_frames[index].end);
        pairs.push((old_line..old_end, new_line..new_end));
        old_line = old_end;
        new_line = new_end;
    }
    pairs
}

fn moved(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}
