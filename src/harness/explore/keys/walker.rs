//! The generator of keys as a driver: it follows a known way, wanders from there, and tries to quit.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use fastrand::Rng;

use super::atlas::{Atlas, Experience, weighted};
use super::forbidden::Forbidden;
use super::moves::{Move, Situation};
use super::walk::{Walk, Witness};
use super::weights::Occasion;
use crate::harness::corpus::Session;
use crate::harness::screen::{Size, Window};
use crate::harness::support::{hash_of, lock};
use crate::harness::transcript::{Action, Driver, Echo, KeyStep, Manner, Stroke, Transcript};

/// How many steps a session gets, past its length, to quit.
const STEPS_TO_QUIT: usize = 2;
/// Each takes the program some time, so a session that has invented more than this is over.
const MOST_STROKES: usize = 300;
/// How many moves are drawn in search of one that can be made.
const MOST_DRAWS: usize = 20;
/// A session likes each move by one of these weights. With likes and dislikes, the effects of a few
/// pile up.
const LIKINGS: [f64; 6] = [0.1, 0.3, 1.0, 1.0, 1.0, 5.0];

pub struct Walker {
    atlas: Arc<Atlas>,
    forbidden: Arc<Forbidden>,
    witness: Witness,
    own: Experience,
    rng: Rng,
    taste: u64,
    usual_size: Size,
    has_clock: bool,
    plan: VecDeque<Arc<KeyStep>>,
    length: usize,
    step: KeyStep,
}

impl Walker {
    pub fn new(
        session: &Session,
        atlas: Arc<Atlas>,
        forbidden: Arc<Forbidden>,
        walk: Arc<Mutex<Walk>>,
        mut rng: Rng,
    ) -> Self {
        let (opening, aim) = atlas.opening(&mut rng);
        lock(&walk).aim = aim;
        let plan: VecDeque<Arc<KeyStep>> =
            opening.iter().take_while(|step| forbidden.allows(&step.strokes)).cloned().collect();
        let witness = Witness::new(session, walk);
        Self {
            length: plan.len() + rng.usize(8..50),
            plan,
            usual_size: witness.reader.size,
            has_clock: session.settings.clock.is_some(),
            witness,
            own: Experience::default(),
            taste: rng.u64(..),
            step: KeyStep::default(),
            rng,
            atlas,
            forbidden,
        }
    }

    fn invent(&mut self, walk: &Walk) -> Option<(Vec<Stroke>, Move)> {
        let done = walk.steps.len();
        let sight = walk.sights.last()?;
        if let [.., (_, Some(made))] = &walk.steps[..] {
            self.own.add(&walk.sights[done - 1], *made, Some(sight), false);
        }
        let round_trip = walk.last_round_trip();
        let occasion = Occasion {
            has_round_trip: round_trip.is_some(),
            atlas: &self.atlas,
            own: &self.own,
            sight,
            wishes: self.witness.window.wishes,
            is_resized: self.witness.reader.is_resized(),
            // A session that begins with a wait has no pause before it, which must be known ahead.
            can_wait: self.has_clock && done > 0,
        };
        let strokes: usize = walk
            .steps
            .iter()
            .filter(|(_, made)| made.is_some())
            .map(|(step, _)| step.strokes.len())
            .sum();
        let mut moves = match done.checked_sub(self.length) {
            None if strokes > MOST_STROKES => return None,
            None => occasion.moves(),
            Some(..STEPS_TO_QUIT) => occasion.ways_out(),
            Some(_) => return None,
        };
        for (made, weight) in &mut moves {
            *weight *= LIKINGS[hash_of((self.taste, &made)) as usize % LIKINGS.len()];
        }
        let situation = Situation {
            window: &self.witness.window,
            size: self.witness.reader.size,
            usual_size: self.usual_size,
            round_trip,
            written: &self.atlas.written,
        };
        (0..MOST_DRAWS).find_map(|_| {
            let made = weighted(moves.clone(), &mut self.rng)?;
            moves.retain(|(other, _)| *other != made);
            let strokes = made.strokes(&situation, &mut self.rng);
            (!strokes.is_empty() && self.forbidden.allows(&strokes)).then_some((strokes, made))
        })
    }
}

impl Driver for Walker {
    fn manner(&self) -> Manner {
        Manner::Steps
    }

    fn next_action(
        &mut self,
        so_far: &Transcript,
        window: Option<&Window>,
        _: Echo,
    ) -> Option<Action<'_>> {
        self.witness.look(so_far, window)?;
        let line = so_far.actions.typed().len() + 1;
        let wishes = self.witness.window.wishes;
        let is_heard = |stroke: &Stroke| match stroke {
            Stroke::Mouse(gesture) => gesture.kind.check_heard(&wishes).is_ok(),
            _ => true,
        };
        // A way has had steps left out, and may no longer lead where it did.
        if self.plan.front().is_some_and(|step| !is_heard(&step.strokes[0])) {
            self.plan.clear();
        }
        let mut invented_by = None;
        self.step = match self.plan.pop_front() {
            Some(planned) => KeyStep { line, ..KeyStep::clone(&planned) },
            None => {
                let walk = Arc::clone(&self.witness.walk);
                let (strokes, made) = self.invent(&lock(&walk))?;
                invented_by = Some(made);
                KeyStep::of(line, strokes)
            }
        };
        self.witness.note_step(&self.step, invented_by);
        Some(Action::Step(&self.step))
    }

    fn peek(&self, skipped: usize) -> Option<Action<'_>> {
        self.plan.get(skipped).map(|step| Action::Step(step))
    }
}
