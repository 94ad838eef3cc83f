//! Gives up on a shortcut that keeps failing, and still tries it now and then.

/// After so many misses in a row, only every `RETRY`th chance is taken.
#[derive(Default)]
pub struct Misses<const MOST: u32, const RETRY: u32>(u32);

impl<const MOST: u32, const RETRY: u32> Misses<MOST, RETRY> {
    /// Tells whether to take this chance, which counts as a miss until `note_hit` says otherwise.
    pub fn is_worth_a_try(&mut self) -> bool {
        let misses = self.0;
        self.0 = misses.wrapping_add(1);
        misses < MOST || misses.is_multiple_of(RETRY)
    }

    pub fn note_hit(&mut self) {
        self.0 = 0;
    }
}
