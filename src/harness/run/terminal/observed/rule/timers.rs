//! Follows a program's timers from look to look, to tell those that come back from those that
//! may still add to the screen.

use std::collections::HashMap;
use std::time::Duration;

use super::Skips;
use super::patience::{MAY_HIDE_ANOTHER, SAME_DEADLINE, SHORT, SHORTEST_CALM};
use crate::harness::os::{Owner, Timer};

const MOST_REMEMBERED: usize = 32;

pub struct Timers {
    /// A timer that is set for longer than this is passed over.
    horizon: Duration,
    by_owner: HashMap<Owner, Series>,
    last_look: Duration,
}

/// The timers of one owner.
#[derive(Default)]
struct Series {
    armed: Option<Armed>,
    /// The timeouts that ran out in this calm.
    fired: Vec<Duration>,
    ticks: Vec<Duration>,
    /// The deadline of a timer that was set beyond the horizon.
    far_deadline: Option<Duration>,
    /// Whether its long timeouts are those of a helper that was there from the start.
    is_background: bool,
}

#[derive(Clone, Copy)]
struct Armed {
    timer: Timer,
    /// It was set between two looks, so it is due between these.
    earliest: Duration,
    latest: Duration,
    is_far: bool,
    /// Whether it is what was left of a tick when a key woke the thread.
    resumes_tick: bool,
}

/// What the timers mean for typing, from the least to the most reason to wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimerStatus {
    /// None is near.
    Clear,
    /// All are ticks that have fired in this calm.
    Ticked,
    /// All are ticks.
    Ticking,
    /// All have come back, but one is not yet trusted to be a tick.
    Repeating,
    Pending,
}

impl Timers {
    pub fn new(horizon: Duration) -> Self {
        Self { horizon, by_owner: HashMap::new(), last_look: Duration::ZERO }
    }

    /// Takes in a look at which every thread was asleep.
    pub fn observe(&mut self, timers: &[Timer], now: Duration) {
        let mut has_work_ended = false;
        for (owner, series) in &mut self.by_owner {
            let is_gone = !timers.iter().any(|timer| timer.owner == *owner);
            if let Some(Armed { timer, is_far, .. }) = series.armed.take_if(|_| is_gone) {
                has_work_ended |=
                    !is_far && timer.timeout >= SHORTEST_CALM && !series.is_tick(timer.timeout);
                series.fired.clear();
            }
        }
        self.by_owner.retain(|_, series| series.is_worth_keeping());
        for timer in timers {
            let series = self.by_owner.entry(timer.owner).or_default();
            if series.armed.is_none_or(|armed| armed.timer.sleep != timer.sleep) {
                series.arm(*timer, self.last_look, now, self.horizon);
            }
        }
        // What a worker has done may be drawn only at the next tick.
        if has_work_ended {
            self.begin_calm();
        }
        self.last_look = now;
    }

    /// The earliest time at which one can fire.
    pub fn next_due(&self) -> Option<Duration> {
        self.by_owner.values().filter_map(|series| Some(series.armed?.earliest)).min()
    }

    pub fn begin_calm(&mut self) {
        for series in self.by_owner.values_mut() {
            series.fired.clear();
        }
    }

    /// Runtimes keep helpers in long timed waits for ever, so those that do now are passed over.
    pub fn take_helpers_as_background(&mut self) {
        for series in self.by_owner.values_mut() {
            series.is_background |= series.armed.is_some_and(|armed| armed.timer.is_helpers);
        }
    }

    /// Takes each timer that has come back as a tick.
    pub fn trust_repeating(&mut self) {
        for series in self.by_owner.values_mut() {
            if let Some(Armed { timer, .. }) = series.armed
                && series.times_fired(timer.timeout) > 0
                && !series.is_tick(timer.timeout)
            {
                remember(&mut series.ticks, timer.timeout);
            }
        }
    }

    /// A known tick for which `is_of_no_account` holds counts as no timer at all.
    pub fn status(
        &self,
        calm: Duration,
        skips: Skips,
        is_of_no_account: impl Fn(&Timer) -> bool,
    ) -> TimerStatus {
        let of_each =
            self.by_owner.values().map(|series| series.status(calm, skips, &is_of_no_account));
        of_each.max().unwrap_or(TimerStatus::Clear)
    }
}

impl Series {
    fn is_worth_keeping(&self) -> bool {
        self.armed.is_some()
            || self.is_background
            || !self.ticks.is_empty()
            || self.far_deadline.is_some()
    }

    fn arm(&mut self, timer: Timer, last_look: Duration, now: Duration, horizon: Duration) {
        let latest = now.saturating_add(timer.timeout);
        let is_same_deadline = |other: Duration| other.abs_diff(latest) <= SAME_DEADLINE;
        let mut resumes_tick = false;
        match self.armed {
            Some(before) if now >= before.earliest => {
                remember(&mut self.fired, before.timer.timeout)
            }
            Some(before) if is_same_deadline(before.latest) => {
                resumes_tick = before.resumes_tick || self.is_tick(before.timer.timeout);
            }
            _ => {}
        }
        let has_drifted_near = self.far_deadline.is_some_and(is_same_deadline);
        if timer.timeout > horizon {
            self.far_deadline = Some(latest);
        }
        let is_far =
            timer.timeout > horizon || (has_drifted_near && timer.timeout > MAY_HIDE_ANOTHER);
        let earliest = last_look.saturating_add(timer.timeout);
        self.armed = Some(Armed { timer, earliest, latest, is_far, resumes_tick });
    }

    fn status(
        &self,
        calm: Duration,
        skips: Skips,
        is_of_no_account: impl Fn(&Timer) -> bool,
    ) -> TimerStatus {
        let Some(Armed { timer, is_far, resumes_tick, .. }) = self.armed else {
            return TimerStatus::Clear;
        };
        let is_short = timer.timeout <= SHORT;
        let is_whole_tick = self.is_tick(timer.timeout);
        if is_far || (self.is_background && timer.is_helpers && !is_short) {
            return TimerStatus::Clear;
        }
        if is_whole_tick || resumes_tick {
            return match is_whole_tick && !self.fired.is_empty() {
                _ if is_of_no_account(&timer) => TimerStatus::Clear,
                true => TimerStatus::Ticked,
                false => TimerStatus::Ticking,
            };
        }
        if skips.covers(&timer) {
            return TimerStatus::Clear;
        }
        // Two equal delays in a row are common, and it costs little to see a short one out twice.
        let has_come_back = match self.times_fired(timer.timeout) {
            0 => false,
            _ if !is_short || timer.is_helpers => true,
            times => times >= 2 && calm >= SHORTEST_CALM,
        };
        if has_come_back { TimerStatus::Repeating } else { TimerStatus::Pending }
    }

    fn is_tick(&self, timeout: Duration) -> bool {
        self.ticks.iter().any(|&tick| is_about(tick, timeout))
    }

    fn times_fired(&self, timeout: Duration) -> usize {
        self.fired.iter().filter(|&&fired| is_about(fired, timeout)).count()
    }
}

fn is_about(one: Duration, other: Duration) -> bool {
    one.abs_diff(other) <= one / 10 + Duration::from_millis(2)
}

fn remember(timeouts: &mut Vec<Duration>, timeout: Duration) {
    if timeouts.len() == MOST_REMEMBERED {
        timeouts.remove(0);
    }
    timeouts.push(timeout);
}
