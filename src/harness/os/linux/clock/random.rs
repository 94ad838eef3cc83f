//! The random bytes of one process.
//!
//! Goldens depend on them for good, and no crate promises that, so SplitMix64 is written out here.

const STEP: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy)]
pub struct Stream {
    state: u64,
    /// Apart from `state`, so that what a process reads does not change the streams of its children.
    for_children: u64,
}

impl Stream {
    pub fn new(seed: u64) -> Self {
        let mut state = seed;
        Self { state: next(&mut state), for_children: next(&mut state) }
    }

    pub fn for_next_child(&mut self) -> Self {
        Self::new(next(&mut self.for_children))
    }

    pub fn fill(&mut self, bytes: &mut [u8]) {
        for part in bytes.chunks_mut(8) {
            part.copy_from_slice(&next(&mut self.state).to_le_bytes()[..part.len()]);
        }
    }
}

fn next(state: &mut u64) -> u64 {
    *state = state.wrapping_add(STEP);
    let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}
