//! A clock for timeouts, which leaves out any time for which the runner was suspended.

use std::time::{Duration, Instant};

/// Its owner reads it more often than this, so a longer gap is one in which nothing ran.
const LONGEST_GAP: Duration = Duration::from_millis(200);

pub struct Stopwatch {
    last_read: Instant,
    elapsed: Duration,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { last_read: Instant::now(), elapsed: Duration::ZERO }
    }

    /// The time since the start.
    pub fn now(&mut self) -> Duration {
        let now = Instant::now();
        self.elapsed += LONGEST_GAP.min(now - self.last_read);
        self.last_read = now;
        self.elapsed
    }
}
