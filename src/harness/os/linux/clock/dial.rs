//! The memory that the tracer keeps in each process, at the top of its stack.
//!
//! It begins with the dial, which the vDSO's stand-ins read without a stop: a count of the readings
//! that are left, and then the nanoseconds of the clocks 0 to 11. If the count is spent or the clock
//! shows 0, they make the real call. After that is room for the arguments of rewritten calls.

use super::time::Time;
use crate::harness::os::linux::tracing::Tracee;

const CLOCKS: usize = 12;
const SLOTS_AT: u64 = 128;
/// The kernel copies an argument as its call begins, so a slot is soon free again.
const SLOTS: u64 = 60;
const SLOT_SIZE: u64 = 32;
const FILTERS_AT: u64 = SLOTS_AT + SLOTS * SLOT_SIZE;
pub const ROOM_FOR_FILTERS: u64 = 6144;
pub const SIZE: u64 = FILTERS_AT + ROOM_FOR_FILTERS;

#[derive(Clone, Copy, Default)]
pub struct Dial {
    pub address: u64,
    slots_used: u64,
}

impl Dial {
    pub fn at(address: u64) -> Self {
        Self { address, slots_used: 0 }
    }

    pub fn show(&self, thread: Tracee, time: &Time, readings: u64) -> Option<()> {
        let mut words = [readings; 1 + CLOCKS];
        for (clock, word) in (0..).zip(&mut words[1..]) {
            *word = time.reading(clock).and_then(|it| it.as_nanos().try_into().ok()).unwrap_or(0);
        }
        thread.write_words(self.address, words)
    }

    pub fn is_spent(&self, thread: Tracee) -> bool {
        thread.read_words(self.address).is_some_and(|[left]: [u64; 1]| (left as i64) < 0)
    }

    /// Puts an argument into the process, and gives its address.
    pub fn lend(&mut self, thread: Tracee, words: [u64; 4]) -> Option<u64> {
        self.slots_used += 1;
        let address = self.address + SLOTS_AT + self.slots_used % SLOTS * SLOT_SIZE;
        thread.write_words(address, words).map(|()| address)
    }

    pub fn place_for_filters(&self) -> u64 {
        self.address + FILTERS_AT
    }
}
