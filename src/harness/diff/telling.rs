//! Chooses what to show of the changes in frames, so that each difference is told once, at the step
//! where it first shows.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::frames::frame_around;
use super::lines::Change;
use super::{Extent, Lines, words};
use crate::harness::golden::{Mark, Note};

/// The lines that a report and a review show on each side of a change.
const AROUND_IN_A_REPORT: usize = 2;
const AROUND_IN_A_REVIEW: usize = 50;
/// A frame of so many lines is shown whole.
const SMALL_FRAME: usize = 7;

/// What was taken out, and what was put in.
type Edit = [String; 2];

/// The differences that first show in one frame.
pub struct Told {
    /// These are the frame's lines in the old text.
    pub frame: Range<usize>,
    /// Each with the old lines to show for it.
    pub changes: Vec<(Change, Range<usize>)>,
    /// How many other lines of this frame, and how many later frames, have them too.
    pub more_lines: usize,
    pub later_steps: usize,
    /// The start of the last frame that was counted.
    counted_to: usize,
}

/// `pieces` are those that `pieces_of` gives.
pub fn tell_once(lines: &Lines, pieces: &[Change], extent: Extent) -> Vec<Told> {
    let mut told: Vec<Told> = Vec::new();
    let mut first_in: HashMap<Edit, usize> = HashMap::new();
    for (index, piece) in pieces.iter().enumerate() {
        let frame = frame_around(lines, piece);
        let edit = match extent {
            Extent::Whole => texts_of(lines, piece),
            _ if only_follows_text(lines, &pieces[..=index]) => continue,
            Extent::Short | Extent::Screens => edit_of(lines, piece),
        };
        let is_told_once_a_frame = match extent {
            Extent::Short => true,
            Extent::Screens => lines.old[piece.old.clone()].iter().all(|line| is_note(line)),
            Extent::Whole => false,
        };
        // Steps that come or go are each shown.
        let first = first_in.get(&edit).map(|&first| &mut told[first]).filter(|first| {
            !has_heading(lines, piece) && (is_told_once_a_frame || first.frame != frame)
        });
        match first {
            Some(first) if first.frame == frame => first.more_lines += 1,
            Some(first) => {
                first.later_steps += usize::from(first.counted_to < frame.start);
                first.counted_to = frame.start;
            }
            None => {
                let shown = shown_for(lines, pieces, index, &frame, extent);
                if told.last().is_none_or(|last| last.frame != frame) {
                    let (changes, more_lines, later_steps, counted_to) = Default::default();
                    told.push(Told { frame, changes, more_lines, later_steps, counted_to });
                }
                let last = told.len() - 1;
                first_in.entry(edit).or_insert(last);
                told[last].add(piece, shown);
            }
        }
    }
    told
}

/// Lists the edits that a report tells, some more than once.
pub fn edits(lines: &Lines, changes: &[Change]) -> Vec<Edit> {
    let pieces = pieces_of(changes);
    let counts = |index: &usize| !only_follows_text(lines, &pieces[..=*index]);
    (0..pieces.len()).filter(counts).map(|index| edit_of(lines, &pieces[index])).collect()
}

pub fn is_note(line: &str) -> bool {
    Mark::parse(line).is_some_and(|mark| mark.is_note())
}

impl Told {
    pub fn has(&self, piece: &Change) -> bool {
        let ends_before = |(change, _): &(Change, Range<usize>)| {
            change.old.end < piece.old.end || change.new.end < piece.new.end
        };
        self.changes.get(self.changes.partition_point(ends_before)).is_some_and(|(change, _)| {
            change.old.start <= piece.old.start && change.new.start <= piece.new.start
        })
    }

    fn add(&mut self, piece: &Change, shown: Range<usize>) {
        match self.changes.last_mut() {
            Some((last, around))
                if last.old.end == piece.old.start && last.new.end == piece.new.start =>
            {
                (last.old.end, last.new.end, around.end) =
                    (piece.old.end, piece.new.end, shown.end);
            }
            _ => self.changes.push((piece.clone(), shown)),
        }
    }
}

/// A change that replaces line for line is taken a line at a time.
pub fn pieces_of(changes: &[Change]) -> Vec<Change> {
    let mut pieces: Vec<Change> = Vec::new();
    for change @ Change { old, new } in changes {
        if old.len() == new.len() {
            let pairs = old.clone().zip(new.clone());
            pieces.extend(pairs.map(|(old, new)| Change { old: old..old + 1, new: new..new + 1 }));
        } else {
            pieces.push(change.clone());
        }
    }
    pieces
}

/// It stops at the pieces beside it, since one that is not told must not look unchanged.
fn shown_for(
    lines: &Lines,
    pieces: &[Change],
    index: usize,
    frame: &Range<usize>,
    extent: Extent,
) -> Range<usize> {
    let Range { start, end } = pieces[index].old;
    let before = pieces[..index].last().map_or(0, |piece| piece.old.end).max(frame.start);
    let after = pieces.get(index + 1).map_or(frame.end, |piece| piece.old.start).min(frame.end);
    if matches!(extent, Extent::Whole) || frame.len() <= SMALL_FRAME {
        return start.saturating_sub(AROUND_IN_A_REVIEW).max(before)
            ..after.min(end + AROUND_IN_A_REVIEW);
    }
    let is_no_note = |line: &usize| !is_note(lines.old[*line]);
    let above = (before..start).rev().take(AROUND_IN_A_REPORT).take_while(is_no_note);
    let below = (end..after).take(AROUND_IN_A_REPORT).take_while(is_no_note);
    start - above.count()..end + below.count()
}

fn has_heading(lines: &Lines, piece: &Change) -> bool {
    let is_in = |headings: &[usize], part: &Range<usize>| {
        headings
            .get(headings.partition_point(|&at| at < part.start))
            .is_some_and(|at| part.contains(at))
    };
    is_in(&lines.headings[0], &piece.old) || is_in(&lines.headings[1], &piece.new)
}

/// Whether the last of `pieces` is a note with the same styles as before, on a row that has changed.
fn only_follows_text(lines: &Lines, pieces: &[Change]) -> bool {
    let [earlier @ .., piece] = pieces else { return false };
    let Some(old) = styles_in(&lines.old[piece.old.clone()]) else { return false };
    let first_row = frame_around(lines, piece).start + 1;
    let rows = first_row + old.0.start..first_row + old.0.end;
    let next_changed = earlier.get(earlier.partition_point(|other| other.old.end <= rows.start));
    next_changed.is_some_and(|other| other.old.start < rows.end)
        && styles_in(&lines.new[piece.new.clone()]) == Some(old)
}

/// The rows and the styles, if `texts` are one note on styles.
fn styles_in(texts: &[&str]) -> Option<(Range<usize>, Vec<String>)> {
    let [text] = texts else { return None };
    let Mark::Note(Note::Styles { rows, items, .. }) = Mark::parse(text)? else { return None };
    Some((rows, items.into_iter().map(|item| item.style).collect()))
}

fn texts_of(lines: &Lines, piece: &Change) -> Edit {
    [lines.old[piece.old.clone()].join("\n"), lines.new[piece.new.clone()].join("\n")]
}

/// Finds the words that differ, whatever stands around them, or the characters if no word does.
fn edit_of(lines: &Lines, piece: &Change) -> Edit {
    let [old, new] = texts_of(lines, piece);
    if piece.old.len() != piece.new.len() {
        return [old, new];
    }
    let mut gains: BTreeMap<&str, isize> = BTreeMap::new();
    for (text, gain) in [(&old, -1), (&new, 1)] {
        for word in text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()) {
            *gains.entry(word).or_default() += gain;
        }
    }
    let edit = [-1, 1].map(|sign: isize| {
        let words = gains.iter().filter(|(_, gain)| gain.signum() == sign).map(|(word, _)| *word);
        words.collect::<Vec<&str>>().join(" ")
    });
    if edit.iter().any(|words| !words.is_empty()) {
        return edit;
    }
    let (in_old, in_new) = words::middles(&old, &new);
    [old[in_old].to_owned(), new[in_new].to_owned()]
}
