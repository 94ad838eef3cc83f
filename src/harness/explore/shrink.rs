//! Makes a session shorter and simpler for as long as a finding stays.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::harness::render::Rendering;
use crate::harness::support::interrupt;
use crate::harness::transcript::Broken;

/// Pairs of lines are tried only in a session this short, since there are so many.
const SHORT: usize = 16;
/// A line of twice this many bytes is only ever halved.
const LONG: usize = 100;

static DIGITS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[0-9]+").expect("the pattern is valid"));

/// Each session that runs into a limit takes seconds, so a search ends after this many.
pub const MOST_SLOW: usize = 5;

#[derive(Clone, Copy)]
pub struct Effort {
    /// A finding that runs into a limit is slow every time it holds, so it gets fewer attempts.
    pub is_slow: bool,
    /// If not, lines are only dropped.
    pub simplifies_lines: bool,
}

pub fn is_slow(run: &Rendering) -> bool {
    matches!(run.broken(), Some(Broken::TimedOut(_) | Broken::PrintsWithoutEnd))
}

/// The least lines found for which `holds` is true.
/// Its last true answer is for exactly those lines. An interruption keeps the best so far.
pub fn shrink(
    lines: Vec<String>,
    effort: Effort,
    holds: impl FnMut(&[String]) -> bool,
) -> Vec<String> {
    let budget = if effort.is_slow { 60 } else { 3000 };
    let mut shrinker = Shrinker { lines, budget, failed: HashSet::new(), holds };
    loop {
        let before = shrinker.lines.clone();
        shrinker.drop_runs();
        shrinker.drop_pairs();
        if effort.simplifies_lines {
            shrinker.simplify_lines();
        }
        if shrinker.lines == before {
            return before;
        }
    }
}

struct Shrinker<F> {
    lines: Vec<String>,
    budget: usize,
    failed: HashSet<Vec<String>>,
    holds: F,
}

impl<F: FnMut(&[String]) -> bool> Shrinker<F> {
    /// Tries the lines after `edit`, and keeps them if the finding stays.
    fn attempt(&mut self, edit: impl FnOnce(&mut Vec<String>)) -> bool {
        if self.budget == 0 || interrupt::is_raised() {
            return false;
        }
        let mut candidate = self.lines.clone();
        edit(&mut candidate);
        if self.failed.contains(&candidate) {
            return false;
        }
        self.budget -= 1;
        let holds = (self.holds)(&candidate);
        if holds {
            self.lines = candidate;
        } else if candidate.len() <= 10 * SHORT {
            self.failed.insert(candidate);
        }
        holds
    }

    /// Drops runs of lines, long ones first. Short ones are tried at every place, since a
    /// question with its follow-ups can only go as a whole.
    fn drop_runs(&mut self) {
        let mut size = self.lines.len();
        while size > 0 {
            let mut end = self.lines.len();
            while end >= size {
                let dropped = self.attempt(|lines| _ = lines.drain(end - size..end));
                let is_tried_everywhere = size <= 6 || self.lines.len() <= SHORT;
                end -= if dropped || !is_tried_everywhere { size } else { 1 };
            }
            let smaller = if size > 8 && self.lines.len() > SHORT { size / 2 } else { size - 1 };
            size = smaller.min(self.lines.len());
        }
    }

    fn drop_pairs(&mut self) {
        for second in (0..self.lines.len().min(SHORT)).rev() {
            for first in 0..second {
                if second < self.lines.len() && self.lines.len() <= SHORT {
                    self.attempt(|lines| {
                        lines.remove(second);
                        lines.remove(first);
                    });
                }
            }
        }
    }

    fn simplify_lines(&mut self) {
        for at in 0..self.lines.len().min(self.budget) {
            while self.simplify_line(at) {}
        }
    }

    /// Whether a simpler line could take the place of this one.
    fn simplify_line(&mut self, at: usize) -> bool {
        for line in simpler(&self.lines[at]) {
            if self.attempt(|lines| lines[at] = line) {
                return true;
            }
        }
        false
    }
}

/// Lines that are shorter than `line`, or as long and earlier in a fixed order.
fn simpler(line: &str) -> Vec<String> {
    // Nobody reads a very long line, so its exact length is not worth many runs.
    if let Some((middle, _)) = line.char_indices().nth(line.chars().count() / 2)
        && middle > LONG
    {
        return vec![line[..middle].to_owned(), line[middle..].to_owned()];
    }
    let mut candidates = vec![line.trim().to_owned(), line.to_ascii_lowercase()];
    for digits in DIGITS.find_iter(line).take(10) {
        let Ok(number) = digits.as_str().parse::<u64>() else { continue };
        let one_less = if number <= 20 { number.saturating_sub(1) } else { number };
        for smaller in [0, 1, number / 2, one_less].into_iter().filter(|it| *it <= number) {
            candidates.push(format!(
                "{}{smaller}{}",
                &line[..digits.start()],
                &line[digits.end()..]
            ));
        }
    }
    let words: Vec<&str> = line.split(' ').collect();
    // Two at once, since an operator can only go with its operand.
    for size in [2, 1].into_iter().filter(|size| (size + 1..20).contains(&words.len())) {
        let without = |at: usize| [&words[..at], &words[at + size..]].concat().join(" ");
        candidates.extend((0..=words.len() - size).map(without));
    }
    let letters: Vec<char> = line.chars().collect();
    let sizes = std::iter::successors(Some(letters.len().div_ceil(2)), |size| Some(size / 2));
    for size in sizes.take_while(|&size| size > 0 && letters.len() > 1).take(5) {
        let without = |at: usize| {
            letters[..at].iter().chain(letters.iter().skip(at + size)).collect::<String>()
        };
        candidates.extend((0..letters.len()).step_by(size).map(without));
    }
    candidates.retain(|candidate| candidate != line);
    candidates
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(100))]

        #[test]
        fn only_what_the_finding_needs_is_left(noise in prop::collection::vec(prop::collection::vec("[a-c0-4 ]{0,4}", 0..20), 3)) {
            let lines = [&noise[0][..], &["aXb".into()], &noise[1], &[" 9000".into()], &noise[2]].concat();
            let holds = |lines: &[String]| {
                let mut after_x = lines.iter().skip_while(|line| !line.contains('X'));
                after_x.any(|line| line.trim().parse().is_ok_and(|number: u32| number >= 9000))
            };
            prop_assert_eq!(shrink(lines, Effort { is_slow: false, simplifies_lines: true }, holds), ["X", "9000"]);
        }
    }
}
