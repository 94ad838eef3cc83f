//! Finds the changed lines of two texts in time that grows no faster than they do.

use std::collections::HashSet;
use std::ops::Range;

use memchr::{memchr_iter, memrchr_iter};
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// similar is quadratic at worst, so it sees this many lines at a time. Unlike a deadline, a
/// window gives the same diff on every machine.
const WINDOW: usize = 1000;

/// Lines of the old text, and the lines of the new that stand in their place.
pub struct Change {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Two texts without the whole lines that both begin and end with.
pub struct Part<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub lines_before: usize,
}

/// Keeps `context` equal lines on each side of what differs.
pub fn differing_part<'a>(old: &'a str, new: &'a str, context: usize) -> Part<'a> {
    let same_start = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    let same = &old.as_bytes()[..same_start];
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

/// The changes in order, and whether they are all: the search stops after `most` changed lines.
pub fn changes(old: &[&str], new: &[&str], most: usize) -> (Vec<Change>, bool) {
    let same_start = count_same(old.iter(), new.iter());
    let same_end = count_same(old[same_start..].iter().rev(), new[same_start..].iter().rev());
    let (old, new) = (&old[..old.len() - same_end], &new[..new.len() - same_end]);

    let mut changes: Vec<Change> = Vec::new();
    let (mut old_at, mut new_at, mut changed) = (same_start, same_start, 0);
    while old_at < old.len() || new_at < new.len() {
        if changed >= most {
            return (changes, false);
        }
        for (is_same, old_len, new_len) in next_steps(&old[old_at..], &new[new_at..]) {
            let change = Change { old: old_at..old_at + old_len, new: new_at..new_at + new_len };
            (old_at, new_at) = (change.old.end, change.new.end);
            if is_same {
                continue;
            }
            changed += old_len + new_len;
            match changes.last_mut().filter(|last| last.old.end == change.old.start) {
                Some(last) => (last.old.end, last.new.end) = (old_at, new_at),
                None => changes.push(change),
            }
        }
    }
    (changes, true)
}

fn count_same<'a>(
    old: impl Iterator<Item = &'a &'a str>,
    new: impl Iterator<Item = &'a &'a str>,
) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}

/// The first stretches of a diff: whether the lines are the same, and how many on each side.
fn next_steps(old: &[&str], new: &[&str]) -> Vec<(bool, usize, usize)> {
    let same = count_same(old.iter(), new.iter());
    if same > 0 {
        return vec![(true, same, same)];
    }
    if old.is_empty() || new.is_empty() {
        return vec![(false, old.len(), new.len())];
    }
    let is_cut = old.len().max(new.len()) > WINDOW;
    let mut steps = align(&old[..old.len().min(WINDOW)], &new[..new.len().min(WINDOW)]);
    // What differs at the end of a window may only be an effect of the cut.
    if is_cut && let Some(last_same) = steps.iter().rposition(|step| step.0) {
        steps.truncate(last_same + 1);
    }
    steps
}

/// The whole diff of a window. similar's time grows with the square of the changes, so it is not
/// shown the lines that one side alone has, which can only be changes.
fn align(old: &[&str], new: &[&str]) -> Vec<(bool, usize, usize)> {
    fn shared<'a>(lines: &[&'a str], other: &[&str]) -> (Vec<usize>, Vec<&'a str>) {
        let other: HashSet<&str> = other.iter().copied().collect();
        lines.iter().copied().enumerate().filter(|(_, line)| other.contains(line)).unzip()
    }
    let ((old_places, old_shared), (new_places, new_shared)) = (shared(old, new), shared(new, old));
    let (mut steps, mut old_at, mut new_at) = (Vec::new(), 0, 0);
    let (mut old_places, mut new_places) = (old_places.into_iter(), new_places.into_iter());
    for op in capture_diff_slices(Algorithm::Myers, &old_shared, &new_shared) {
        let (in_old, in_new) = (
            old_places.by_ref().take(op.old_range().len()),
            new_places.by_ref().take(op.new_range().len()),
        );
        if op.tag() != DiffTag::Equal {
            in_old.chain(in_new).for_each(drop);
            continue;
        }
        for (old_place, new_place) in in_old.zip(in_new) {
            steps.extend([(false, old_place - old_at, new_place - new_at), (true, 1, 1)]);
            (old_at, new_at) = (old_place + 1, new_place + 1);
        }
    }
    steps.push((false, old.len() - old_at, new.len() - new_at));
    steps.retain(|(_, old_len, new_len)| old_len + new_len > 0);
    steps
}
