//! The generator of keys as a driver: it follows a known way, wanders from there, and tries to quit.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;

use super::atlas::{Atlas, weighted};
use super::course::{Course, Leg, Temper};
use super::experience::{Experience, is_field};
use super::forbidden::Forbidden;
use super::moves::{Move, Situation};
use super::occasion::Occasion;
use super::pace::{Pace, Tail};
use super::stance::Stance;
use super::walk::{Walk, Witness};
use super::weights::Weighted;
use crate::harness::corpus::Session;
use crate::harness::screen::{Size, Window};
use crate::harness::support::{interrupt, lock};
use crate::harness::transcript::{Action, Driver, Echo, KeyStep, Manner, Stroke, Transcript};

/// How many moves are drawn in search of one that can be made.
const MOST_DRAWS: usize = 20;
/// Repeats of so many keys are gone on with half of the time.
const MANY_REPEATS: usize = 48;
/// A walk that has taken so many steps ends shortly before the search does, so that it is not lost.
const WORTH_KEEPING: usize = 8;
const TIME_TO_END: Duration = Duration::from_millis(400);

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
    course: Course,
    usual_size: Size,
    has_clock: bool,
    purpose: Purpose,
    /// Without one, each step ends with the pause.
    pace: Option<Pace>,
    services: Vec<Arc<str>>,
    plan: VecDeque<Arc<KeyStep>>,
    step: KeyStep,
}

impl Walker {
    /// So many walks of the session have been begun before as `number` says.
    pub fn new(
        session: &Session,
        number: usize,
        atlas: Arc<Atlas>,
        forbidden: Arc<Forbidden>,
        purpose: Purpose,
        walk: Arc<Mutex<Walk>>,
        mut rng: Rng,
    ) -> Self {
        let settings = &session.settings;
        let may_hurry = purpose == Purpose::Faults
            && settings.clock.is_some()
            && forbidden.allows(&[Stroke::Wait(Duration::ZERO)]);
        let temper = match purpose {
            Purpose::Faults => {
                Temper::of(number, may_hurry && (atlas.knows_work() || atlas.loading.is_some()))
            }
            Purpose::Differences => Temper::Wander,
        };
        let mut pace = may_hurry.then(|| Pace::new(settings.pause));
        let loading = atlas
            .loading
            .as_ref()
            .filter(|_| temper.seeks_work() && (!atlas.knows_work() || rng.u8(..3) == 0));
        let early_start: Option<Arc<KeyStep>> = loading.zip(pace.as_mut()).map(|(stirs, pace)| {
            KeyStep::of(0, vec![Stroke::Wait(pace.interrupt(Move::Wait, stirs, &mut rng))]).into()
        });
        let (opening, aim) = match temper {
            _ if early_start.is_some() => (early_start.as_slice(), None),
            // A list is mostly at its fullest at the start.
            Temper::Drill if rng.bool() => (&[][..], None),
            Temper::Drill => (atlas.way_to_a_list(&mut rng), None),
            _ if temper.seeks_work() && may_hurry => (atlas.way_to_work(&mut rng), None),
            _ => atlas.opening(&mut rng),
        };
        lock(&walk).aim = aim;
        let plan: VecDeque<Arc<KeyStep>> =
            opening.iter().take_while(|step| forbidden.allows(&step.strokes)).cloned().collect();
        let witness = Witness::new(session, walk);
        Self {
            course: Course::new(
                temper,
                plan.len(),
                may_hurry && !atlas.experience.is_blank(),
                &mut rng,
            ),
            purpose,
            pace,
            services: settings.services.started().map(|it| Arc::clone(&it.name)).collect(),
            plan,
            usual_size: witness.reader.size,
            has_clock: session.settings.clock.is_some(),
            witness,
            own: Experience::default(),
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
        let more_repeats = walk
            .more_repeats()
            .filter(|strokes| self.rng.usize(..strokes.len() + MANY_REPEATS) < MANY_REPEATS);
        let has_more_repeats = more_repeats.is_some();
        let has_events = self.purpose == Purpose::Faults;
        let situation = Situation {
            window: &self.witness.window,
            size: self.witness.reader.size,
            usual_size: self.usual_size,
            worth_repeating: more_repeats.or_else(|| walk.last_round_trip()),
            written: &self.atlas.written,
            services: &self.services,
            may_burst: has_events && self.forbidden.allows(&[Stroke::Burst([].into())]),
        };
        let running =
            (0..self.services.len()).filter(|&it| !walk.has_signalled(&self.services[it]));
        let now = Occasion {
            atlas: &self.atlas,
            own: &self.own,
            forbidden: &self.forbidden,
            sight,
            is_field: is_field(&[&self.own, &self.atlas.experience], sight),
            wishes: self.witness.window.wishes,
            // A session that begins with a wait has no pause before it, which must be known ahead.
            can_wait: self.has_clock && done > 0,
            can_repeat: situation.worth_repeating.is_some(),
            is_stuck: walk.is_stuck(),
            has_events,
            has_lost_a_service: self.services.iter().any(|name| walk.has_signalled(name)),
            services: running.collect(),
            starter: self.pace.as_ref().and_then(|pace| pace.starter),
            is_at_last_input: self.pace.as_ref().is_some_and(Pace::is_at_last_input),
        };
        let (leg, rng) = (self.course.next_leg(walk, &now)?, &mut self.rng);
        let moves = match leg {
            Leg::GoOn => self.course.apt_moves(walk, &now, has_more_repeats, rng),
            Leg::StartLastWork => now.starters(),
            Leg::Quit => now.ways_out(),
        };
        let mut draw = |moves: Weighted| drawn(moves, &situation, &self.forbidden, rng);
        let (mut strokes, made) = draw(moves).or_else(|| match leg {
            Leg::Quit => None,
            _ => draw(self.course.to_taste(now.wanderings())),
        })?;

        let mut outlook = now.outlook_of(made);
        // A drill is not to be put off by work, but the atlas must hear of it.
        let is_unwatched = sight.stance == Stance::Free && outlook.watches == 0.0;
        outlook.may_aim &= self.course.temper != Temper::Drill || is_unwatched;
        let tail = self.pace.as_mut().map(|pace| match outlook.stirs {
            Some(stirs) if leg == Leg::StartLastWork => {
                Tail::Wait(pace.strike(made, stirs, |moment| now.events_at(moment), rng))
            }
            _ => pace.tail_of(&outlook, rng),
        });
        if let Some(Tail::Wait(time)) = tail.filter(|_| ![Move::Wait, Move::HangUp].contains(&made))
        {
            strokes.push(Stroke::Wait(time));
        }
        Some((strokes, made))
    }
}

/// Draws one of the moves that can be made now, and are allowed.
fn drawn(
    mut moves: Weighted,
    situation: &Situation,
    forbidden: &Forbidden,
    rng: &mut Rng,
) -> Option<(Vec<Stroke>, Move)> {
    (0..MOST_DRAWS).find_map(|_| {
        let made = weighted(moves.clone(), rng)?;
        moves.retain(|(other, _)| *other != made);
        let strokes = made.strokes(situation, rng);
        (!strokes.is_empty() && forbidden.allows(&strokes)).then_some((strokes, made))
    })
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
