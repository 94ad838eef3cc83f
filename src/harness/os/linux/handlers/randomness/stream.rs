//! The random bytes of each process.
//!
//! Goldens depend on them for good, and no crate promises that, so SplitMix64 is written out here.

use std::collections::{BTreeMap, HashMap};

use crate::harness::os::linux::proc::ThreadId;
use crate::harness::os::supervisor::Origin;

const STEP: u64 = 0x9e37_79b9_7f4a_7c15;
/// Longer requests count as alike.
const LONGEST_APART: u64 = 4096;

/// Each source is served apart from the others. So it does not matter to a golden that one version of
/// the C library takes eight bytes for its allocator, and another none.
#[derive(Clone, Copy)]
pub enum Source {
    Children,
    Start,
    Device { length: Option<u64> },
    NewId,
    IdOfBoot,
    Call { length: u64, flags: u8 },
}

#[derive(Clone)]
pub struct Stream {
    seed: u64,
    /// Each source's state is kept under its number.
    states: BTreeMap<u64, u64>,
}

/// The program's first process gets the stream of the seed, and each other one a branch of its parent's.
pub struct Streams {
    seed: u64,
    by_process: HashMap<u32, Stream>,
}

impl Streams {
    pub fn new(seed: u64) -> Self {
        Self { seed, by_process: HashMap::new() }
    }

    pub fn of(&mut self, process: u32) -> &mut Stream {
        self.by_process.entry(process).or_insert_with(|| Stream::new(self.seed))
    }

    /// A helper with the program's own stream would draw the very same ids.
    pub fn note_first(&mut self, process: u32, origin: Origin) {
        if let Origin::Helper(name) = origin {
            let seed =
                name.bytes().fold(self.seed, |seed, byte| next(&mut (seed ^ u64::from(byte))));
            self.by_process.insert(process, Stream::new(seed));
        }
    }

    pub fn note_child(&mut self, parent: ThreadId, child: ThreadId) {
        if child.is_main() {
            let stream = self.of(parent.process).for_next_child();
            self.by_process.insert(child.process, stream);
        }
    }

    pub fn note_gone(&mut self, thread: ThreadId) {
        if thread.is_main() {
            self.by_process.remove(&thread.process);
        }
    }
}

impl Stream {
    pub fn new(mut seed: u64) -> Self {
        Self { seed: next(&mut seed), states: BTreeMap::new() }
    }

    fn for_next_child(&mut self) -> Self {
        Self::new(next(self.state_of(Source::Children)))
    }

    pub fn fill(&mut self, source: Source, bytes: &mut [u8]) {
        let state = self.state_of(source);
        for part in bytes.chunks_mut(8) {
            part.copy_from_slice(&next(state).to_le_bytes()[..part.len()]);
        }
    }

    fn state_of(&mut self, source: Source) -> &mut u64 {
        let number = match source {
            Source::Children => 0,
            Source::Start => 1,
            Source::Device { length } => length.map_or(2, |it| 1 << 32 | it.min(LONGEST_APART)),
            Source::NewId => 3,
            Source::IdOfBoot => 4,
            Source::Call { length, flags } => {
                (1 + length.min(LONGEST_APART)) << 8 | u64::from(flags)
            }
        };
        self.states.entry(number).or_insert_with(|| next(&mut (self.seed ^ number)))
    }
}

fn next(state: &mut u64) -> u64 {
    *state = state.wrapping_add(STEP);
    let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const DEVICE: Source = Source::Device { length: None };

    fn drawn(stream: &mut Stream, source: Source) -> [u8; 12] {
        let mut bytes = [0; 12];
        stream.fill(source, &mut bytes);
        bytes
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(200))]

        #[test]
        fn no_source_of_random_bytes_disturbs_or_repeats_another(seed: u64, length in 0..9000u64) {
            let [mut quiet, mut busy] = [seed, seed].map(Stream::new);
            let mut child = busy.for_next_child();
            let others = [drawn(&mut busy, Source::Call { length, flags: 0 }), drawn(&mut child, DEVICE)];
            let first = drawn(&mut quiet, DEVICE);
            prop_assert_eq!(drawn(&mut busy, DEVICE), first);
            prop_assert!(!others.contains(&first) && drawn(&mut quiet, DEVICE) != first);
        }
    }
}
