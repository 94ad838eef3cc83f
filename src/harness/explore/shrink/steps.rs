//! Shrinks a session of keys, and knows the simpler forms of one step.

use std::time::Duration;

use super::{Effort, Shrinkable, shrink};
use crate::harness::corpus::keys_file::{self, MAX_STROKES};
use crate::harness::screen::Size;
use crate::harness::transcript::{KeyStep, Stroke};

/// Most findings need only their last few steps. A failed try is cheap, and a hang is not.
const ENDS_TRIED_FIRST: [usize; 8] = [1, 2, 3, 4, 6, 10, 20, 40];
/// With more steps than this, neighbours are joined.
const MOST_READABLE: usize = 10;
const NUDGE: Duration = Duration::from_millis(4);

/// A step is kept as it is written.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Step(String);

/// Shrinks a session of keys. No key is put in that `lines` lack.
pub fn shrink_steps(lines: &[String], effort: Effort, mut holds: impl FnMut(&[String]) -> bool) {
    // Most findings do not depend on their timing.
    let untimed = Some(without_waits(lines)).filter(|untimed| untimed != lines && holds(untimed));
    let lines = untimed.as_deref().unwrap_or(lines);
    let shortest = shortest_end(lines, &mut holds).or_else(|| {
        // An input that was aimed at the very edge of its time misses that when anything else goes.
        let nudged = nudged(lines).find(|nudged| holds(nudged))?;
        Some(shortest_end(&nudged, &mut holds).unwrap_or(nudged))
    });
    let mut lines = shrunk(shortest.as_deref().unwrap_or(lines), effort, &mut holds);
    let added_up = with_waits_added_up(&lines);
    if added_up != lines && holds(&added_up) {
        lines = shrunk(&added_up, effort, &mut holds);
    }
    lines = joined_at_waits(&lines, &mut holds);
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

fn shortest_end(lines: &[String], mut holds: impl FnMut(&[String]) -> bool) -> Option<Vec<String>> {
    let lengths = ENDS_TRIED_FIRST.into_iter().filter(|length| *length < lines.len());
    lengths.map(|length| lines[lines.len() - length..].to_vec()).find(|end| holds(end))
}

/// Makes the last input of a long session come a little sooner, and then a little later.
fn nudged(lines: &[String]) -> impl Iterator<Item = Vec<String>> {
    let earlier = if lines.len() > MOST_READABLE { &lines[..lines.len() - 1] } else { &[] };
    let mut waits =
        earlier.iter().enumerate().filter_map(|(at, line)| Some((at, split_wait(line)?)));
    let last = waits.rfind(|(_, (_, time))| *time > NUDGE);
    last.into_iter().flat_map(|(at, (strokes, time))| {
        [time - NUDGE, time + NUDGE].map(|time| {
            let mut lines = lines.to_vec();
            lines[at] = KeyStep::of(0, [&strokes[..], &[Stroke::Wait(time)]].concat()).text;
            lines
        })
    })
}

fn shrunk(
    lines: &[String],
    effort: Effort,
    mut holds: impl FnMut(&[String]) -> bool,
) -> Vec<String> {
    let texts_of =
        |steps: &[Step]| -> Vec<String> { steps.iter().map(|step| step.0.clone()).collect() };
    let steps = lines.iter().cloned().map(Step).collect();
    texts_of(&shrink(steps, effort, |steps| holds(&texts_of(steps))))
}

/// Adds each step that only waits to the wait at the end of the one before.
fn with_waits_added_up(lines: &[String]) -> Vec<String> {
    let mut added_up: Vec<String> = Vec::new();
    for line in lines {
        match (added_up.last().and_then(|last| split_wait(last)), split_wait(line)) {
            (Some((mut strokes, first)), Some((rest, second))) if rest.is_empty() => {
                strokes.push(Stroke::Wait(first + second));
                added_up.pop();
                added_up.push(KeyStep::of(0, strokes).text);
            }
            _ => added_up.push(line.clone()),
        }
    }
    added_up
}

/// Takes the wait off each step that has more than that.
pub fn without_waits(lines: &[String]) -> Vec<String> {
    let untimed = |line: &String| match split_wait(line) {
        Some((rest, _)) if !rest.is_empty() => KeyStep::of(0, rest).text,
        _ => line.clone(),
    };
    lines.iter().map(untimed).collect()
}

/// Gives the other strokes of a step that ends in a wait for a time, and that time.
fn split_wait(line: &str) -> Option<(Vec<Stroke>, Duration)> {
    let mut strokes = inputs_of(line)?;
    let Stroke::Wait(time) = strokes.pop()? else { return None };
    Some((strokes, time))
}

/// Puts an input behind the wait that it is aimed by, as in `<Enter><wait 40ms><Esc>`.
fn joined_at_waits(lines: &[String], mut holds: impl FnMut(&[String]) -> bool) -> Vec<String> {
    let goes_on =
        |line: &String, next: &String| split_wait(line).is_some() && inputs_of(next).is_some();
    let joined: Vec<String> = lines.chunk_by(goes_on).map(<[String]>::concat).collect();
    if joined.len() < lines.len() && holds(&joined) { joined } else { lines.to_vec() }
}

/// Lists the times around `time` that have fewer digits, the roundest first.
fn rounder_than(time: Duration) -> Vec<Duration> {
    let millis = time.as_millis() as u64;
    let units =
        [1000, 500, 100, 50, 10].into_iter().take_while(|unit| !millis.is_multiple_of(*unit));
    let around = |unit: u64| [millis / unit * unit, millis.div_ceil(unit) * unit];
    units.flat_map(around).filter(|millis| *millis > 0).map(Duration::from_millis).collect()
}

/// Joins each run of steps that are equal but for repeats into one, and then each `size` steps into one.
fn joined(lines: &[String], size: usize) -> Vec<String> {
    let rewritten = |lines: &[String]| {
        let text = lines.concat();
        inputs_of(&text).map_or(text, |strokes| KeyStep::of(0, strokes).text)
    };
    let without_repeats = |line: &String| {
        let mut strokes = inputs_of(line)?;
        strokes.dedup();
        Some(strokes)
    };
    let are_alike = |line: &String, next: &String| {
        line == next || without_repeats(line).is_some_and(|it| Some(it) == without_repeats(next))
    };
    let runs: Vec<String> = lines.chunk_by(are_alike).map(rewritten).collect();
    runs.chunks(size).map(rewritten).collect()
}

/// Returns `None` if it has what no search invents, such as an include.
fn inputs_of(text: &str) -> Option<Vec<Stroke>> {
    let strokes = keys_file::strokes_of(text, MAX_STROKES).ok()?.into_iter();
    strokes
        .map(|stroke| {
            (stroke.acts() && !matches!(stroke, Stroke::Run(_) | Stroke::WaitFor(_)))
                .then(|| stroke.as_no_repeat())
        })
        .collect()
}

impl Shrinkable for Step {
    fn simpler(&self) -> Vec<Self> {
        let candidates = match split_wait(&self.0) {
            Some((rest, time)) => {
                let timed =
                    |rest: &[Stroke], time: Duration| [rest, &[Stroke::Wait(time)]].concat();
                let rounded = rounder_than(time).into_iter().map(|time| timed(&rest, time));
                let shorter = simpler_than(&rest).into_iter().map(|rest| timed(&rest, time));
                let untimed = Some(rest.clone()).filter(|rest| !rest.is_empty());
                let wait_alone = untimed.as_ref().map(|_| timed(&[], time));
                untimed.into_iter().chain(wait_alone).chain(shorter).chain(rounded).collect()
            }
            None => simpler_than(&inputs_of(&self.0).unwrap_or_default()),
        };
        candidates.into_iter().map(|strokes| Self(KeyStep::of(0, strokes).text)).collect()
    }
}

fn simpler_than(strokes: &[Stroke]) -> Vec<Vec<Stroke>> {
    let mut candidates: Vec<Vec<Stroke>> = match strokes {
        [Stroke::Burst(keys)] => {
            let one_by_one = keys.iter().copied().map(Stroke::Press).collect();
            let shorter =
                without_parts(keys).into_iter().map(|keys| vec![Stroke::Burst(keys.into())]);
            [one_by_one].into_iter().chain(shorter).collect()
        }
        [Stroke::Paste(text)] => {
            let letters: Vec<char> = text.chars().collect();
            let paste_of = |rest: Vec<char>| vec![Stroke::Paste(String::from_iter(rest).into())];
            without_parts(&letters).into_iter().map(paste_of).collect()
        }
        // So that it shows which side matters.
        [Stroke::Resize(size)] => {
            let Size { columns, rows } = Size::USUAL;
            let sizes = [Size { columns, ..*size }, Size { rows, ..*size }];
            sizes.into_iter().filter(|it| it != size).map(|it| vec![Stroke::Resize(it)]).collect()
        }
        _ => without_parts(strokes),
    };
    candidates.dedup();
    candidates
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

    proptest::proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(200))]

        #[test]
        fn a_wait_becomes_as_round_as_its_window_allows(start in 1..3000u64, length in 10..200u64, at in 0..10u64) {
            let lines = ["a<wait 100ms>".into(), format!("b<wait {}ms>", start + at), "c<wait 100ms>".into()];
            let wait_of = |lines: &[String]| {
                let strokes = inputs_of(&lines.concat())?;
                let [.., b, Stroke::Wait(time), c] = strokes.strip_suffix(&[Stroke::Wait(Duration::from_millis(100))]).unwrap_or(&strokes) else { return None };
                let millis = time.as_millis() as u64;
                (format!("{b}{c}") == "bc" && (start..start + length).contains(&millis)).then_some(millis)
            };
            let mut best = Vec::new();
            shrink_steps(&lines, Effort { is_slow: false, simplifies_actions: true }, |lines| {
                wait_of(lines).inspect(|_| best = lines.to_vec()).is_some()
            });
            let millis = wait_of(&best).unwrap();
            proptest::prop_assert!(best.len() == 1 && best[0].starts_with('b') && best[0].ends_with('c'), "{:?}", best);
            proptest::prop_assert_eq!(millis % 10, 0);
        }
    }

    #[test]
    fn an_input_at_the_edge_of_its_time_is_moved_into_it() {
        let mut lines = vec!["a<wait 100ms>".to_owned(); 30];
        lines.extend(["s<wait 447ms>".into(), "x".into()]);
        let (mut best, mut replays) = (Vec::new(), 0);
        shrink_steps(&lines, Effort { is_slow: false, simplifies_actions: true }, |tried| {
            replays += 1;
            let is_inside = |millis| tried.concat().ends_with(&format!("s<wait {millis}ms>x"));
            let holds = tried == lines || (424..447).any(is_inside);
            if holds {
                best = tried.to_vec();
            }
            holds
        });
        assert_eq!(best, ["s<wait 440ms>x"]);
        assert!(replays < lines.len(), "{replays}");
    }

    #[test]
    fn repeats_of_one_key_become_one_step() {
        assert_eq!(joined(&["x", "xxx", "y", "x"].map(String::from), 1), ["xxxx", "y", "x"]);
    }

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
        assert_eq!(best.concat(), "<include \"a\"><resize 80x2>é<Down*3>");
    }
}
