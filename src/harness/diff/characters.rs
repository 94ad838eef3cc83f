//! Finds the changed characters of a pair of lines, and makes a line into a row.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Row, Sign};
use crate::harness::visible;

/// Byte ranges of a line, in order.
pub type Marks = Vec<Range<usize>>;

/// A changed stretch longer than this is marked whole, since similar would be slow on it.
const LONGEST_COMPARED: usize = 400;

/// The parts of `old` and of `new` that the other lacks.
pub fn marks(old: &str, new: &str) -> (Marks, Marks) {
    let (old_middle, new_middle) = middles(old, new);
    let mut changes = vec![(old_middle.clone(), new_middle.clone())];
    if old_middle.len().max(new_middle.len()) <= LONGEST_COMPARED {
        let (old_words, new_words) =
            (words(&old[old_middle.clone()]), words(&new[new_middle.clone()]));
        let (mut old_at, mut new_at) = (old_middle.start, new_middle.start);
        let (mut old_rest, mut new_rest) = (old_words.iter(), new_words.iter());
        changes.clear();
        for op in capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
            let (old_from, new_from) = (old_at, new_at);
            old_at +=
                old_rest.by_ref().take(op.old_range().len()).map(|word| word.len()).sum::<usize>();
            new_at +=
                new_rest.by_ref().take(op.new_range().len()).map(|word| word.len()).sum::<usize>();
            if op.tag() != DiffTag::Equal {
                changes.push((old_from..old_at, new_from..new_at));
            }
        }
    }
    let (mut old_marks, mut new_marks): (Marks, Marks) = changes.into_iter().unzip();
    old_marks.retain(|mark| !mark.is_empty());
    new_marks.retain(|mark| !mark.is_empty());
    (old_marks, new_marks)
}

/// What is left of two lines without the characters that both begin and end with.
pub fn middles(old: &str, new: &str) -> (Range<usize>, Range<usize>) {
    fn same_bytes(old: impl Iterator<Item = char>, new: impl Iterator<Item = char>) -> usize {
        old.zip(new).take_while(|(old, new)| old == new).map(|(same, _)| same.len_utf8()).sum()
    }
    let start = same_bytes(old.chars(), new.chars());
    let end = same_bytes(old[start..].chars().rev(), new[start..].chars().rev());
    (start..old.len() - end, start..new.len() - end)
}

/// Runs of letters and digits, and every other character alone.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let run = text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len());
        let (word, rest) = text.split_at(run.max(first.len_utf8()));
        words.push(word);
        text = rest;
    }
    words
}

/// A line made safe to print, cut to `width` bytes around its first mark.
pub fn row(
    sign: Sign,
    number: Option<usize>,
    line: &str,
    marks: &[Range<usize>],
    width: usize,
) -> Row {
    let boundary = |at: usize| {
        (0..=at.min(line.len())).rev().find(|&at| line.is_char_boundary(at)).unwrap_or(0)
    };
    let first_change = marks.first().filter(|_| line.len() > width).map_or(0, |mark| mark.start);
    let from = boundary(first_change.saturating_sub(width / 4));
    let to = boundary(from.saturating_add(width));
    let trailing_space = if sign == Sign::Same { line.len() } else { line.trim_end().len() };

    let mut row = Row {
        sign,
        number,
        text: if from > 0 { "…".into() } else { String::new() },
        marks: Vec::new(),
    };
    let is_blank: Vec<bool> =
        marks.iter().map(|mark| line[mark.clone()].trim().is_empty()).collect();
    for (offset, character) in line[from..to].char_indices() {
        let (at, start) = (from + offset, row.text.len());
        let mark = marks.iter().position(|mark| mark.contains(&at));
        // A space between changed words is plain to see; one that changed alone is not.
        let reveal =
            at >= trailing_space || mark.is_some_and(|mark| character != ' ' || is_blank[mark]);
        visible::push(&mut row.text, character, reveal);
        match (mark, row.marks.last_mut()) {
            (Some(_), Some(last)) if last.end == start => last.end = row.text.len(),
            (Some(_), _) => row.marks.push(start..row.text.len()),
            (None, _) => {}
        }
    }
    if to < line.len() {
        row.text += &format!("… ({} more bytes)", line.len() - to);
    }
    row
}
