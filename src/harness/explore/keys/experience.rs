//! What each move has done so far, by where it was made.

use std::collections::HashMap;

use super::aftermath::{Aftermaths, Place};
use super::moves::Move;
use super::shape::Shape;
use super::stance::Stance;
use super::walk::Sight;
use crate::harness::screen::Key;

/// So that a long search needs no more memory than a short one.
const MOST_TRIED: usize = 200_000;

#[derive(Clone, Default)]
pub struct Experience {
    /// Outcomes are kept by where a move was made.
    outcomes: HashMap<(Scope, Move), Outcomes>,
    /// For each screen and each entrance: how often text was typed there, and how often it was taken as such.
    texts: HashMap<u64, [u32; 2]>,
    /// This is the mode that a key has last led to from another.
    leads: HashMap<(u64, Key), u64>,
    pub aftermaths: Aftermaths,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    /// The move was made on any screen that takes text, or on any other.
    Everywhere {
        is_field: bool,
    },
    Place(Place),
    State(u64),
    Stance(Stance),
}

#[derive(Clone, Copy, Default)]
pub struct Outcomes {
    pub tries: u32,
    pub changes: u32,
    /// More rows had text afterwards, or a field was left.
    pub recovers: u32,
    /// A selection was cornered afterwards.
    pub corners: u32,
    /// The run ended there, and of those, it did so by running into a limit.
    pub ends: u32,
    pub hangs: u32,
}

impl Outcomes {
    /// Now and then a move gets the credit for what an earlier one has set going.
    pub fn mostly_changes(self) -> bool {
        self.changes * 6 > self.tries
    }
}

impl std::ops::Add for Outcomes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            tries: self.tries + other.tries,
            changes: self.changes + other.changes,
            recovers: self.recovers + other.recovers,
            corners: self.corners + other.corners,
            ends: self.ends + other.ends,
            hangs: self.hangs + other.hangs,
        }
    }
}

impl Scope {
    /// Each moment of work counts as a state, so that every key comes to be tried at each.
    pub fn all(Sight { shape, moment, stance, .. }: &Sight, is_field: bool) -> [Self; 4] {
        let state = Self::State(moment.unwrap_or(shape.state));
        [
            state,
            Self::Everywhere { is_field },
            Self::Place(Place { mode: shape.mode, is_field }),
            Self::Stance(*stance),
        ]
    }
}

impl Experience {
    pub fn is_blank(&self) -> bool {
        self.outcomes.is_empty()
    }

    pub fn of(&self, scope: Scope, made: Move) -> Outcomes {
        self.outcomes.get(&(scope, made)).copied().unwrap_or_default()
    }

    pub fn leads(&self, from: u64, key: Key, to: u64) -> bool {
        self.leads.get(&(from, key)) == Some(&to)
    }

    /// `after` is `None` if the run ended with this move.
    pub fn add(&mut self, before: &Sight, made: Move, after: Option<&Sight>, has_hung: bool) {
        // In the middle of work, the screen does not tell what one move has done.
        let is_telling = before.moment.is_none();
        let was_field = is_field(&[self], before) || after.is_some_and(|it| it.took_text);
        if let Some(after) = after.filter(|_| is_telling) {
            let Shape { mode, screen, .. } = before.shape;
            self.aftermaths.add(Place { mode, is_field: was_field }, made, &after.stirs);
            if let Move::Key(key) = made
                && after.shape.mode != mode
                && self.leads.len() < MOST_TRIED
            {
                self.leads.insert((mode, key), after.shape.mode);
            }
            let sites = [Some(before.entrance), Some(screen).filter(|_| !before.is_in_a_field)];
            for site in sites.into_iter().flatten().filter(|_| made.tells_a_field()) {
                let [typed, taken] = self.texts.entry(site).or_default();
                *typed += 1;
                *taken += u32::from(after.took_text);
            }
        }
        let count = |holds: &dyn Fn(&Sight) -> bool| u32::from(after.is_some_and(holds));
        let outcomes = Outcomes {
            tries: 1,
            changes: count(&|after| after.has_answered),
            recovers: count(&|after| {
                let has_left_field =
                    before.entrance != after.entrance && was_field && !is_field(&[self], after);
                has_left_field || after.shape.filled > before.shape.filled
            }),
            corners: count(&|after| after.stance.is_cornered() && !is_field(&[self], after)),
            ends: u32::from(after.is_none()),
            hangs: u32::from(after.is_none() && has_hung),
        };
        let all @ [state, ..] = Scope::all(before, was_field);
        for scope in
            if is_telling || after.is_none() { &all[..] } else { std::slice::from_ref(&state) }
        {
            if self.outcomes.len() < MOST_TRIED || self.outcomes.contains_key(&(*scope, made)) {
                let known = self.outcomes.entry((*scope, made)).or_default();
                *known = *known + outcomes;
            }
        }
    }
}

/// Tells how much of the text that was typed on a screen, or behind an entrance, was taken as such.
fn share_taken(all: &[&Experience], site: u64) -> Option<f64> {
    let counts = all.iter().filter_map(|it| it.texts.get(&site).copied());
    let [typed, taken] = counts.reduce(|one, other| [one[0] + other[0], one[1] + other[1]])?;
    Some(f64::from(taken) / f64::from(typed))
}

/// Not every letter shows in a field, as when it is full.
pub fn takes_text(all: &[&Experience], entrance: u64) -> Option<bool> {
    share_taken(all, entrance).map(|share| share > 0.4)
}

/// A screen tells less than an entrance, since it may look the same with a field and without.
pub fn is_field(all: &[&Experience], sight: &Sight) -> bool {
    let by_screen = || share_taken(all, sight.shape.screen).is_some_and(|share| share > 0.7);
    sight.is_in_a_field || takes_text(all, sight.entrance).unwrap_or_else(by_screen)
}
