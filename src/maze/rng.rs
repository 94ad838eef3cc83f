//! The random numbers that make a seed give the same maze everywhere.

/// A 31-bit linear congruential generator.
pub struct Rng {
    /// The bit above the 31 never reaches a lower one, so it is dropped only on the way out.
    state: u32,
}

impl Rng {
    /// How many values one step can yield.
    const RANGE: u32 = 32768;

    /// Starts from `seed` modulo 2^31.
    pub fn new(seed: u64) -> Self {
        Self { state: seed as u32 }
    }

    /// Takes one step and yields its 15 bits.
    pub fn step(&mut self) -> u32 {
        self.state = self.state.wrapping_mul(1_103_515_245).wrapping_add(12345);
        (self.state >> 16) % Self::RANGE
    }

    /// A number from 0 to `bound - 1`.
    pub fn below(&mut self, bound: usize) -> usize {
        let bound = bound as u32;
        let mut drawn = self.step();
        if bound > Self::RANGE {
            drawn = drawn * Self::RANGE + self.step();
        }
        (drawn % bound) as usize
    }
}
