//! Lays changes out as rows that are safe to print, as many of them as a reporter wants.

use std::collections::HashSet;
use std::ops::Range;

use super::lines::{Change, Changes};
use super::repeats::Numbering;
use super::screens::{Part, whole_frame};
use super::telling::{Told, edits, pieces_of, tell_once};
use super::words::{self, Marks};
use super::{CONTEXT, Lines, MOST_BYTES, Unit};
use crate::harness::support::visible;
use crate::harness::support::wording::count;

/// How much of a difference to show.
#[derive(Clone, Copy)]
pub enum Extent {
    /// A report shows only the start of a long diff.
    Short,
    /// A reader of stored goldens gets each change once, with all the rows of its frame.
    Screens,
    /// A review shows all, since nothing may be accepted unseen.
    Whole,
}

#[derive(Clone, Copy)]
struct Limits {
    rows: usize,
    /// One side of a change gets no more rows than this, so that the other side gets its turn.
    rows_a_side: usize,
    /// Characters of a line that is shown whole, and bytes of one that is cut.
    width: usize,
}

const SHORT: Limits = Limits { rows: 60, rows_a_side: 25, width: 200 };
const SHORT_FRAMES: Limits = Limits { rows: 120, rows_a_side: 50, width: 1000 };
const SCREENS: Limits = Limits { width: SHORT_FRAMES.width, ..WHOLE };
const WHOLE: Limits = Limits { rows: usize::MAX, rows_a_side: usize::MAX, width: usize::MAX };

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Sign {
    /// A hunk's `@@` line, or a note on lines left out.
    Note,
    Same,
    Removed,
    Added,
}

pub struct Row {
    pub sign: Sign,
    /// The line's number in the old text's file.
    pub number: Option<usize>,
    /// Safe to print.
    pub text: String,
    /// The parts of `text` that changed.
    pub marks: Marks,
}

pub(super) fn of_changes(
    lines: &Lines,
    changes: &Changes,
    numberings: &[Numbering; 2],
    unit: Unit,
    extent: Extent,
) -> Vec<Row> {
    let limits = match extent {
        Extent::Short if unit == Unit::Frames => SHORT_FRAMES,
        Extent::Short => SHORT,
        Extent::Screens => SCREENS,
        Extent::Whole => WHOLE,
    };
    let mut layout = Layout {
        lines,
        numberings,
        limits,
        rows: Vec::new(),
        shown: 0,
        room: MOST_BYTES,
        has_cut_a_frame: false,
    };
    let changed: usize = match unit {
        Unit::Lines => layout.add_hunks(&changes.found, extent),
        Unit::Frames => {
            let pieces = pieces_of(&changes.found);
            let add = |told: Told| {
                let changed = match extent {
                    Extent::Screens => layout.add_parts(&whole_frame(lines, &pieces, &told)),
                    Extent::Short | Extent::Whole => layout.add_frame(&told),
                };
                layout.add_repeats(&told, changes.is_complete);
                changed
            };
            tell_once(lines, &pieces, extent).into_iter().map(add).sum()
        }
    };
    let left_out = changed - layout.shown;
    let mut rows = layout.rows;
    if left_out > 0 {
        let at_least = if changes.is_complete && !lines.is_cut { "" } else { "at least " };
        rows.push(Row::note(format!("… {at_least}{} not shown", count(left_out, "changed line"))));
    } else if !changes.is_complete && !lines.is_cut {
        rows.push(Row::note("… later steps are not shown".into()));
    } else if lines.is_cut {
        rows.push(Row::note("… what follows a million lines is not shown".into()));
    }
    rows
}

/// The last `most` lines of a text that was compared with nothing.
pub fn last_rows(text: &str, lines_before: usize, most: usize) -> Vec<Row> {
    let lines: Vec<&str> = text.split_terminator('\n').collect();
    let skipped = lines.len().saturating_sub(most);
    let mut rows = Vec::new();
    if lines_before + skipped > 0 {
        rows.push(Row::note(format!(
            "… {} not shown",
            count(lines_before + skipped, "earlier line")
        )));
    }
    for line in &lines[skipped..] {
        rows.push(Row::of_line(Sign::Same, None, line, &[], SHORT.width));
    }
    rows
}

struct Layout<'a> {
    lines: &'a Lines<'a>,
    /// The old text's numbering comes first.
    numberings: &'a [Numbering; 2],
    limits: Limits,
    rows: Vec<Row>,
    /// How many changed lines have a row.
    shown: usize,
    /// How many more bytes of the texts may be shown.
    room: usize,
    has_cut_a_frame: bool,
}

impl Layout<'_> {
    fn is_full(&self) -> bool {
        self.rows.len() >= self.limits.rows || self.room == 0
    }

    /// Returns how many changed lines there were to show.
    fn add_parts(&mut self, parts: &[Part]) -> usize {
        let mut changed = 0;
        for part in parts {
            if let Part::Rows(change) | Part::Notes(change) = part {
                changed += change.line_count();
            }
            match part {
                _ if self.is_full() => self.has_cut_a_frame = true,
                Part::Same(line) => self.add_same(*line..line + 1),
                Part::Rows(change) | Part::Notes(change) => self.add_change(change),
                Part::MoreNotes(notes) => {
                    self.rows
                        .push(Row::note(format!("… {} on styles", count(*notes, "more note"))));
                }
            }
        }
        changed
    }

    /// Returns how many changed lines there were to show.
    fn add_frame(&mut self, told: &Told) -> usize {
        let mut shown_to = told.frame.start;
        for (change, around) in &told.changes {
            if self.is_full() {
                self.has_cut_a_frame = true;
                break;
            }
            if shown_to == told.frame.start && around.start > shown_to {
                self.add_same(shown_to..shown_to + 1);
                shown_to += 1;
            }
            if around.start > shown_to {
                self.rows.push(Row::note("⋮".into()));
            }
            self.add_same(around.start.max(shown_to)..change.old.start);
            self.add_change(change);
            self.add_same(change.old.end..around.end);
            shown_to = around.end;
        }
        told.changes.iter().map(|(change, _)| change.line_count()).sum()
    }

    fn add_repeats(&mut self, told: &Told, is_complete: bool) {
        let at_least = if is_complete { "" } else { "at least " };
        let places = [
            (told.more_lines > 0).then(|| count(told.more_lines, "more line")),
            (told.later_steps > 0)
                .then(|| format!("{at_least}{}", count(told.later_steps, "later step"))),
        ];
        let places: Vec<String> = places.into_iter().flatten().collect();
        if !places.is_empty() && !self.has_cut_a_frame {
            self.rows.push(Row::note(format!("… the same in {}", places.join(" and "))));
        }
    }

    /// Returns how many changed lines there were to show.
    fn add_hunks(&mut self, changes: &[Change], extent: Extent) -> usize {
        let mut told: Vec<usize> = (0..changes.len()).collect();
        if let Extent::Screens = extent {
            let mut seen = HashSet::new();
            told.retain(|&index| {
                let known = seen.len();
                seen.extend(edits(self.lines, &changes[index..=index]));
                seen.len() > known
            });
        }
        let are_together = |&one: &usize, &next: &usize| {
            one + 1 == next && changes[one].old.end + 2 * CONTEXT >= changes[next].old.start
        };
        for hunk in told.chunk_by(are_together) {
            let (first, last) = (hunk[0], hunk[hunk.len() - 1]);
            let start = changes[..first].last().map_or(0, |change| change.old.end);
            let end = changes.get(last + 1).map_or(self.lines.old.len(), |change| change.old.start);
            self.add_hunk(&changes[first..=last], start..end);
        }
        if told.len() < changes.len() {
            let places = count(changes.len() - told.len(), "more place");
            self.rows.push(Row::note(format!("… the same in {places}")));
        }
        told.into_iter().map(|index| changes[index].line_count()).sum()
    }

    /// The lines around it stay `within` its neighbours, since a change that is not told must not look
    /// unchanged.
    fn add_hunk(&mut self, hunk: &[Change], within: Range<usize>) {
        if self.is_full() {
            return;
        }
        let first = &hunk[0];
        let last = &hunk[hunk.len() - 1];
        let shown = first.old.start.saturating_sub(CONTEXT).max(within.start)
            ..within.end.min(last.old.end + CONTEXT);
        let before = first.old.start - shown.start;
        let after = shown.end - last.old.end;
        let old = span(shown, &self.numberings[0]);
        let new =
            span(first.new.start.saturating_sub(before)..last.new.end + after, &self.numberings[1]);
        self.rows.push(Row::note(format!("@@ -{old} +{new} @@")));

        let mut same_from = first.old.start - before;
        for change in hunk {
            if self.is_full() {
                return;
            }
            self.add_same(same_from..change.old.start);
            self.add_change(change);
            same_from = change.old.end;
        }
        self.add_same(same_from..same_from + after);
    }

    fn add_same(&mut self, lines: Range<usize>) {
        for index in lines {
            self.add_row(
                Sign::Same,
                self.numberings[0].number_of(index),
                self.lines.old[index],
                &[],
            );
        }
    }

    fn add_change(&mut self, change: &Change) {
        let old = &self.lines.old[change.old.clone()];
        let new = &self.lines.new[change.new.clone()];
        let pairs = old.iter().zip(new).take(self.limits.rows_a_side);
        let (old_marks, new_marks): (Vec<Marks>, Vec<Marks>) =
            pairs.map(|(old, new)| words::marks(old, new)).unzip();
        self.add_side(Sign::Removed, Some(change.old.start), old, &old_marks);
        self.add_side(Sign::Added, None, new, &new_marks);
    }

    fn add_side(
        &mut self,
        sign: Sign,
        first_in_old: Option<usize>,
        lines: &[&str],
        marks: &[Marks],
    ) {
        for (index, line) in lines.iter().take(self.limits.rows_a_side).enumerate() {
            if self.room == 0 {
                return;
            }
            let number = first_in_old.and_then(|first| self.numberings[0].number_of(first + index));
            self.add_row(sign, number, line, marks.get(index).map_or(&[], Vec::as_slice));
            self.shown += 1;
        }
        if lines.len() > self.limits.rows_a_side {
            self.rows.push(Row::note("⋮".into()));
        }
    }

    fn add_row(&mut self, sign: Sign, number: Option<usize>, line: &str, marks: &[Range<usize>]) {
        let width = self.limits.width.min(self.room);
        self.room -= shown_part(line, marks, width).len().min(self.room);
        self.rows.push(Row::of_line(sign, number, line, marks, width));
    }
}

/// Lines as a hunk's heading gives them.
fn span(lines: Range<usize>, numbering: &Numbering) -> String {
    let start = numbering.number_of(lines.start).filter(|_| !lines.is_empty()).unwrap_or(0);
    format!("{start},{}", lines.len())
}

impl Row {
    fn note(text: String) -> Self {
        Self { sign: Sign::Note, number: None, text, marks: Vec::new() }
    }

    /// A line made safe to print, cut to `width` bytes around its first mark.
    fn of_line(
        sign: Sign,
        number: Option<usize>,
        line: &str,
        marks: &[Range<usize>],
        width: usize,
    ) -> Self {
        let shown = shown_part(line, marks, width);
        let trailing_space = if sign == Sign::Same { line.len() } else { line.trim_end().len() };
        let is_blank: Vec<bool> =
            marks.iter().map(|mark| line[mark.clone()].trim().is_empty()).collect();

        let mut row = Self { sign, number, text: String::new(), marks: Vec::new() };
        if shown.start > 0 {
            row.text.push('…');
        }
        for (offset, character) in line[shown.clone()].char_indices() {
            let at = shown.start + offset;
            let start_in_row = row.text.len();
            let mark = marks.iter().position(|mark| mark.contains(&at));
            // A space between changed words is plain to see; one that changed alone is not.
            if at >= trailing_space || mark.is_some_and(|mark| character != ' ' || is_blank[mark]) {
                visible::push_revealed(&mut row.text, character);
            } else {
                visible::push(&mut row.text, character);
            }
            if mark.is_some() {
                words::add_mark(&mut row.marks, start_in_row..row.text.len());
            }
        }
        if shown.end < line.len() {
            row.text += &format!("… ({} more bytes)", line.len() - shown.end);
        }
        row
    }
}

fn shown_part(line: &str, marks: &[Range<usize>], width: usize) -> Range<usize> {
    if line.len() <= width || line.chars().nth(width).is_none() {
        return 0..line.len();
    }
    let boundary_before = |at: usize| {
        (0..=at.min(line.len())).rev().find(|&at| line.is_char_boundary(at)).unwrap_or(0)
    };
    let first_change = marks.first().map_or(0, |mark| mark.start);
    let start = boundary_before(first_change.saturating_sub(width / 4));
    start..boundary_before(start + width)
}
