//! Finds the changed lines of two texts in time that grows no faster than they do.

use std::collections::HashSet;
use std::ops::Range;

use memchr::{memchr_iter, memrchr_iter};
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// similar is quadratic at worst, so it sees this many lines at a time. Unlike a deadline, a
/// window gives the same diff on every machine.
const WINDOW: usize = 1000;

/// Lines of the old text, and the lines of the new that stand in their place.
#[derive(Clone)]
pub struct Change {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// The indexes of an old and a new item that belong together.
pub type Pairing = (Option<usize>, Option<usize>);

pub struct Changes {
    /// The changes are in order.
    pub found: Vec<Change>,
    /// This is false if the search stopped before the end of the texts.
    pub is_complete: bool,
}

/// A part of a diff, as the number of lines that it takes from each text.
enum Stretch {
    Same(usize),
    Changed { old: usize, new: usize },
}

impl Change {
    pub fn line_count(&self) -> usize {
        self.old.len() + self.new.len()
    }
}

/// Two texts without the whole lines that both begin and end with.
pub struct Part<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub lines_before: usize,
}

/// How many bytes both texts begin with.
pub fn same_start(old: &str, new: &str) -> usize {
    old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count()
}

/// Keeps `context` equal lines on each side of what differs.
pub fn differing_part<'a>(old: &'a str, new: &'a str, context: usize) -> Part<'a> {
    let same = &old.as_bytes()[..same_start(old, new)];
    let line_start = |back: usize| memrchr_iter(b'\n', same).nth(back).map_or(0, |end| end + 1);
    let start = line_start(context);

    let from_end = |text: &'a str| text[line_start(0)..].bytes().rev();
    let same_end = from_end(old).zip(from_end(new)).take_while(|(old, new)| old == new).count();
    let kept = memchr_iter(b'\n', &old.as_bytes()[old.len() - same_end..]).nth(context);
    let dropped = kept.map_or(0, |end| same_end - end - 1);
    Part {
        old: &old[start..old.len() - dropped],
        new: &new[start..new.len() - dropped],
        lines_before: memchr_iter(b'\n', &same[..start]).count(),
    }
}

/// The search stops after `most` changed lines.
pub fn changes(old: &[&str], new: &[&str], most: usize) -> Changes {
    let same_start = count_same(old.iter(), new.iter());
    let same_end = count_same(old[same_start..].iter().rev(), new[same_start..].iter().rev());
    let old = &old[..old.len() - same_end];
    let new = &new[..new.len() - same_end];

    let mut found: Vec<Change> = Vec::new();
    let mut old_at = same_start;
    let mut new_at = same_start;
    let mut changed_lines = 0;
    while old_at < old.len() || new_at < new.len() {
        if changed_lines >= most {
            return Changes { found, is_complete: false };
        }
        for stretch in next_stretches(&old[old_at..], &new[new_at..]) {
            match stretch {
                Stretch::Same(lines) => {
                    old_at += lines;
                    new_at += lines;
                }
                Stretch::Changed { old, new } => {
                    add_change(
                        &mut found,
                        Change { old: old_at..old_at + old, new: new_at..new_at + new },
                    );
                    old_at += old;
                    new_at += new;
                    changed_lines += old + new;
                }
            }
        }
    }
    Changes { found, is_complete: true }
}

/// Every item of both lists, in order, beside its counterpart if it has one.
pub fn pair_up(old: &[&str], new: &[&str]) -> Vec<Pairing> {
    let end = Change { old: old.len()..old.len(), new: new.len()..new.len() };
    let mut pairs: Vec<Pairing> = Vec::new();
    let mut old_at = 0;
    let mut new_at = 0;
    for mut change in changes(old, new, usize::MAX).found.into_iter().chain([end]) {
        let same = (old_at..change.old.start).zip(new_at..change.new.start);
        pairs.extend(same.map(|(old, new)| (Some(old), Some(new))));
        old_at = change.old.end;
        new_at = change.new.end;
        while change.line_count() > 0 {
            pairs.push((change.old.next(), change.new.next()));
        }
    }
    pairs
}

/// Adds a change at the end, joined to the last if they touch.
fn add_change(changes: &mut Vec<Change>, change: Change) {
    match changes.last_mut() {
        _ if change.line_count() == 0 => {}
        Some(last) if last.old.end == change.old.start => {
            last.old.end = change.old.end;
            last.new.end = change.new.end;
        }
        _ => changes.push(change),
    }
}

fn count_same<'a>(
    old: impl Iterator<Item = &'a &'a str>,
    new: impl Iterator<Item = &'a &'a str>,
) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}

/// The first stretches of the diff of two texts.
fn next_stretches(old: &[&str], new: &[&str]) -> Vec<Stretch> {
    let same = count_same(old.iter(), new.iter());
    if same > 0 {
        return vec![Stretch::Same(same)];
    }
    if old.is_empty() || new.is_empty() {
        return vec![Stretch::Changed { old: old.len(), new: new.len() }];
    }
    let is_cut = old.len().max(new.len()) > WINDOW;
    let mut stretches = align(&old[..old.len().min(WINDOW)], &new[..new.len().min(WINDOW)]);
    // What differs at the end of a window may only be an effect of the cut.
    if is_cut
        && let Some(last_same) = stretches.iter().rposition(|it| matches!(it, Stretch::Same(_)))
    {
        stretches.truncate(last_same + 1);
    }
    stretches
}

/// The whole diff of a window. similar's time grows with the square of the changes, so it is not
/// shown the lines that one side alone has, which can only be changes.
fn align(old: &[&str], new: &[&str]) -> Vec<Stretch> {
    let (old_places, old_shared) = lines_also_in(old, new);
    let (new_places, new_shared) = lines_also_in(new, old);
    let mut stretches = Vec::new();
    let mut old_at = 0;
    let mut new_at = 0;
    let mut old_next = 0;
    let mut new_next = 0;
    for step in capture_diff_slices(Algorithm::Myers, &old_shared, &new_shared) {
        let in_old = &old_places[old_next..][..step.old_range().len()];
        let in_new = &new_places[new_next..][..step.new_range().len()];
        old_next += in_old.len();
        new_next += in_new.len();
        if step.tag() != DiffTag::Equal {
            continue;
        }
        for (old_place, new_place) in in_old.iter().zip(in_new) {
            stretches.push(Stretch::Changed { old: old_place - old_at, new: new_place - new_at });
            stretches.push(Stretch::Same(1));
            old_at = old_place + 1;
            new_at = new_place + 1;
        }
    }
    stretches.push(Stretch::Changed { old: old.len() - old_at, new: new.len() - new_at });
    stretches
}

/// The places of the `lines` that `other` has too, and those lines.
fn lines_also_in<'a>(lines: &[&'a str], other: &[&str]) -> (Vec<usize>, Vec<&'a str>) {
    let other: HashSet<&str> = other.iter().copied().collect();
    lines.iter().copied().enumerate().filter(|(_, line)| other.contains(line)).unzip()
}
