//! Finds the changed words of a pair of lines.

use std::ops::Range;

use similar::utils::diff_unicode_words;
use similar::{Algorithm, ChangeTag};

/// Byte ranges of a line, in order.
pub type Marks = Vec<Range<usize>>;

/// A changed stretch longer than this is marked whole, since similar would be slow on it.
const LONGEST_COMPARED: usize = 400;

/// The parts of `old` and of `new` that the other lacks.
pub fn marks(old: &str, new: &str) -> (Marks, Marks) {
    let (old_middle, new_middle) = middles(old, new);
    let mut old_marks = Marks::new();
    let mut new_marks = Marks::new();
    if old_middle.len().max(new_middle.len()) > LONGEST_COMPARED {
        add_mark(&mut old_marks, old_middle);
        add_mark(&mut new_marks, new_middle);
        return (old_marks, new_marks);
    }
    let mut old_at = old_middle.start;
    let mut new_at = new_middle.start;
    for (tag, text) in diff_unicode_words(Algorithm::Myers, &old[old_middle], &new[new_middle]) {
        match tag {
            ChangeTag::Equal => {
                old_at += text.len();
                new_at += text.len();
            }
            ChangeTag::Delete => {
                add_mark(&mut old_marks, old_at..old_at + text.len());
                old_at += text.len();
            }
            ChangeTag::Insert => {
                add_mark(&mut new_marks, new_at..new_at + text.len());
                new_at += text.len();
            }
        }
    }
    (old_marks, new_marks)
}

/// Adds a mark at the end, joined to the last if they touch.
pub fn add_mark(marks: &mut Marks, mark: Range<usize>) {
    match marks.last_mut() {
        _ if mark.is_empty() => {}
        Some(last) if last.end == mark.start => last.end = mark.end,
        _ => marks.push(mark),
    }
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
