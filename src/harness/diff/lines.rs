//! Finds the changed lines of two texts in time that grows no faster than they do.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// similar is quadratic at worst, so it sees this many lines at a time. Unlike a deadline, a
/// window gives the same diff on every machine.
const WINDOW: usize = 1000;

/// Lines of the old text, and the lines of the new that stand in their place.
pub struct Change {
    pub old: Range<usize>,
    pub new: Range<usize>,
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
    let ops = capture_diff_slices(
        Algorithm::Myers,
        &old[..old.len().min(WINDOW)],
        &new[..new.len().min(WINDOW)],
    );
    let mut steps: Vec<(bool, usize, usize)> = ops
        .iter()
        .map(|op| (op.tag() == DiffTag::Equal, op.old_range().len(), op.new_range().len()))
        .collect();
    // What differs at the end of a window may only be an effect of the cut.
    if is_cut && let Some(last_same) = steps.iter().rposition(|step| step.0) {
        steps.truncate(last_same + 1);
    }
    steps
}
