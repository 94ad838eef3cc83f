//! Compares two texts of frames step by step, so that a row is only ever matched within its frame.

use std::ops::Range;

use super::lines::{self, Change, Changes, Part};
use super::{Lines, MOST_LINES};
use crate::harness::golden::Golden;

/// Two texts from the last heading before their first difference.
pub fn differing_part<'a>(old: &'a Golden, new: &'a Golden) -> Part<'a> {
    let same = &old.text().as_bytes()[..lines::same_start(old.text(), new.text())];
    let whole_lines = memchr::memrchr(b'\n', same).unwrap_or(0);
    let start = old.step_starts().rfind(|start| *start < whole_lines).unwrap_or(0);
    let lines_before = memchr::memchr_iter(b'\n', &same[..start]).count();
    Part { old: &old.text()[start..], new: &new.text()[start..], lines_before }
}

/// The indexes of the lines that are the headings of steps.
pub fn headings_of(golden: &Golden) -> Vec<usize> {
    let lines = golden.lines().take(MOST_LINES).enumerate();
    lines.filter(|(_, line)| line.keys().is_some()).map(|(index, _)| index).collect()
}

/// The search stops after `most` changed lines.
pub fn changes(lines: &Lines, most: usize) -> Changes {
    let Lines { old, new, .. } = lines;
    let mut changes = Changes { found: Vec::new(), is_complete: true };
    let mut changed_lines = 0;
    for (in_old, in_new) in pairs(lines) {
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

/// The lines of the old frame that a change is in.
pub fn frame_around(lines: &Lines, change: &Change) -> Range<usize> {
    let headings = &lines.headings[0];
    let Range { start, end } = change.old;
    // Lines that are only added go with the frame above them.
    let above = headings.partition_point(|&heading| heading < end.min(start + 1));
    let first = headings[..above].last().copied().unwrap_or(0);
    let next = headings.get(headings.partition_point(|&heading| heading < end)).copied();
    first..next.unwrap_or(lines.old.len())
}

/// The lines of each frame, with its heading.
fn frames_of(headings: &[usize], lines: usize) -> Vec<Range<usize>> {
    let bounds = [&[0], headings, &[lines]].concat();
    bounds.windows(2).map(|pair| pair[0]..pair[1]).filter(|frame| !frame.is_empty()).collect()
}

/// The lines of the frames that belong together. A step that one text lacks pairs with no lines.
fn pairs(Lines { old, new, headings, .. }: &Lines) -> Vec<(Range<usize>, Range<usize>)> {
    let old_frames = frames_of(&headings[0], old.len());
    let new_frames = frames_of(&headings[1], new.len());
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
