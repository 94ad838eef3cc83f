//! What has been learned of a program's screens, and the way to each.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use fastrand::Rng;

use super::aftermath::{Place, length_of_work, worth_of_work};
use super::experience::{Experience, is_field};
use super::moves::Move;
use super::shape::Shape;
use super::stance::Stance;
use super::walk::{Sight, Walk, untimed};
use crate::harness::screen::Key;
use crate::harness::transcript::{KeyStep, Stirs, Stroke};

/// Bounds on what is kept, so that a long search needs no more memory than a short one.
const MOST_STATES: usize = 1500;
const MOST_WRITTEN: usize = 60;
const MOST_OFFERED: usize = 120;
/// The length of a way counts its strokes, and a few more for each step.
const LONGEST_WAY: usize = 400;
/// A way of this length is taken half as often as one of none.
const USUAL_WAY: f64 = 20.0;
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
    /// The program stirs so before its first key, if it has work to do then.
    pub loading: Option<Stirs>,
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
    /// The work that has been set going from here is worth so much, if there is any.
    work: f64,
    /// Whether a selection has been pushed down from here.
    has_list: bool,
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
        let start = walk.sights.first().map(|first| &*first.stirs);
        if let Some(start) = start.filter(|it| !length_of_work(it).is_zero()) {
            self.loading.get_or_insert_with(|| start.clone());
        }
        let steps: Vec<Arc<KeyStep>> =
            walk.steps.iter().map(|(step, _)| Arc::new(step.clone())).collect();
        for (index, sight) in walk.sights.iter().enumerate() {
            self.add_offered(sight.offers.all());
            // Only a session of the corpus is longer, and it has no shortcut.
            if index <= LONGEST_WAY {
                let way = walk.shortcut(index).into_iter().map(|at| Arc::clone(&steps[at]));
                self.visit(sight.shape, way.collect());
            }
            if let Some((_, Some(made))) = walk.steps.get(index) {
                self.experience.add(sight, *made, walk.sights.get(index + 1), has_hung);
            }
        }
        // Only now is it known how much the program prints anyway.
        for (pair, (_, made)) in walk.sights.windows(2).zip(&walk.steps) {
            let (before, after) = (&pair[0], &pair[1]);
            let work = made.map_or(0.0, |made| self.worth_of_work(before, made, after));
            if let Some(&place) = self.places.get(&before.shape.state) {
                let state = &mut self.states[place];
                state.work = state.work.max(work);
                state.has_list |= before.stance == Stance::Free
                    && after.stance != Stance::Free
                    && after.has_answered;
            }
        }
    }

    /// Gives zero unless the move has set work going this time, and is known to do so.
    fn worth_of_work(&self, before: &Sight, made: Move, after: &Sight) -> f64 {
        let place =
            Place { mode: before.shape.mode, is_field: is_field(&[&self.experience], before) };
        let aftermaths = &self.experience.aftermaths;
        let has_started = made.may_start_work()
            && before.moment.is_none()
            && !length_of_work(&after.stirs).is_zero();
        let known = aftermaths.of(place, made).filter(|_| has_started);
        known.map_or(0.0, |known| aftermaths.trust_in(place, made) * worth_of_work(&known.stirs))
    }

    pub fn knows_work(&self) -> bool {
        self.states.iter().any(|state| state.work > 0.0)
    }

    pub fn way_to_work(&self, rng: &mut Rng) -> &[Arc<KeyStep>] {
        self.way_to_a_mode(|state| state.work, rng)
    }

    pub fn way_to_a_list(&self, rng: &mut Rng) -> &[Arc<KeyStep>] {
        self.way_to_a_mode(|state| if state.has_list { 1.0 } else { 0.0 }, rng)
    }

    /// Draws a mode by the `worth` of its states, and gives the shortest way to one that has any.
    fn way_to_a_mode(&self, worth: impl Fn(&State) -> f64, rng: &mut Rng) -> &[Arc<KeyStep>] {
        let mut by_mode: BTreeMap<u64, Vec<&State>> = BTreeMap::new();
        for state in self.states.iter().filter(|state| worth(state) > 0.0) {
            by_mode.entry(state.shape.mode).or_default().push(state);
        }
        let ways = by_mode.values().filter_map(|states| {
            let way = &states.iter().min_by_key(|state| cost_of(&state.way))?.way;
            let most = states.iter().map(|state| worth(state)).fold(0.0, f64::max);
            Some((&way[..], cheapness_of(way).powi(2) * most))
        });
        weighted(ways.collect(), rng).unwrap_or_default()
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
        let weight = |State { shape, visits, way, .. }: &State| {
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
            liking * cheapness_of(way) / ((1 + visits) as f64 * (all.len() as f64).sqrt())
        };
        let aim = weighted(self.states.iter().map(|state| (state, weight(state))).collect(), rng);
        aim.map_or((&[], None), |state| (&state.way, Some(state.shape.state)))
    }

    fn visit(&mut self, shape: Shape, way: Vec<Arc<KeyStep>>) {
        if let Some(&place) = self.places.get(&shape.state) {
            let state = &mut self.states[place];
            state.visits += 1;
            if cost_of(&way) < cost_of(&state.way) {
                state.way = way;
            }
        } else if self.states.len() < MOST_STATES && cost_of(&way) <= LONGEST_WAY {
            self.places.insert(shape.state, self.states.len());
            self.states.push(State { shape, way, visits: 1, work: 0.0, has_list: false });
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

/// Replaying a way finds nothing new, so a long one is taken less often.
fn cheapness_of(way: &[Arc<KeyStep>]) -> f64 {
    1.0 / (1.0 + cost_of(way) as f64 / USUAL_WAY)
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
