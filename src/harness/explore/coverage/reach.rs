//! How far a search of keys has got, so that finding no fault can be weighed.

use std::collections::HashSet;

use crate::harness::explore::keys::Walk;
use crate::harness::screen::Key;

/// In fewer steps than these, a search has not even tried the usual keys on a few screens.
const ENOUGH_STEPS: usize = 1000;
/// So that a program which prints without end needs no more memory than any other.
const MOST_COUNTED: usize = 10_000;

#[derive(Default)]
pub struct Reach {
    pub steps: usize,
    /// Each is known by the first of the words that it has brought up.
    screens: HashSet<String>,
    offered_at_first: Vec<Key>,
    pressed: HashSet<Key>,
}

impl Reach {
    pub fn add(&mut self, walk: &Walk) {
        self.steps += walk.steps.len();
        let all_news = walk.sights.iter().filter_map(|sight| sight.news.as_ref());
        let room = MOST_COUNTED.saturating_sub(self.screens.len());
        self.screens.extend(all_news.map(|news| news.words[0].clone()).take(room));
        if let Some(first) = walk.sights.first().filter(|_| self.offered_at_first.is_empty()) {
            self.offered_at_first = first.offers.all().collect();
        }
        self.pressed
            .extend(walk.steps.iter().flat_map(|(step, _)| &step.strokes).flat_map(|it| it.keys()));
    }

    pub fn screens(&self) -> usize {
        self.screens.len()
    }

    pub fn is_too_short(&self) -> bool {
        self.steps < ENOUGH_STEPS
    }

    /// Lists the keys that the first screen offers, and no step has pressed.
    pub fn unpressed(&self) -> impl Iterator<Item = &Key> {
        self.offered_at_first.iter().filter(|key| !self.pressed.contains(key))
    }
}
