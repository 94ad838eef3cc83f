//! Makes a session shorter and simpler for as long as a finding stays.

mod lines;
mod steps;

use std::collections::HashSet;
use std::hash::Hash;

use crate::harness::support::interrupt;
pub use steps::{shrink_steps, without_waits};

/// Pairs of actions are tried only in a session this short, since there are so many.
const SHORT: usize = 16;

/// A line, or any other action that a session can be a list of.
pub trait Shrinkable: Clone + Eq + Hash {
    /// What could take its place, best first. Taking one again and again must come to an end.
    fn simpler(&self) -> Vec<Self>;
}

#[derive(Clone, Copy)]
pub struct Effort {
    /// A finding that runs into a limit is slow every time it holds, so it gets fewer attempts.
    pub is_slow: bool,
    /// If not, actions are only dropped.
    pub simplifies_actions: bool,
}

impl Effort {
    /// A smaller number that still hangs within a short timeout may be only slow, so none is tried.
    pub fn for_a_run_that(is_slow: bool, was_invented: bool) -> Self {
        Self { is_slow, simplifies_actions: was_invented && !is_slow }
    }
}

/// The least actions found for which `holds` is true.
/// Its last true answer is for exactly those actions. An interruption keeps the best so far.
pub fn shrink<T: Shrinkable>(
    actions: Vec<T>,
    effort: Effort,
    holds: impl FnMut(&[T]) -> bool,
) -> Vec<T> {
    let budget = if effort.is_slow { 60 } else { 3000 };
    let mut shrinker = Shrinker { actions, budget, failed: HashSet::new(), holds };
    loop {
        let before = shrinker.actions.clone();
        shrinker.drop_runs();
        shrinker.drop_pairs();
        if effort.simplifies_actions {
            shrinker.simplify_actions();
        }
        if shrinker.actions == before {
            return before;
        }
    }
}

struct Shrinker<T, F> {
    actions: Vec<T>,
    budget: usize,
    failed: HashSet<Vec<T>>,
    holds: F,
}

impl<T: Shrinkable, F: FnMut(&[T]) -> bool> Shrinker<T, F> {
    /// Tries the actions after `edit`, and keeps them if the finding stays.
    fn attempt(&mut self, edit: impl FnOnce(&mut Vec<T>)) -> bool {
        if self.budget == 0 || interrupt::is_raised() {
            return false;
        }
        let mut candidate = self.actions.clone();
        edit(&mut candidate);
        if self.failed.contains(&candidate) {
            return false;
        }
        self.budget -= 1;
        let holds = (self.holds)(&candidate);
        if holds {
            self.actions = candidate;
        } else if candidate.len() <= 10 * SHORT {
            self.failed.insert(candidate);
        }
        holds
    }

    /// Drops runs of actions, long ones first. Short ones are tried at every place, since a
    /// question with its follow-ups can only go as a whole.
    fn drop_runs(&mut self) {
        let mut size = self.actions.len();
        while size > 0 {
            let mut end = self.actions.len();
            while end >= size {
                let dropped = self.attempt(|actions| _ = actions.drain(end - size..end));
                let is_tried_everywhere = size <= 6 || self.actions.len() <= SHORT;
                end -= if dropped || !is_tried_everywhere { size } else { 1 };
            }
            let smaller = if size > 8 && self.actions.len() > SHORT { size / 2 } else { size - 1 };
            size = smaller.min(self.actions.len());
        }
    }

    fn drop_pairs(&mut self) {
        for second in (0..self.actions.len().min(SHORT)).rev() {
            for first in 0..second {
                if second < self.actions.len() && self.actions.len() <= SHORT {
                    self.attempt(|actions| {
                        actions.remove(second);
                        actions.remove(first);
                    });
                }
            }
        }
    }

    fn simplify_actions(&mut self) {
        for at in 0..self.actions.len().min(self.budget) {
            while self.simplify_action(at) {}
        }
    }

    /// Whether a simpler action could take the place of this one.
    fn simplify_action(&mut self, at: usize) -> bool {
        for action in self.actions[at].simpler() {
            if self.attempt(|actions| actions[at] = action) {
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    impl Shrinkable for u8 {
        fn simpler(&self) -> Vec<Self> {
            self.checked_sub(1).into_iter().collect()
        }
    }

    #[test]
    fn any_kind_of_action_is_shrunk() {
        let effort = Effort { is_slow: false, simplifies_actions: true };
        let rises_by_five = |all: &[u8]| all.windows(2).any(|pair| pair[1] >= pair[0] + 5);
        assert_eq!(shrink(vec![9, 8, 3, 40, 2], effort, rises_by_five), [0, 5]);
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(100))]

        #[test]
        fn only_what_the_finding_needs_is_left(noise in prop::collection::vec(prop::collection::vec("[a-c0-4 ]{0,4}", 0..20), 3)) {
            let lines = [&noise[0][..], &["aXb".into()], &noise[1], &[" 9000".into()], &noise[2]].concat();
            let holds = |lines: &[String]| {
                let mut after_x = lines.iter().skip_while(|line| !line.contains('X'));
                after_x.any(|line| line.trim().parse().is_ok_and(|number: u32| number >= 9000))
            };
            prop_assert_eq!(shrink(lines, Effort { is_slow: false, simplifies_actions: true }, holds), ["X", "9000"]);
        }
    }
}
