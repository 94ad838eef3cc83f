//! The generator of keys as a driver: it follows a known way, wanders from there, and tries to quit.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;

use super::atlas::{Atlas, Experience, weighted};
use super::forbidden::Forbidden;
use super::moves::{Move, Situation};
use super::pace::{Pace, Tail};
use super::walk::{Walk, Witness};
use super::weights::Occasion;
use crate::harness::corpus::Session;
use crate::harness::screen::{Size, Window};
use crate::harness::support::{hash_of, interrupt, lock};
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

/// A walk that has taken so many steps ends shortly before the search does, so that it is not lost.
const WORTH_KEEPING: usize = 8;
const TIME_TO_END: Duration = Duration::from_millis(400);
/// Little more can be reached once a service has died.
const STEPS_AFTER_A_DEATH: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Inputs also come in the middle of work, and things befall the program.
    Faults,
    /// Two programs may well differ in such moments, so each input waits for the last to be over.
    Differences,
}

pub struct Walker {
    atlas: Arc<Atlas>,
    forbidden: Arc<Forbidden>,
    witness: Witness,
    own: Experience,
    rng: Rng,
    taste: u64,
    likes_to_drill: bool,
    usual_size: Size,
    has_clock: bool,
    purpose: Purpose,
    /// Without one, each step ends with the pause.
    pace: Option<Pace>,
    services: Vec<Arc<str>>,
    plan: VecDeque<Arc<KeyStep>>,
    length: usize,
    /// No service dies before this step.
    first_death: usize,
    step: KeyStep,
}

impl Walker {
    pub fn new(
        session: &Session,
        atlas: Arc<Atlas>,
        forbidden: Arc<Forbidden>,
        purpose: Purpose,
        walk: Arc<Mutex<Walk>>,
        mut rng: Rng,
    ) -> Self {
        let likes_to_drill = rng.u8(..4) == 0 && purpose == Purpose::Faults;
        // A list is mostly at its fullest at the start.
        let is_fresh = likes_to_drill && rng.u8(..3) > 0;
        let (opening, aim) = if is_fresh { (&[][..], None) } else { atlas.opening(&mut rng) };
        lock(&walk).aim = aim;
        let plan: VecDeque<Arc<KeyStep>> =
            opening.iter().take_while(|step| forbidden.allows(&step.strokes)).cloned().collect();
        let witness = Witness::new(session, walk);
        let settings = &session.settings;
        let may_hurry = purpose == Purpose::Faults
            && settings.clock.is_some()
            && forbidden.allows(&[Stroke::Wait(Duration::ZERO)]);
        // Hurried steps are cheap beside a start.
        let length = plan.len() + rng.usize(8..if may_hurry { 140 } else { 50 });
        Self {
            length,
            first_death: rng.usize(..=length),
            purpose,
            likes_to_drill,
            pace: may_hurry.then(|| Pace::new(settings.pause)),
            services: settings.services.started().map(|it| Arc::clone(&it.name)).collect(),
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

    fn invent(&mut self, walk: &mut Walk) -> Option<(Vec<Stroke>, Move)> {
        let done = walk.steps.len();
        walk.sights.last_mut()?.moment = self.pace.as_ref().and_then(Pace::moment);
        let sight = walk.sights.last()?;
        if let [.., (_, Some(made))] = &walk.steps[..] {
            self.own.add(&walk.sights[done - 1], *made, Some(sight), false);
        }
        if done >= WORTH_KEEPING && interrupt::is_near(TIME_TO_END) {
            return None;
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
            likes_to_drill: self.likes_to_drill,
            has_lost_rows: sight.shape.filled < walk.sights[0].shape.filled,
            is_stuck: walk.is_stuck(),
            has_lost_a_service: self.services.iter().any(|name| walk.has_signalled(name)),
            has_events: self.purpose == Purpose::Faults,
            services: (0..self.services.len())
                .filter(|&it| done >= self.first_death && !walk.has_signalled(&self.services[it]))
                .collect(),
            starter: self.pace.as_ref().and_then(|pace| pace.starter),
        };
        let invented = walk.steps.iter().filter(|(_, made)| made.is_some());
        let strokes: usize =
            invented.flat_map(|(step, _)| &step.strokes).filter(|it| !it.is_wait()).count();
        if strokes > MOST_STROKES {
            self.length = self.length.min(done);
        }
        let mut offers =
            occasion.untried_offers().into_iter().filter(|_| occasion.starter.is_none());
        let first_offer = offers.find(|key| self.forbidden.allows(&[Stroke::Press(*key)]));
        let mut moves = match done.checked_sub(self.length) {
            None => first_offer.map_or_else(|| occasion.moves(), |key| vec![(Move::Key(key), 1.0)]),
            // Most walks are to end in the middle of work.
            Some(0) if !self.taste.is_multiple_of(4) && occasion.starter.is_none() => {
                occasion.starters()
            }
            Some(..=STEPS_TO_QUIT) => occasion.ways_out(),
            Some(_) => return None,
        };
        if moves.is_empty() {
            moves = occasion.ways_out();
        }
        for (made, weight) in &mut moves {
            *weight *= LIKINGS[hash_of((self.taste, &made)) as usize % LIKINGS.len()];
        }
        let situation = Situation {
            window: &self.witness.window,
            size: self.witness.reader.size,
            usual_size: self.usual_size,
            round_trip,
            written: &self.atlas.written,
            services: &self.services,
            may_burst: occasion.has_events && self.forbidden.allows(&[Stroke::Burst([].into())]),
        };
        let (mut strokes, made) = (0..MOST_DRAWS).find_map(|_| {
            let made = weighted(moves.clone(), &mut self.rng)?;
            moves.retain(|(other, _)| *other != made);
            let strokes = made.strokes(&situation, &mut self.rng);
            (!strokes.is_empty() && self.forbidden.allows(&strokes)).then_some((strokes, made))
        })?;
        let tail =
            self.pace.as_mut().map(|it| it.tail_of(&occasion.outlook_of(made), &mut self.rng));
        if let Some(Tail::Wait(time)) = tail.filter(|_| ![Move::Wait, Move::HangUp].contains(&made))
        {
            strokes.push(Stroke::Wait(time));
        }
        if let Move::Kill(_) = made {
            self.length = self.length.min(done + STEPS_AFTER_A_DEATH);
        }
        Some((strokes, made))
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
                let (strokes, made) = self.invent(&mut lock(&walk))?;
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
