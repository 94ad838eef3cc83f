//! Shrinks a session of keys, and knows the simpler forms of one step.

use super::{Effort, Shrinkable, shrink};
use crate::harness::corpus::keys_file::{self, MAX_STROKES};
use crate::harness::screen::Size;
use crate::harness::transcript::{KeyStep, Stroke};

/// Most findings need only their last few steps. A failed try is cheap, and a hang is not.
const ENDS_TRIED_FIRST: [usize; 6] = [1, 2, 3, 4, 6, 10];
/// With more steps than this, neighbours are joined.
const MOST_READABLE: usize = 10;

/// A step is kept as it is written.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Step(String);

/// Shrinks a session of keys. No key is put in that `lines` lack.
pub fn shrink_steps(lines: &[String], effort: Effort, mut holds: impl FnMut(&[String]) -> bool) {
    let ends = ENDS_TRIED_FIRST.into_iter().filter(|length| *length < lines.len());
    let shortest = ends.map(|length| &lines[lines.len() - length..]).find(|end| holds(end));
    let steps = shortest.unwrap_or(lines).iter().cloned().map(Step).collect();
    let texts_of =
        |steps: &[Step]| -> Vec<String> { steps.iter().map(|step| step.0.clone()).collect() };
    let mut lines = texts_of(&shrink(steps, effort, |steps| holds(&texts_of(steps))));
    for size in [1, 2, 4, 8] {
        let joined = joined(&lines, size);
        if joined.len() < lines.len()
            && (size == 1 || lines.len() > MOST_READABLE)
            && holds(&joined)
        {
            lines = joined;
        }
    }
}

/// Joins each run of equal steps into one, and then each `size` steps into one.
fn joined(lines: &[String], size: usize) -> Vec<String> {
    let rewritten = |lines: &[String]| {
        let text = lines.concat();
        inputs_of(&text).map_or(text, |strokes| KeyStep::of(0, strokes).text)
    };
    let runs: Vec<String> = lines.chunk_by(String::eq).map(rewritten).collect();
    runs.chunks(size).map(rewritten).collect()
}

/// Returns `None` if it has more than inputs and changes of size, such as an include.
fn inputs_of(text: &str) -> Option<Vec<Stroke>> {
    let strokes = keys_file::strokes_of(text, MAX_STROKES).ok()?.into_iter();
    strokes
        .map(|stroke| {
            (stroke.is_input() || matches!(stroke, Stroke::Resize(_)))
                .then(|| stroke.as_no_repeat())
        })
        .collect()
}

impl Shrinkable for Step {
    fn simpler(&self) -> Vec<Self> {
        let strokes = inputs_of(&self.0).unwrap_or_default();
        let mut candidates: Vec<Vec<Stroke>> = match &strokes[..] {
            [Stroke::Paste(text)] => {
                let letters: Vec<char> = text.chars().collect();
                let paste_of =
                    |rest: Vec<char>| vec![Stroke::Paste(String::from_iter(rest).into())];
                without_parts(&letters).into_iter().map(paste_of).collect()
            }
            // So that it shows which side matters.
            [Stroke::Resize(size)] => {
                let Size { columns, rows } = Size::USUAL;
                let sizes = [Size { columns, ..*size }, Size { rows, ..*size }];
                sizes
                    .into_iter()
                    .filter(|it| it != size)
                    .map(|it| vec![Stroke::Resize(it)])
                    .collect()
            }
            _ => without_parts(&strokes),
        };
        candidates.dedup();
        candidates.into_iter().map(|strokes| Self(KeyStep::of(0, strokes).text)).collect()
    }
}

/// Each list lacks a half, or a quarter, and so on. Each item of a short list is left out in turn.
fn without_parts<T: Clone>(all: &[T]) -> Vec<Vec<T>> {
    let sizes = std::iter::successors(Some(all.len() / 2), |size| Some(size / 2));
    let without = |size: usize| {
        let rest = move |at: usize| [&all[..at], &all[all.len().min(at + size)..]].concat();
        (0..all.len()).step_by(size).map(rest)
    };
    sizes.take_while(|size| *size > 0).take(4).flat_map(without).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_lose_keys_and_equal_ones_are_joined() {
        let lines = [
            "x",
            "<include \"a\">",
            "<resize 9x2>",
            "ab<BS>é",
            "<Down>",
            "y",
            "<Down>",
            "<Down*6>",
            "<Enter>",
        ];
        let mut best = Vec::new();
        shrink_steps(
            &lines.map(String::from),
            Effort { is_slow: false, simplifies_actions: true },
            |lines| {
                let all = lines.concat();
                let downs = keys_file::strokes_of(&all, 99)
                    .unwrap()
                    .iter()
                    .filter(|it| it.to_string() == "Down")
                    .count();
                let holds =
                    ["include", "x2>", "é"].iter().all(|part| all.contains(part)) && downs >= 3;
                if holds {
                    best = lines.to_vec();
                }
                holds
            },
        );
        assert_eq!(
            best.concat().replace("<Down><Down*2>", "<Down*3>"),
            "<include \"a\"><resize 80x2>é<Down*3>"
        );
    }
}
