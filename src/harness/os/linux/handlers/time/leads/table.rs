//! The table of leads in the annex of a process, which the stand-ins in the vDSO read and add to.
//!
//! An entry is a key and the three words of a `Lead`. The first key of 0 ends the table.

use libc::clockid_t;

use super::rule::Lead;
use crate::harness::os::linux::tracing::Tracee;

const ENTRIES: usize = 256;
const WORDS: usize = 4;
/// Few programs have more entries, so no more are read at once.
const CHUNK: usize = 32;
pub const SIZE: u64 = (8 * WORDS * ENTRIES) as u64;

/// The table is reached through any thread of its process.
#[derive(Clone, Copy)]
pub struct Table {
    pub thread: Tracee,
    pub address: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Entry {
    /// This is the thread's pointer, less the bits that a key has no room for.
    owner: u64,
    pub clock: clockid_t,
    pub lead: Lead,
}

impl Entry {
    /// No thread has this pointer, so it marks an entry whose thread has ended.
    const NOBODY: u64 = u64::MAX;

    pub fn is_of(&self, pointer: u64) -> bool {
        self.owner == pointer << 4
    }

    pub fn is_free(&self) -> bool {
        self.is_of(Self::NOBODY)
    }

    fn of_words([key, amount, step, limit]: [u64; WORDS]) -> Self {
        let clock = (key & 15) as clockid_t - 1;
        Self { owner: key & !15, clock, lead: Lead { amount, step, limit } }
    }

    /// The stand-ins make the same key of a thread's pointer and a clock.
    fn words(&self) -> [u64; WORDS] {
        let Lead { amount, step, limit } = self.lead;
        [self.owner | (self.clock as u64 + 1), amount, step, limit]
    }
}

impl Table {
    pub fn clear(self) -> Option<()> {
        self.thread.write(self.address, &[0; SIZE as usize])
    }

    pub fn entries(self) -> Vec<Entry> {
        let chunk_at = |first: usize| {
            let words: [u64; WORDS * CHUNK] = self.thread.read_words(self.address_of(first))?;
            Some(words.as_chunks::<WORDS>().0.to_vec())
        };
        let all = (0..ENTRIES).step_by(CHUNK).map_while(chunk_at).flatten();
        all.take_while(|[key, ..]| *key != 0).map(Entry::of_words).collect()
    }

    /// Every thread of the process must be asleep.
    pub fn replace_all(self, entries: &[Entry]) {
        let words = entries.iter().flat_map(Entry::words);
        self.thread.write(self.address, &Vec::from_iter(words.flat_map(u64::to_ne_bytes)));
    }

    /// Returns `None` if the table is full.
    pub fn set(self, pointer: u64, clock: clockid_t, lead: Lead) -> Option<()> {
        let entries = self.entries();
        let own = entries.iter().position(|entry| entry.is_of(pointer) && entry.clock == clock);
        let place =
            own.or_else(|| entries.iter().position(Entry::is_free)).unwrap_or(entries.len());
        (place + 1 < ENTRIES).then_some(())?;
        self.write(place, Entry { owner: pointer << 4, clock, lead })
    }

    pub fn remove(self, pointer: u64) {
        for (place, entry) in self.entries().into_iter().enumerate() {
            if entry.is_of(pointer) {
                self.write(place, Entry { owner: Entry::NOBODY << 4, ..entry });
            }
        }
    }

    fn write(self, place: usize, entry: Entry) -> Option<()> {
        self.thread.write_words(self.address_of(place), entry.words())
    }

    fn address_of(self, place: usize) -> u64 {
        self.address + (8 * WORDS * place) as u64
    }
}
