//! How long to leave a program alone between two looks. Output always ends a nap at once, so a
//! long one delays only the notice that a program has begun to read in silence.

use std::time::Duration;

use crate::harness::os::{Activity, State};

const SHORTEST: Duration = Duration::from_micros(20);
const BEFORE_OUTPUT: Duration = Duration::from_micros(500);
const LONGEST_WHILE_AWAKE: Duration = Duration::from_millis(2);
const LONGEST: Duration = Duration::from_millis(400);
/// After this much stillness, a program makes room for another.
const ASLEEP_AFTER: Duration = Duration::from_millis(4);

pub struct Pace {
    longest: Duration,
    nap: Duration,
    /// What has been seen, with every thread asleep, at each look since the time given.
    still: Option<(Activity, Duration)>,
    is_asleep: bool,
}

impl Pace {
    pub fn new(timeout: Duration) -> Self {
        let longest = LONGEST.min(timeout / 20);
        Self { longest, nap: SHORTEST, still: None, is_asleep: false }
    }

    pub fn nap(&self) -> Duration {
        self.nap
    }

    pub fn is_asleep(&self) -> bool {
        self.is_asleep
    }

    /// This follows typing. Nearly every program prints before it reads again, which ends the nap.
    pub fn expect_output(&mut self) {
        self.hurry();
        self.nap = BEFORE_OUTPUT;
    }

    /// This follows output, after which a program is likely to read soon.
    pub fn hurry(&mut self) {
        *self = Self { longest: self.longest, nap: SHORTEST, still: None, is_asleep: false };
    }

    /// Takes in a look that found no new output. `due` is when the next timer can fire.
    pub fn slow_down(&mut self, activity: &Activity, now: Duration, due: Option<Duration>) {
        self.nap = LONGEST_WHILE_AWAKE.min(self.nap * 2);
        if matches!(activity.state, State::Running | State::Unknown) {
            self.still = None;
            self.is_asleep = false;
            return;
        }
        self.still.take_if(|(seen, _)| seen != activity);
        let still_for = now - self.still.get_or_insert_with(|| (activity.clone(), now)).1;
        self.is_asleep |= still_for >= ASLEEP_AFTER;
        // A program that only sleeps is most likely woken by its timer.
        let is_predictable = activity.state == State::Elsewhere && due.is_some();
        let patience = if is_predictable { still_for } else { still_for / 8 };
        let until_due = due.map_or(Duration::MAX, |due| due.saturating_sub(now));
        self.nap = self.nap.max(patience.min(until_due).min(self.longest));
    }
}
