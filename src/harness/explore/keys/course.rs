//! What one walk is bent on, and so which moves suit its next step. Faults of timing and of state
//! each need several right steps in a row, which a walk that tries a little of everything seldom takes.

use fastrand::Rng;

use super::experience::is_field;
use super::moves::Move;
use super::occasion::Occasion;
use super::stance::Stance;
use super::walk::Walk;
use super::weights::Weighted;
use crate::harness::support::hash_of;

/// So many walks see the same atlas. The first are fewer, since they all begin alike.
pub const ROUND: usize = 8;
pub const FIRST_ROUND: usize = 4;

/// How many steps a walk gets, past its length, to quit.
const STEPS_TO_QUIT: usize = 2;
/// Each takes the program some time, so a walk that has invented more than this is over.
const MOST_STROKES: usize = 500;
/// Little more can be reached once a service has died.
const STEPS_AFTER_A_DEATH: usize = 10;
/// A drill strays on purpose for so many steps, to fill in a filter and to act.
const STEPS_OF_A_DRILL: usize = 5;
/// A walk looks for its way home for so many steps, and gives up after twice as many.
const STEPS_TO_RETURN: usize = 10;
/// A walk likes each move by one of these weights. With likes and dislikes, the effects of a few
/// pile up.
const LIKINGS: [f64; 6] = [0.1, 0.3, 1.0, 1.0, 1.0, 5.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temper {
    /// It tries what has seldom been tried.
    Wander,
    /// It pushes a selection far, takes rows away, and then acts.
    Drill,
    /// It sets work going again and again, and gives inputs in the middle of it.
    Interrupt,
    /// It sets work going once, and ends with an event in the middle of it.
    Strike,
}

pub struct Course {
    pub temper: Temper,
    taste: u64,
    length: usize,
    /// The opening has so many steps. A walk that is after something keeps near where that ends.
    home: usize,
    steps_astray: usize,
}

/// What the next step is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Leg {
    GoOn,
    /// It sets the work going in which the walk will end.
    StartLastWork,
    Quit,
}

impl Temper {
    /// Tempers take turns, by the `number` of the walk. The short ones come last in a round, so that
    /// no core is idle for long at its end. Only a search that `knows_work` can go straight to some.
    pub fn of(number: usize, knows_work: bool) -> Self {
        use Temper::{Drill, Interrupt, Strike, Wander};
        let turns: [Self; ROUND] = match knows_work {
            true => [Interrupt, Drill, Wander, Interrupt, Wander, Strike, Strike, Strike],
            false => [Wander, Drill, Interrupt, Drill, Wander, Drill, Interrupt, Wander],
        };
        turns[(number + ROUND - FIRST_ROUND) % ROUND]
    }

    pub fn seeks_work(self) -> bool {
        matches!(self, Self::Interrupt | Self::Strike)
    }
}

impl Course {
    /// `is_long` is for hurried steps, which are cheap beside a start.
    pub fn new(temper: Temper, opening: usize, is_long: bool, rng: &mut Rng) -> Self {
        let steps = match temper {
            Temper::Strike => 0,
            _ if is_long => rng.usize(70..170),
            _ => rng.usize(20..50),
        };
        Self { temper, taste: rng.u64(..), length: opening + steps, home: opening, steps_astray: 0 }
    }

    /// Takes in where the walk has got to. Returns `None` when it is over.
    pub fn next_leg(&mut self, walk: &Walk, now: &Occasion) -> Option<Leg> {
        let done = walk.steps.len();
        // A walk that has begun in the middle of loading is at home once that is over.
        if done == self.home && now.starter.is_some() {
            self.home += 1;
        }
        let is_astray = now.starter.is_none() && self.is_astray(walk, now);
        self.steps_astray = if is_astray { self.steps_astray + 1 } else { 0 };
        let is_lost = self.temper != Temper::Wander && self.steps_astray > 2 * STEPS_TO_RETURN;
        if let [.., (_, Some(Move::Kill(_)))] = walk.steps[..] {
            self.length = done + STEPS_AFTER_A_DEATH;
        } else if is_lost || walk.invented_strokes() > MOST_STROKES {
            self.length = self.length.min(done);
        }
        // Most walks are to end in the middle of work.
        let ends_in_work = self.temper.seeks_work() || !self.taste.is_multiple_of(3);
        match done.checked_sub(self.length) {
            None => Some(Leg::GoOn),
            Some(0) if ends_in_work && now.starter.is_none() && !now.starters().is_empty() => {
                Some(Leg::StartLastWork)
            }
            Some(..=STEPS_TO_QUIT) => Some(Leg::Quit),
            Some(_) => None,
        }
    }

    /// Gives the moves that this moment calls for, if it calls for any. `has_more_repeats` tells
    /// whether those of the last step are worth going on with.
    pub fn apt_moves(
        &self,
        walk: &Walk,
        now: &Occasion,
        has_more_repeats: bool,
        rng: &mut Rng,
    ) -> Weighted {
        let (stance, is_drilling) = (now.sight.stance, self.temper == Temper::Drill);
        let home = walk.sights.get(self.home).unwrap_or(now.sight).shape.mode;
        let offers = now.untried_offers();
        match now.starter {
            Some(starter) => now.interruptions(starter),
            _ if is_drilling && stance != Stance::Free && self.steps_astray < STEPS_OF_A_DRILL => {
                now.drill()
            }
            _ if now.has_lost_a_service && rng.u8(..4) > 0 => now.commands(),
            _ if !is_drilling && stance.is_cornered() => now.actions(),
            _ if !offers.is_empty() => offers,
            _ if now.sight.is_resized && rng.u8(..4) == 0 => now.ways_back(home),
            _ if has_more_repeats && !is_drilling => vec![(Move::Again, 1.0)],
            // A walk that is after something also wanders a little, and so meets more.
            _ if self.temper == Temper::Wander || rng.u8(..5) == 0 => Vec::new(),
            _ if self.steps_astray > STEPS_TO_RETURN => Vec::new(),
            _ if self.steps_astray > 0 => now.ways_back(home),
            _ if is_drilling => now.drill(),
            _ => now.starters(),
        }
    }

    pub fn to_taste(&self, mut moves: Weighted) -> Weighted {
        for (made, weight) in &mut moves {
            *weight *= LIKINGS[hash_of((self.taste, &made)) as usize % LIKINGS.len()];
        }
        moves
    }

    fn is_astray(&self, walk: &Walk, now: &Occasion) -> bool {
        let home = walk.sights.get(self.home).unwrap_or(now.sight);
        now.sight.is_resized
            || now.sight.shape.mode != home.shape.mode
            || 3 * now.sight.shape.filled < 2 * home.shape.filled
            || (now.is_field && !is_field(&now.experiences(), home))
    }
}
