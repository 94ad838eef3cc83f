//! The watchdog's time: how long a wait has really taken, whatever time the program has.

use std::time::Duration;

use crate::harness::support::stopwatch::Stopwatch;
use crate::harness::transcript::Broken;

pub struct Timeout {
    pub limit: Duration,
    clock: Stopwatch,
    /// The time that was lost to other sessions, and up to when that has been counted.
    lost: Duration,
    counted_to: Duration,
}

impl Timeout {
    pub fn new(limit: Duration) -> Self {
        Self { limit, clock: Stopwatch::start(), lost: Duration::ZERO, counted_to: Duration::ZERO }
    }

    pub fn plan_gap(&mut self, gap: Duration) {
        self.clock.plan_gap(gap);
    }

    pub fn used(&mut self) -> Duration {
        self.clock.now().saturating_sub(self.lost)
    }

    /// Gives back the part `lost_of` the time since the last call.
    pub fn give_back(&mut self, lost_of: impl FnOnce(Duration) -> Duration) {
        let now = self.clock.now();
        self.lost += lost_of(now - std::mem::replace(&mut self.counted_to, now));
    }

    pub fn check(&mut self) -> Result<(), Broken> {
        if self.used() > self.limit { Err(Broken::TimedOut(self.limit)) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_that_was_lost_to_other_sessions_does_not_count() {
        let mut timeout = Timeout::new(Duration::ZERO);
        std::thread::sleep(Duration::from_millis(1));
        assert!(timeout.check().is_err());
        timeout.give_back(|time| time + Duration::from_secs(3600));
        assert!(timeout.check().is_ok());
    }
}
