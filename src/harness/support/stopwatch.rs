//! A clock for timeouts, which leaves out any time for which the runner was suspended.

use std::time::{Duration, Instant};

/// Its owner reads it more often than this, so a longer gap is one in which nothing ran.
const LONGEST_GAP: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub struct Stopwatch {
    last_read: Instant,
    elapsed: Duration,
    planned_gap: Duration,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { last_read: Instant::now(), elapsed: Duration::ZERO, planned_gap: Duration::ZERO }
    }

    /// Says that the owner is about to sleep for this long.
    pub fn plan_gap(&mut self, gap: Duration) {
        self.planned_gap = gap;
    }

    /// The time since the start.
    pub fn now(&mut self) -> Duration {
        let now = Instant::now();
        let longest = LONGEST_GAP + std::mem::take(&mut self.planned_gap);
        self.elapsed += longest.min(now - self.last_read);
        self.last_read = now;
        self.elapsed
    }
}
