//! What has been learned of a program's screens: the way to each, and what each move does there.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::Arc;

use fastrand::Rng;

use super::moves::Move;
use super::pace::Aftermaths;
use super::shape::Shape;
use super::walk::{Sight, Walk, untimed};
use crate::harness::screen::Key;
use crate::harness::transcript::{KeyStep, Stroke};

/// Bounds on what is kept, so that a long search needs no more memory than a short one.
const MOST_STATES: usize = 1500;
const MOST_TRIED: usize = 200_000;
const MOST_WRITTEN: usize = 60;
const MOST_OFFERED: usize = 120;
/// The length of a way counts its strokes, and a few more for each step.
const LONGEST_WAY: usize = 400;
const VISITS_OF_AN_AIM: usize = 5;
/// How much likelier a screen is aimed at when it is as empty or as full as it has ever been.
const AT_AN_EXTREME: f64 = 4.0;

#[derive(Clone, Default)]
pub struct Atlas {
    pub experience: Experience,
    /// The different steps of the corpus that have only keys and pastes.
    pub written: Vec<Vec<Stroke>>,
    /// These keys are offered on any screen, as a page of help offers the keys of others.
    pub offered: Vec<Key>,
    sessions: Vec<Vec<Arc<KeyStep>>>,
    states: Vec<State>,
    /// Where each is in `states`.
    places: HashMap<u64, usize>,
}

#[derive(Clone)]
struct State {
    shape: Shape,
    /// The shortest that is known.
    way: Vec<Arc<KeyStep>>,
    visits: usize,
}

#[derive(Clone, Default)]
pub struct Experience {
    /// Outcomes are kept by where a move was made.
    outcomes: HashMap<(Scope, Move), Outcomes>,
    /// For each screen: how often text was typed there, and how often it was taken as such.
    texts: HashMap<u64, [u32; 2]>,
    pub aftermaths: Aftermaths,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    /// The move was made on any screen that takes text, or on any other.
    Everywhere {
        is_field: bool,
    },
    Screen(u64),
    State(u64),
}

#[derive(Clone, Copy, Default)]
pub struct Outcomes {
    pub tries: u32,
    pub changes: u32,
    /// Fewer rows had text afterwards, or more.
    pub shrinks: u32,
    pub grows: u32,
    /// The run ended there, and of those, it did so by running into a limit.
    pub ends: u32,
    pub hangs: u32,
}

impl Scope {
    /// Each moment of work counts as a state, so that every key comes to be tried at each.
    pub fn all(Sight { shape, moment, .. }: &Sight, is_field: bool) -> [Self; 3] {
        let state = moment.unwrap_or(shape.state);
        [Self::Everywhere { is_field }, Self::Screen(shape.screen), Self::State(state)]
    }
}

impl Experience {
    pub fn of(&self, scope: Scope, made: Move) -> Outcomes {
        self.outcomes.get(&(scope, made)).copied().unwrap_or_default()
    }

    /// Taking text once does not settle this for good, as a dialog may be taken for the screen behind
    /// it.
    pub fn is_field(&self, screen: u64) -> bool {
        self.texts.get(&screen).is_some_and(|[typed, taken]| 3 * taken > *typed)
    }

    /// `after` is `None` if the run ended with this move.
    pub fn add(&mut self, before: &Sight, made: Move, after: Option<&Sight>, has_hung: bool) {
        if matches!(made, Move::Typing(0)) || matches!(made, Move::Key(key) if key.text().is_some())
        {
            let [typed, taken] = self.texts.entry(before.shape.screen).or_default();
            *typed += 1;
            *taken += u32::from(after.is_some_and(|after| after.took_text));
        }
        after.into_iter().for_each(|it| self.aftermaths.add(before.shape.screen, made, &it.stirs));
        let is_field = before.is_in_a_field
            || after.is_some_and(|it| it.took_text)
            || self.is_field(before.shape.screen);
        let filling = after.map(|after| after.shape.filled.cmp(&before.shape.filled));
        for scope in Scope::all(before, is_field) {
            if self.outcomes.len() < MOST_TRIED || self.outcomes.contains_key(&(scope, made)) {
                let outcomes = self.outcomes.entry((scope, made)).or_default();
                outcomes.tries += 1;
                outcomes.changes += u32::from(after.is_some_and(|after| after.has_answered));
                outcomes.shrinks += u32::from(filling == Some(Ordering::Less));
                outcomes.grows += u32::from(filling == Some(Ordering::Greater));
                outcomes.ends += u32::from(after.is_none());
                outcomes.hangs += u32::from(after.is_none() && has_hung);
            }
        }
    }
}

impl Atlas {
    /// Takes in a session of the corpus.
    pub fn learn_written(&mut self, walk: &Walk) {
        for (step, _) in &walk.steps {
            let is_plain =
                step.strokes.iter().all(|it| matches!(it, Stroke::Press(_) | Stroke::Paste(_)));
            let keys = step.strokes.iter().filter_map(Stroke::key);
            self.add_offered(
                keys.filter(|key| is_plain && (key.text().is_none() || step.strokes.len() == 1)),
            );
            if is_plain
                && step.strokes.len() > 1
                && self.written.len() < MOST_WRITTEN
                && !self.written.contains(&step.strokes)
            {
                self.written.push(step.strokes.clone());
            }
        }
        // The step that ends the program leads nowhere.
        let survived = walk.steps.iter().take(walk.sights.len().saturating_sub(1));
        self.sessions.push(survived.map(|(step, _)| Arc::new(step.clone())).collect());
        self.learn(walk, false);
    }

    /// `has_hung` tells whether its run ran into a limit.
    pub fn learn(&mut self, walk: &Walk, has_hung: bool) {
        // Even if the way did not lead there, so that it is not taken for ever.
        if let Some(&place) = walk.aim.and_then(|state| self.places.get(&state)) {
            self.states[place].visits += VISITS_OF_AN_AIM;
        }
        let mut way: Vec<Arc<KeyStep>> = Vec::new();
        for (index, sight) in walk.sights.iter().enumerate() {
            self.add_offered(sight.offers.iter().copied());
            self.visit(sight.shape, &way);
            let Some((step, invented_by)) = walk.steps.get(index) else { break };
            let after = walk.sights.get(index + 1);
            if let Some(made) = invented_by {
                self.experience.add(sight, *made, after, has_hung);
            }
            // An invented step that changes nothing is left out, to keep the ways short.
            if invented_by.is_none()
                || after.is_some_and(|after| after.has_changed)
                || resizes(step)
                || step.strokes.iter().any(Stroke::is_incident)
            {
                way.push(Arc::new(step.clone()));
            }
        }
    }

    /// The steps to begin a session with: to a state that has seldom been seen, or those of the corpus.
    /// The first comes with that state.
    pub fn opening(&self, rng: &mut Rng) -> (&[Arc<KeyStep>], Option<u64>) {
        match (rng.u8(..10), rng.choice(&self.sessions)) {
            (0, _) => return (&[], None),
            (1 | 2, Some(session)) => return (&session[..rng.usize(..=session.len())], None),
            _ => {}
        }
        let mut fillings: HashMap<u64, Vec<usize>> = HashMap::new();
        for State { shape, .. } in &self.states {
            fillings.entry(shape.screen).or_default().push(shape.filled);
        }
        fillings.values_mut().for_each(|all| all.sort_unstable());
        let weight = |State { shape, visits, way }: &State| {
            let all = &fillings[&shape.screen];
            let [least, most] = [all[0], all[all.len() - 1]];
            let is_extreme = least < most && [least, most].contains(&shape.filled);
            // Those of other sizes are many, and quickly reached from any other.
            let is_resized = way.iter().any(|step| resizes(step));
            let liking = if is_resized {
                0.2
            } else if is_extreme {
                AT_AN_EXTREME
            } else {
                1.0
            };
            liking / ((1 + visits) as f64 * (all.len() as f64).sqrt())
        };
        let aim = weighted(self.states.iter().map(|state| (state, weight(state))).collect(), rng);
        aim.map_or((&[], None), |state| (&state.way, Some(state.shape.state)))
    }

    fn visit(&mut self, shape: Shape, way: &[Arc<KeyStep>]) {
        if let Some(&place) = self.places.get(&shape.state) {
            let state = &mut self.states[place];
            state.visits += 1;
            if cost_of(way) < cost_of(&state.way) {
                state.way = way.to_vec();
            }
        } else if self.states.len() < MOST_STATES && cost_of(way) <= LONGEST_WAY {
            self.places.insert(shape.state, self.states.len());
            self.states.push(State { shape, way: way.to_vec(), visits: 1 });
        }
    }

    fn add_offered(&mut self, keys: impl Iterator<Item = Key>) {
        for key in keys {
            if self.offered.len() < MOST_OFFERED && !self.offered.contains(&key) {
                self.offered.push(key);
            }
        }
    }
}

fn cost_of(way: &[Arc<KeyStep>]) -> usize {
    way.iter().map(|step| 2 + untimed(&step.strokes).len()).sum()
}

fn resizes(step: &KeyStep) -> bool {
    step.strokes.iter().any(|stroke| matches!(stroke, Stroke::Resize(_)))
}

/// Draws one, each as likely as its weight says.
pub fn weighted<T>(all: Vec<(T, f64)>, rng: &mut Rng) -> Option<T> {
    let mut ticket = rng.f64() * all.iter().map(|(_, weight)| weight).sum::<f64>();
    let mut drawn = all.into_iter().skip_while(|(_, weight)| {
        ticket -= weight;
        ticket >= 0.0
    });
    drawn.next().map(|(item, _)| item)
}
