//! What differs between two texts. Nothing else imports similar.
//!
//! A `Diff` keeps all that differs. Whoever shows it asks for rows, and says how many.

mod frames;
mod lines;
mod repeats;
mod rows;
mod screens;
mod telling;
mod words;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::harness::golden::Golden;
use crate::harness::support::hash_of;
use lines::Changes;
pub use lines::{Change, Pairing, pair_up, same_start};
pub use repeats::Numbering;
pub use rows::{Extent, Row, Sign, last_rows};
pub use words::{marks as changed_words, middles};

/// This many equal lines are kept on each side of a change.
const CONTEXT: usize = 3;
/// Lines are compared for this far past the first difference, which bounds the memory needed.
const MOST_LINES: usize = 1_000_000;
/// No diff shows more text than this, whatever its extent.
const MOST_BYTES: usize = 16 << 20;
/// This many changed lines are found at once, while the diff is still on a worker.
const FOUND_AT_ONCE: usize = 2000;

pub struct Diff {
    /// The two texts, less most of what both begin and end with.
    old: Golden,
    new: Golden,
    numberings: Box<[Numbering; 2]>,
    unit: Unit,
    first_changes: Changes,
    /// Equal for diffs that make the same edits, whatever their places and the numbers in their
    /// sentences.
    signature: u64,
}

/// What a text is made of.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Lines,
    /// These are compared step by step, and each difference is told once.
    Frames,
}

impl Unit {
    fn changes(self, lines: &Lines, most: usize) -> Changes {
        match self {
            Self::Lines => lines::changes(&lines.old, &lines.new, most),
            Self::Frames => frames::changes(lines, most),
        }
    }
}

/// Every run of lines in which two lists differ.
pub fn changed_lines(old: &[&str], new: &[&str]) -> Vec<Change> {
    lines::changes(old, new, usize::MAX).found
}

/// The lines that are compared.
struct Lines<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    /// These are the headings of the old text and the new, where they are compared as frames.
    headings: [Vec<usize>; 2],
    /// Whether either text goes on past `MOST_LINES`.
    is_cut: bool,
}

impl Diff {
    /// `old` begins on line `first_line` of its file.
    pub fn between(old: &Golden, new: &Golden, first_line: usize, unit: Unit) -> Self {
        Self::numbered(old, new, Numbering::from_line(first_line), unit)
    }

    /// `numbering` is that of `old`.
    pub fn numbered(old: &Golden, new: &Golden, numbering: Numbering, unit: Unit) -> Self {
        let of_new = numbering.counterpart();
        let mut numberings = Box::new([numbering, of_new]);
        let mut written_out =
            (unit == Unit::Frames).then(|| repeats::written_out([old, new])).flatten();
        for ((_, lines), numbering) in written_out.iter_mut().flatten().zip(&mut *numberings) {
            numbering.written_out = std::mem::take(lines);
        }
        let [old, new] = written_out
            .as_ref()
            .map_or([old, new], |sides| sides.each_ref().map(|(golden, _)| golden));
        let part = match unit {
            Unit::Lines => lines::differing_part(old.text(), new.text(), CONTEXT),
            Unit::Frames => frames::differing_part(old, new),
        };
        for numbering in &mut *numberings {
            numbering.skipped = part.lines_before;
        }
        let [old_part, new_part] = [part.old, part.new].map(Golden::new);
        let lines = Lines::of(&old_part, &new_part, unit);
        let first_changes = unit.changes(&lines, FOUND_AT_ONCE);
        let signature = if first_changes.is_complete && !lines.is_cut && !old.text().is_empty() {
            signature(&lines, &first_changes.found, unit)
        } else {
            hash_of((old.text(), new.text()))
        };
        Self { old: old_part, new: new_part, numberings, unit, first_changes, signature }
    }

    /// This is equal for diffs of which only one needs to be shown at that `extent`.
    pub fn signature(&self, extent: Extent) -> u64 {
        if let Extent::Short = extent {
            return self.signature;
        }
        let lines = Lines::of(&self.old, &self.new, self.unit);
        if lines.is_cut {
            return self.signature;
        }
        // Whoever reviews a change has to see one that puts in another number.
        let changes = self.unit.changes(&lines, usize::MAX);
        hash_of(BTreeSet::from_iter(telling::edits(&lines, &changes.found)))
    }

    pub fn rows(&self, extent: Extent) -> Vec<Row> {
        let lines = Lines::of(&self.old, &self.new, self.unit);
        let changes = match extent {
            Extent::Short => &self.first_changes,
            Extent::Screens | Extent::Whole => &self.unit.changes(&lines, usize::MAX),
        };
        rows::of_changes(&lines, changes, &self.numberings, self.unit, extent)
    }
}

impl<'a> Lines<'a> {
    fn of(old: &'a Golden, new: &'a Golden, unit: Unit) -> Self {
        let mut old_lines = old.text().split_terminator('\n');
        let mut new_lines = new.text().split_terminator('\n');
        Self {
            old: old_lines.by_ref().take(MOST_LINES).collect(),
            new: new_lines.by_ref().take(MOST_LINES).collect(),
            headings: match unit {
                Unit::Lines => Default::default(),
                Unit::Frames => [old, new].map(frames::headings_of),
            },
            is_cut: old_lines.next().is_some() || new_lines.next().is_some(),
        }
    }
}

fn signature(lines: &Lines, changes: &[Change], unit: Unit) -> u64 {
    let mut edits = BTreeSet::new();
    if unit == Unit::Frames {
        for [old, new] in telling::edits(lines, changes) {
            edits.extend([(Sign::Removed, gist(&old)), (Sign::Added, gist(&new))]);
        }
        return hash_of(edits);
    }
    for Change { old, new } in changes {
        edits.extend(lines.old[old.clone()].iter().map(|line| (Sign::Removed, gist(line))));
        edits.extend(lines.new[new.clone()].iter().map(|line| (Sign::Added, gist(line))));
    }
    hash_of(edits)
}

/// Equal for lines that are the same, or have words and differ only in their numbers.
fn gist(line: &str) -> u64 {
    if !line.contains(char::is_alphabetic) {
        return hash_of(line);
    }
    let mut hasher = DefaultHasher::new();
    for piece in line.split(|c: char| c.is_ascii_digit()).filter(|piece| !piece.is_empty()) {
        piece.hash(&mut hasher);
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn diff(old: &str, new: &str, first_line: usize) -> Diff {
        Diff::between(&Golden::new(old), &Golden::new(new), first_line, Unit::Lines)
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(500))]

        #[test]
        fn the_rows_turn_the_old_text_into_the_new(old in "([abcx]\n){0,25}", new in "([abcy]\n){0,25}") {
            let lines: Vec<_> = old.lines().collect();
            let mut patched = Vec::new();
            let mut next = 0;
            let rows = diff(&old, &new, 4).rows(Extent::Whole);
            for row in &rows {
                if let Some(number) = row.number {
                    prop_assert_eq!(lines[number - 4], &row.text);
                    patched.extend(&lines[next..number - 4]);
                    next = number - 3;
                }
                if matches!(row.sign, Sign::Same | Sign::Added) {
                    patched.push(row.text.as_str());
                }
            }
            patched.extend(&lines[next..]);
            prop_assert_eq!(patched, new.lines().collect::<Vec<_>>());
        }
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(500))]

        #[test]
        fn what_is_not_marked_is_the_same_in_both_lines(old in "[ab1 #é]{0,12}", new in "[ab1 #é]{0,12}") {
            let unmarked = |line: &str, marks: words::Marks| -> String {
                line.char_indices().filter(|(at, _)| !marks.iter().any(|mark| mark.contains(at))).map(|(_, c)| c).collect()
            };
            let (old_marks, new_marks) = words::marks(&old, &new);
            prop_assert_eq!(unmarked(&old, old_marks), unmarked(&new, new_marks));
        }
    }

    #[test]
    fn changes_far_apart_are_both_found_and_nothing_between() {
        let lines = |special: &str| -> String {
            (0..9000)
                .map(|n| {
                    if n == 10 || n == 8000 {
                        format!("{special}{n}\n")
                    } else {
                        format!("{}\n", n % 7)
                    }
                })
                .collect()
        };
        let rows = diff(&lines(""), &lines("extra\n"), 1).rows(Extent::Short);
        let changed: Vec<_> = rows
            .iter()
            .filter(|row| row.sign > Sign::Same)
            .map(|row| (row.sign, &*row.text))
            .collect();
        assert_eq!(changed, [(Sign::Added, "extra"); 2]);
    }

    #[test]
    fn a_long_diff_shows_both_sides_and_counts_the_rest() {
        let last_row = |lines| {
            diff(&"a\n".repeat(lines), &"b\n".repeat(lines), 1)
                .rows(Extent::Short)
                .pop()
                .unwrap()
                .text
        };
        assert_eq!(last_row(100), "… 150 changed lines not shown");
        assert!(last_row(50_000).starts_with("… at least "));
    }

    #[test]
    fn even_a_whole_diff_is_bounded_and_says_what_it_left_out() {
        let old = "x".repeat(MOST_BYTES + 5);
        let rows = diff(&format!("{old}\nb\n"), "", 1).rows(Extent::Whole);
        assert!(rows[1].text.ends_with("x… (5 more bytes)"));
        assert_eq!(rows.last().unwrap().text, "… 1 changed line not shown");
    }

    #[test]
    fn a_huge_line_is_cut_around_its_change() {
        let line = |middle| format!("{0}{middle}{0}\n", "é ".repeat(500_000));
        for row in &diff(&line("old"), &line("new"), 1).rows(Extent::Short)[1..] {
            assert!(row.text.len() < 300, "{}", row.text.len());
            assert!(["old", "new"].contains(&&row.text[row.marks[0].clone()]));
        }
    }
}
