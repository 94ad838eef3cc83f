//! Chooses the lines that show a changed frame whole: all its rows, and only the notes that tell.

use std::collections::HashSet;
use std::ops::Range;

use super::Lines;
use super::frames::frame_around;
use super::lines::Change;
use super::telling::{Told, is_note};

/// One side of a change shows no more notes than this.
const MOST_NOTES: usize = 8;

pub enum Part {
    /// A line of the old text that has not changed.
    Same(usize),
    Rows(Change),
    Notes(Change),
    /// So many changed notes are left out.
    MoreNotes(usize),
}

/// `pieces` are all the changes of the two texts, as `told` has taken them apart.
pub fn whole_frame(lines: &Lines, pieces: &[Change], told: &Told) -> Vec<Part> {
    let first = pieces.partition_point(|it| frame_around(lines, it).start < told.frame.start);
    let own =
        pieces[first..].iter().take_while(|it| frame_around(lines, it).start == told.frame.start);
    let rows = |range: Range<usize>| range.filter(|&at| !is_note(lines.old[at])).map(Part::Same);
    let mut parts = Vec::new();
    let mut next = told.frame.start;
    for piece in own {
        parts.extend(rows(next..piece.old.start));
        next = piece.old.end;
        // A row that has changed is shown even if that was told before, or the frame would have a hole.
        add_piece(&mut parts, lines, piece, told.has(piece));
    }
    parts.extend(rows(next..told.frame.end));
    parts
}

fn add_piece(parts: &mut Vec<Part>, lines: &Lines, piece: &Change, shows_notes: bool) {
    let mut rest = piece.clone();
    while rest.line_count() > 0 {
        let mut take = |are_notes: bool| Change {
            old: take_while(&mut rest.old, |at| is_note(lines.old[at]) == are_notes),
            new: take_while(&mut rest.new, |at| is_note(lines.new[at]) == are_notes),
        };
        let (rows, notes) = (take(false), take(true));
        add_rows(parts, rows);
        if shows_notes {
            add_notes(parts, lines, piece, notes);
        }
    }
}

fn add_notes(parts: &mut Vec<Part>, lines: &Lines, piece: &Change, notes: Change) {
    let Change { old, new } = notes;
    let removed = fresh_notes(&lines.old, &lines.headings[0], piece.old.start, old.clone());
    let added = fresh_notes(&lines.new, &lines.headings[1], piece.new.start, new.clone());
    let removal = |&at: &usize| Change { old: at..at + 1, new: new.start..new.start };
    let addition = |&at: &usize| Change { old: old.end..old.end, new: at..at + 1 };
    if let ([old], [new]) = (&removed[..], &added[..]) {
        // As one change, the two get marks on the words that differ.
        parts.push(Part::Notes(Change { old: *old..old + 1, new: *new..new + 1 }));
    } else {
        parts.extend(removed.iter().take(MOST_NOTES).map(removal).map(Part::Notes));
        parts.extend(added.iter().take(MOST_NOTES).map(addition).map(Part::Notes));
    }
    let more = [removed, added].map(|notes| notes.len().saturating_sub(MOST_NOTES)).iter().sum();
    if more > 0 {
        parts.push(Part::MoreNotes(more));
    }
}

/// Where a whole step has come or gone, the notes that it shares with the step before say nothing.
fn fresh_notes(side: &[&str], headings: &[usize], start: usize, notes: Range<usize>) -> Vec<usize> {
    let before: HashSet<&str> = match headings.binary_search(&start) {
        Ok(step) if !notes.is_empty() => {
            side[headings[..step].last().copied().unwrap_or(0)..start].iter().copied().collect()
        }
        _ => HashSet::new(),
    };
    notes.filter(|&at| !before.contains(side[at])).collect()
}

/// Changes that touch are joined, so that the old rows stand together, and the new ones too.
fn add_rows(parts: &mut Vec<Part>, change: Change) {
    match parts.last_mut() {
        _ if change.line_count() == 0 => {}
        Some(Part::Rows(last))
            if last.old.end == change.old.start && last.new.end == change.new.start =>
        {
            (last.old.end, last.new.end) = (change.old.end, change.new.end);
        }
        _ => parts.push(Part::Rows(change)),
    }
}

fn take_while(range: &mut Range<usize>, is_taken: impl Fn(usize) -> bool) -> Range<usize> {
    let end = range.clone().find(|&at| !is_taken(at)).unwrap_or(range.end);
    std::mem::replace(&mut range.start, end)..end
}
