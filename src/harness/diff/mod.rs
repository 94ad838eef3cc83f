//! What differs between two texts, as rows ready to print. Nothing else imports similar.

mod characters;
mod lines;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use characters::Marks;
#[cfg(feature = "cli")]
pub use characters::middles;
use lines::Change;

const CONTEXT: usize = 3;
/// Lines are compared for this far past the first difference, which bounds the memory needed.
const MOST_LINES: usize = 1_000_000;
/// No diff shows more text than this, whatever its limits.
const MOST_BYTES: usize = 16 << 20;

/// How much of a difference to keep.
#[derive(Clone, Copy)]
pub struct Limits {
    rows: usize,
    /// Of one side of one change, so that the other side gets its turn.
    rows_a_side: usize,
    /// Bytes of one line.
    width: usize,
    /// Changed lines to find before giving up on counting them.
    counted: usize,
}

impl Limits {
    /// For a report.
    pub const SHORT: Self = Self { rows: 60, rows_a_side: 25, width: 200, counted: 2000 };
    /// For a review, where nothing may be accepted unseen.
    pub const WHOLE: Self =
        Self { rows: usize::MAX, rows_a_side: usize::MAX, width: usize::MAX, counted: usize::MAX };
}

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

#[derive(Default)]
pub struct Diff {
    pub rows: Vec<Row>,
    /// Equal for two diffs that make the same edits, whatever their places and the numbers in
    /// their sentences.
    pub signature: u64,
}

impl Diff {
    /// Compares texts by line. `old` begins on line `first_line` of its file.
    pub fn between(old_text: &str, new_text: &str, first_line: usize, limits: Limits) -> Self {
        let part = lines::differing_part(old_text, new_text, CONTEXT);
        let first_line = first_line + part.lines_before;
        let mut old: Vec<&str> = part.old.split_terminator('\n').take(MOST_LINES + 1).collect();
        let mut new: Vec<&str> = part.new.split_terminator('\n').take(MOST_LINES + 1).collect();
        let is_cut = old.len().max(new.len()) > MOST_LINES;
        old.truncate(MOST_LINES);
        new.truncate(MOST_LINES);
        let (changes, has_all_changes) = lines::changes(&old, &new, limits.counted);
        let is_complete = has_all_changes && !is_cut;
        let mut builder = Builder {
            old: &old,
            new: &new,
            first_line,
            limits,
            rows: Vec::new(),
            shown: 0,
            room: MOST_BYTES,
        };
        for hunk in changes.chunk_by(|one, next| next.old.start - one.old.end <= 2 * CONTEXT) {
            builder.add_hunk(hunk);
        }
        let left_out =
            changes.iter().map(|change| change.old.len() + change.new.len()).sum::<usize>()
                - builder.shown;
        let mut rows = builder.rows;
        let signature = if is_complete && !old_text.is_empty() {
            signature(&old, &new, &changes)
        } else {
            hash_of((old_text, new_text))
        };
        if left_out > 0 {
            let at_least = if is_complete { "" } else { "at least " };
            rows.push(note(format!(
                "… {at_least}{} not shown",
                super::wording::count(left_out, "changed line")
            )));
        } else if is_cut {
            rows.push(note("… what follows a million lines is not shown".into()));
        }
        Self { rows, signature }
    }

    /// The last `most` lines of a text that was compared with nothing.
    pub fn tail(text: &str, lines_before: usize, most: usize) -> Self {
        let lines = split_lines(text);
        let skipped = lines.len().saturating_sub(most);
        let earlier = lines_before + skipped;
        let heading = (earlier > 0).then(|| {
            note(format!("… {} not shown", super::wording::count(earlier, "earlier line")))
        });
        let rows = lines[skipped..]
            .iter()
            .map(|line| characters::row(Sign::Same, None, line, &[], Limits::SHORT.width));
        Self { rows: heading.into_iter().chain(rows).collect(), signature: 0 }
    }
}

fn split_lines(text: &str) -> Vec<&str> {
    text.split_terminator('\n').collect()
}

fn note(text: String) -> Row {
    Row { sign: Sign::Note, number: None, text, marks: Vec::new() }
}

fn signature(old: &[&str], new: &[&str], changes: &[Change]) -> u64 {
    let mut edits = BTreeSet::new();
    for change in changes {
        edits.extend(old[change.old.clone()].iter().map(|line| (Sign::Removed, gist(line))));
        edits.extend(new[change.new.clone()].iter().map(|line| (Sign::Added, gist(line))));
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

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

struct Builder<'a> {
    old: &'a [&'a str],
    new: &'a [&'a str],
    first_line: usize,
    limits: Limits,
    rows: Vec<Row>,
    /// How many changed lines have a row.
    shown: usize,
    /// How many more bytes of the texts may be shown.
    room: usize,
}

impl Builder<'_> {
    fn is_full(&self) -> bool {
        self.rows.len() >= self.limits.rows || self.room == 0
    }

    fn add_row(&mut self, sign: Sign, number: Option<usize>, line: &str, marks: &[Range<usize>]) {
        let width = self.limits.width.min(self.room);
        self.room -= line.len().min(width);
        self.rows.push(characters::row(sign, number, line, marks, width));
    }

    fn add_hunk(&mut self, hunk: &[Change]) {
        let (Some(first), Some(last), false) = (hunk.first(), hunk.last(), self.is_full()) else {
            return;
        };
        let (before, after) =
            (first.old.start.min(CONTEXT), (self.old.len() - last.old.end).min(CONTEXT));
        let span = |from: usize, to: usize| {
            let len = before + to - from + after;
            format!("{},{len}", if len == 0 { 0 } else { self.first_line + from - before })
        };
        let heading = format!(
            "@@ -{} +{} @@",
            span(first.old.start, last.old.end),
            span(first.new.start, last.new.end)
        );
        self.rows.push(note(heading));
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
            self.add_row(Sign::Same, Some(self.first_line + index), self.old[index], &[]);
        }
    }

    fn add_change(&mut self, change: &Change) {
        let (old, new) = (&self.old[change.old.clone()], &self.new[change.new.clone()]);
        let rows_a_side = self.limits.rows_a_side;
        let pairs = old.iter().zip(new).take(rows_a_side);
        let (old_marks, new_marks): (Vec<Marks>, Vec<Marks>) =
            pairs.map(|(old, new)| characters::marks(old, new)).unzip();
        for (sign, lines, marks) in [(Sign::Removed, old, old_marks), (Sign::Added, new, new_marks)]
        {
            for (index, line) in lines.iter().take(rows_a_side).enumerate() {
                if self.room == 0 {
                    return;
                }
                let number =
                    (sign == Sign::Removed).then_some(self.first_line + change.old.start + index);
                self.add_row(sign, number, line, marks.get(index).map_or(&[], Vec::as_slice));
                self.shown += 1;
            }
            if lines.len() > rows_a_side {
                self.rows.push(note("⋮".into()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::harness::seeded_cases(500))]

        #[test]
        fn the_rows_turn_the_old_text_into_the_new(old in "([abcx]\n){0,25}", new in "([abcy]\n){0,25}") {
            let (lines, mut patched, mut next) = (split_lines(&old), Vec::new(), 0);
            let diff = Diff::between(&old, &new, 4, Limits::WHOLE);
            for row in &diff.rows {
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
            prop_assert_eq!(patched, split_lines(&new));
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
        let diff = Diff::between(&lines(""), &lines("extra\n"), 1, Limits::SHORT);
        let changed: Vec<_> = diff
            .rows
            .iter()
            .filter(|row| row.sign > Sign::Same)
            .map(|row| (row.sign, &*row.text))
            .collect();
        assert_eq!(changed, [(Sign::Added, "extra"); 2]);
    }

    #[test]
    fn a_long_diff_shows_both_sides_and_counts_the_rest() {
        let last_row = |lines| {
            Diff::between(&"a\n".repeat(lines), &"b\n".repeat(lines), 1, Limits::SHORT)
                .rows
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
        let diff = Diff::between(&format!("{old}\nb\n"), "", 1, Limits::WHOLE);
        assert!(diff.rows[1].text.ends_with("x… (5 more bytes)"));
        assert_eq!(diff.rows.last().unwrap().text, "… 1 changed line not shown");
    }

    #[test]
    fn a_huge_line_is_cut_around_its_change() {
        let line = |middle| format!("{0}{middle}{0}\n", "é ".repeat(500_000));
        for row in &Diff::between(&line("old"), &line("new"), 1, Limits::SHORT).rows[1..] {
            assert!(row.text.len() < 300, "{}", row.text.len());
            assert!(["old", "new"].contains(&&row.text[row.marks[0].clone()]));
        }
    }
}
