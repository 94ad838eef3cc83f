//! The *dial* is the memory from which a process reads the time without a stop.
//!
//! It holds a count of the readings that are left, and then the nanoseconds of the clocks 0 to 11.
//! If the count is spent or a clock shows 0, the stand-ins in the vDSO make the real call. Then come
//! the mode of the leads, and a word that the stand-ins keep for themselves.

use super::clocks::{CLOCKS, Clocks};
use crate::harness::os::linux::tracing::Tracee;

const LEAD_MODE_AT: u64 = 8 * (1 + CLOCKS as u64);

#[derive(Clone, Copy, Default)]
pub struct Dial {
    pub address: u64,
}

/// How the stand-ins find a thread's leads.
#[derive(Clone, Copy, PartialEq)]
pub enum LeadMode {
    NoLeads = 0,
    /// Every thread counts as having the pointer 0.
    OneForAll = 1,
    ByThread = 2,
    /// The first entry is for all threads and all clocks.
    Go = 3,
}

impl Dial {
    pub fn show(self, thread: Tracee, clocks: &Clocks, readings: u64) -> Option<()> {
        let mut words = [readings; 1 + CLOCKS];
        for (clock, word) in (0..).zip(&mut words[1..]) {
            *word = clocks.reading(clock).and_then(|it| it.as_nanos().try_into().ok()).unwrap_or(0);
        }
        thread.write_words(self.address, words)
    }

    pub fn set_lead_mode(self, thread: Tracee, mode: LeadMode) -> Option<()> {
        thread.write_words(self.address + LEAD_MODE_AT, [mode as u64, 0])
    }

    pub fn is_spent(self, thread: Tracee) -> bool {
        thread.read_words(self.address).is_some_and(|[left]: [u64; 1]| (left as i64) < 0)
    }
}
