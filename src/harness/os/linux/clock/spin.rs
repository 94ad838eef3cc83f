//! When time creeps for a process that never sleeps. There is no I/O here.
//!
//! A thread that has used up its process's allowance is held as if it slept, so creeping is as exact
//! as any sleep. The first hold takes no time: the thread may only be waiting for another to finish.

use std::time::Duration;

/// How much a process may do before a thread of it is held, and for how long.
struct Stage {
    readings: u64,
    /// Calls that return at once, such as polls. Each costs a stop.
    glances: u64,
    hold: Duration,
}

const STAGES: [Stage; 3] = [
    Stage { readings: 100_000, glances: 5000, hold: Duration::ZERO },
    Stage { readings: 100_000, glances: 5000, hold: CREEP },
    Stage { readings: 1000, glances: 20, hold: CREEP },
];
const CREEP: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, Default)]
pub struct Spin {
    stage: usize,
    glances: u64,
}

impl Spin {
    pub fn readings_allowed(&self) -> u64 {
        STAGES[self.stage].readings
    }

    /// Counts a glance, and tells whether it was one too many.
    pub fn is_spent_by_glance(&mut self) -> bool {
        self.glances += 1;
        self.glances > STAGES[self.stage].glances
    }

    pub fn hold(&self) -> Duration {
        STAGES[self.stage].hold
    }

    /// After a hold.
    pub fn go_on(&mut self) {
        *self = Self { stage: (self.stage + 1).min(STAGES.len() - 1), glances: 0 };
    }
}
