//! Chooses how much of the program's time passes after each step. Mostly that is little, so that no
//! idle second is paid for. After a move that sets work going, the next come just before or after
//! the moments at which the program stirs.

use std::collections::VecDeque;
use std::time::Duration;

use fastrand::Rng;

use super::aftermath::{FRAME, WATCH, length_of_work};
use super::atlas::weighted;
use super::moves::Move;
use crate::harness::support::hash_of;
use crate::harness::transcript::Stirs;

/// A program that draws at its timers has shown a key after so long.
const BRIEF: Duration = Duration::from_millis(100);
/// Most work is over after so long.
const TIME_TO_FINISH: Duration = Duration::from_secs(1);
/// An input is aimed so far before or after a moment.
const MARGIN: Duration = Duration::from_millis(1);
/// A program may draw a change up to so much later.
const LAG: Duration = Duration::from_millis(35);
/// Work also has a beginning, at which nothing need be printed.
const BEGINNING: Duration = Duration::from_millis(10);
/// A deadline that is farther off is left to a step that only waits.
const FARTHEST: Duration = Duration::from_secs(10);
/// So many moments of one piece of work are aimed at, and so many inputs come at each, at most.
const MOST_AIMS: usize = 3;
const MOST_AT_ONE_AIM: usize = 6;

/// The time that a step ends with.
#[derive(Clone, Copy, PartialEq)]
pub enum Tail {
    /// The step ends as one of a person's does, when the program waits for a key after the pause.
    Pause,
    Wait(Duration),
}

pub struct Pace {
    pause: Duration,
    /// This move has set the work going that is being interrupted. A wait stands for the start.
    pub starter: Option<Move>,
    /// So much time is to pass after each of the inputs that interrupt it, but the last.
    gaps: VecDeque<Duration>,
    since_start: Duration,
    length_of_work: Duration,
}

/// What is known of the move that is about to be made.
pub struct Outlook<'a> {
    pub made: Move,
    pub stirs: Option<&'a Stirs>,
    pub may_aim: bool,
    /// This tells how surely it sets work going, from 0 up to nearly 1.
    pub trust: f64,
    /// Whether it is likely to do so, before that is known.
    pub is_promising: bool,
    pub watches: f64,
    /// The keys after such a move would only be typed.
    pub opens_field: bool,
    /// Whether what comes of it must show within its own step.
    pub needs_time: bool,
}

impl Outlook<'_> {
    pub fn ends_interrupting(&self) -> bool {
        self.needs_time || self.opens_field
    }
}

impl Pace {
    pub fn new(pause: Duration) -> Self {
        let (starter, gaps, since_start, length_of_work) = Default::default();
        Self { pause, starter, gaps, since_start, length_of_work }
    }

    pub fn moment(&self) -> Option<u64> {
        self.starter.map(|starter| moment_of(starter, self.since_start))
    }

    /// Whether the next input is the last that interrupts this work.
    pub fn is_at_last_input(&self) -> bool {
        self.gaps.is_empty()
    }

    pub fn tail_of(&mut self, outlook: &Outlook, rng: &mut Rng) -> Tail {
        if self.starter.is_some() {
            let gap = self.gaps.pop_front().filter(|_| !outlook.ends_interrupting());
            self.starter = self.starter.filter(|_| gap.is_some());
            self.since_start += gap.unwrap_or_default();
            // What has been interrupted may only fail when it would have ended.
            let left = self.length_of_work.saturating_sub(self.since_start);
            let to_finish = if left < TIME_TO_FINISH { TIME_TO_FINISH } else { WATCH };
            return gap.map_or(self.at_least(to_finish), Tail::Wait);
        }
        let sets_work_going = outlook.trust > 0.0;
        let interest = match outlook.is_promising {
            _ if !outlook.may_aim => 0.0,
            _ if sets_work_going => 3.0,
            true => 1.0,
            false => 0.02,
        };
        let chance_to_watch = interest / (1.0 + outlook.watches).powi(3);
        if rng.f64() < chance_to_watch {
            return self.at_least(WATCH);
        }
        // Silent work, and work behind a spinner, cannot be told from none.
        let chance_to_aim = if sets_work_going { 0.9 } else { 0.04 };
        if let Some(stirs) = outlook.stirs.filter(|_| outlook.may_aim && rng.f64() < chance_to_aim)
        {
            return Tail::Wait(self.interrupt(outlook.made, stirs, rng));
        }
        if sets_work_going {
            self.at_least(TIME_TO_FINISH)
        } else if outlook.needs_time || self.pause <= BRIEF {
            Tail::Pause
        } else {
            Tail::Wait(BRIEF)
        }
    }

    /// Plans some inputs in the middle of the work of `starter`, and gives the time up to the first.
    pub fn interrupt(&mut self, starter: Move, stirs: &Stirs, rng: &mut Rng) -> Duration {
        let mut aims: Vec<Duration> = Vec::new();
        for _ in 0..rng.usize(1..=MOST_AIMS) {
            let aim = weighted(aims_in(stirs), rng).unwrap_or(BEGINNING);
            aims.extend(std::iter::repeat_n(aim, rng.usize(1..=MOST_AT_ONE_AIM)));
        }
        aims.sort_unstable();
        self.aim_at(&aims, starter, stirs)
    }

    /// Plans the one input that ends a walk. That can come once a start, so a moment is the less
    /// likely, the more `ends_at` it there have been.
    pub fn strike(
        &mut self,
        starter: Move,
        stirs: &Stirs,
        ends_at: impl Fn(u64) -> u32,
        rng: &mut Rng,
    ) -> Duration {
        let mut aims = aims_in(stirs);
        for (aim, weight) in &mut aims {
            *weight *= f64::from(1 + ends_at(moment_of(starter, *aim))).powi(-3);
        }
        self.aim_at(&[weighted(aims, rng).unwrap_or(BEGINNING)], starter, stirs)
    }

    /// `aims` are in order, and there is at least one.
    fn aim_at(&mut self, aims: &[Duration], starter: Move, stirs: &Stirs) -> Duration {
        self.gaps = aims.windows(2).map(|pair| pair[1] - pair[0]).collect();
        self.starter = Some(starter);
        (self.since_start, self.length_of_work) = (aims[0], length_of_work(stirs));
        self.since_start
    }

    fn at_least(&self, time: Duration) -> Tail {
        if self.pause < time { Tail::Wait(time) } else { Tail::Pause }
    }
}

/// Tells the moments of work apart at which an input may come.
fn moment_of(starter: Move, since_start: Duration) -> u64 {
    hash_of((starter, since_start))
}

/// Lists the times to aim at, with their weights. A stir counts by the quiet beside it, since those
/// in quick succession are mostly the frames of one change, or the timers of a runtime.
fn aims_in(stirs: &Stirs) -> Vec<(Duration, f64)> {
    let weight_of = |quiet: Duration| match quiet < FRAME {
        true => 0.02,
        false => quiet.as_secs_f64().min(1.0).sqrt(),
    };
    let mut aims = vec![(BEGINNING, 0.3)];
    for (moments, share, may_lag) in [(&stirs.printed, 1.0, true), (&stirs.deadlines, 0.5, false)] {
        let rounded = moments.iter().map(|moment| Duration::from_millis(moment.as_millis() as u64));
        let within = rounded.filter(|moment| (BEGINNING..=FARTHEST).contains(moment));
        let all: Vec<Duration> = [Duration::ZERO].into_iter().chain(within).collect();
        for (at, &moment) in all.iter().enumerate().skip(1) {
            let before = moment.saturating_sub(all[at - 1]);
            let after = all.get(at + 1).map_or(LAG, |next| next.saturating_sub(moment));
            aims.push((moment - MARGIN, share * weight_of(before)));
            aims.push((moment + MARGIN, share * weight_of(after)));
            if may_lag && before > 4 * LAG {
                aims.push((moment - LAG, weight_of(before)));
            }
        }
    }
    aims
}
