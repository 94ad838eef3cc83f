//! Chooses how much of the program's time passes after each step. Mostly that is little, so that no
//! idle second is paid for. After a move that sets work going, the next come just before or after
//! the moments at which the program stirs.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::moves::Move;
use crate::harness::support::hash_of;
use crate::harness::transcript::Stirs;

/// A program that draws at its timers has shown a key after so long.
const BRIEF: Duration = Duration::from_millis(100);
/// What comes within this time only draws the key itself.
pub const PROMPT: Duration = Duration::from_millis(50);
/// What a move sets going is watched for so long.
const WATCH: Duration = Duration::from_secs(1);
/// An input is aimed so far before or after a moment.
const MARGIN: Duration = Duration::from_millis(1);
/// A deadline that is farther off is left to a step that only waits.
const FARTHEST: Duration = Duration::from_secs(10);
const MOST_KNOWN: usize = 20_000;
/// So many moments of one piece of work are aimed at, and so many inputs come at each, at most.
const MOST_AIMS: usize = 4;
const MOST_AT_ONE_AIM: usize = 6;

/// What each move has set going, by the screen on which it was made.
#[derive(Clone, Default)]
pub struct Aftermaths {
    known: HashMap<(u64, Move), Arc<Stirs>>,
    /// A screen prints so often in a watch whatever is done, as for a spinner.
    least_prints: HashMap<u64, usize>,
}

/// The time that a step ends with.
#[derive(Clone, Copy, PartialEq)]
pub enum Tail {
    /// The step ends as one of a person's does, when the program waits for a key after the pause.
    Pause,
    Wait(Duration),
}

pub struct Pace {
    pause: Duration,
    /// This move has set the work going that is being interrupted.
    pub starter: Option<Move>,
    /// So much time is to pass after each of the inputs that interrupt it, but the last.
    gaps: VecDeque<Duration>,
    since_start: Duration,
}

/// What is known of the move that is about to be made.
pub struct Outlook<'a> {
    pub made: Move,
    pub aftermath: Option<&'a Stirs>,
    pub may_aim: bool,
    pub sets_work_going: bool,
    /// Whether it is likely to do so, before that is known.
    pub is_promising: bool,
    /// Whether what comes of it must show within its own step.
    pub needs_time: bool,
}

impl Aftermaths {
    pub fn add(&mut self, screen: u64, made: Move, stirs: &Arc<Stirs>) {
        if stirs.watched < WATCH || self.known.len() == MOST_KNOWN {
            return;
        }
        let least = self.least_prints.entry(screen).or_insert(usize::MAX);
        *least = late_prints(stirs).min(*least);
        // A move may do nothing at times, as when there is nothing to send.
        let known = self.known.entry((screen, made)).or_insert_with(|| Arc::clone(stirs));
        if stirs.printed.len() > known.printed.len() {
            *known = Arc::clone(stirs);
        }
    }

    pub fn of(&self, screen: u64, made: Move) -> Option<&Stirs> {
        self.known.get(&(screen, made)).map(|stirs| &**stirs)
    }

    /// Whether the program then prints more than it does on that screen anyway.
    pub fn sets_work_going(&self, screen: u64, made: Move) -> bool {
        self.of(screen, made).is_some_and(|stirs| {
            // A tick may fall into a watch once more or less.
            let usual = self.least_prints.get(&screen).map_or(0, |&least| least + least.min(1));
            late_prints(stirs) > usual
        })
    }
}

impl Pace {
    pub fn new(pause: Duration) -> Self {
        Self { pause, starter: None, gaps: VecDeque::new(), since_start: Duration::ZERO }
    }

    /// Tells the moments of work apart at which the next input may come.
    pub fn moment(&self) -> Option<u64> {
        self.starter.map(|starter| hash_of((starter, self.since_start)))
    }

    pub fn tail_of(&mut self, outlook: &Outlook, rng: &mut Rng) -> Tail {
        let watch = if self.pause < WATCH { Tail::Wait(WATCH) } else { Tail::Pause };
        if self.starter.is_some() {
            let gap = self.gaps.pop_front().filter(|_| !outlook.needs_time);
            self.starter = self.starter.filter(|_| gap.is_some());
            self.since_start += gap.unwrap_or_default();
            return gap.map_or(watch, Tail::Wait);
        }
        // Silent work, and work behind a spinner, cannot be told from none.
        let chance_to_aim = if outlook.sets_work_going { 0.8 } else { 0.04 };
        if let Some(stirs) =
            outlook.aftermath.filter(|_| outlook.may_aim && rng.f64() < chance_to_aim)
        {
            self.gaps = gaps_for(stirs, rng);
            if let Some(first) = self.gaps.pop_front() {
                (self.starter, self.since_start) = (Some(outlook.made), first);
                return Tail::Wait(first);
            }
        }
        let chance_to_watch = match (outlook.is_promising, outlook.aftermath) {
            _ if outlook.sets_work_going => 1.0,
            (true, None) => 1.0,
            (true, Some(_)) => 0.1,
            (false, _) => 0.02,
        };
        if rng.f64() < chance_to_watch {
            watch
        } else if outlook.needs_time || self.pause <= BRIEF {
            Tail::Pause
        } else {
            Tail::Wait(BRIEF)
        }
    }
}

fn late_prints(stirs: &Stirs) -> usize {
    stirs.printed.iter().filter(|time| (PROMPT..=WATCH).contains(*time)).count()
}

/// Gives the time up to each of some inputs, from the one before.
fn gaps_for(stirs: &Stirs, rng: &mut Rng) -> VecDeque<Duration> {
    // Work also has a beginning, at which nothing need be printed.
    let mut aims =
        vec![PROMPT / 5; if rng.u8(..3) == 0 { rng.usize(1..=MOST_AT_ONE_AIM) } else { 0 }];
    for _ in 0..rng.usize(1..=MOST_AIMS) {
        let moments = if stirs.printed.is_empty() || rng.u8(..5) == 0 {
            &stirs.deadlines
        } else {
            &stirs.printed
        };
        let Some(moment) = rng.choice(moments).filter(|moment| **moment <= FARTHEST) else {
            continue;
        };
        let moment = Duration::from_millis(moment.as_millis() as u64);
        let aim = if rng.bool() { moment + MARGIN } else { moment.saturating_sub(MARGIN) };
        aims.extend(std::iter::repeat_n(aim, rng.usize(1..=MOST_AT_ONE_AIM)));
    }
    aims.sort_unstable();
    let mut last = Duration::ZERO;
    aims.into_iter().map(|aim| aim - std::mem::replace(&mut last, aim)).collect()
}
