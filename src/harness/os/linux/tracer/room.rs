//! The *room* is the memory that the tracer keeps in each process, at the top of its stack.
//!
//! It has a part that the process itself reads, then slots for the arguments of replaced calls,
//! the code of the filters, and an *annex* if a handler needs one. Its size moves the stack, so
//! goldens depend on it.

use crate::harness::os::linux::tracing::Tracee;

const SLOTS_AT: u64 = 128;
/// The kernel copies an argument as its call begins, so a slot is soon free again.
const SLOTS: u64 = 60;
const SLOT_SIZE: u64 = 32;
const FILTERS_AT: u64 = SLOTS_AT + SLOTS * SLOT_SIZE;
pub const FOR_FILTERS: u64 = 6144;
pub const SIZE: u64 = FILTERS_AT + FOR_FILTERS;

#[derive(Clone, Copy, Default)]
pub struct Room {
    address: u64,
    slots_used: u64,
}

impl Room {
    pub fn at(address: u64) -> Self {
        Self { address, slots_used: 0 }
    }

    /// Gives the address of the 128 bytes that the process itself reads.
    pub fn shared_part(&self) -> u64 {
        self.address
    }

    /// The process itself finds the annex by this distance from the shared part.
    pub fn annex(&self) -> u64 {
        self.address + SIZE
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
