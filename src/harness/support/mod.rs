//! What any part may need: errors, text files, escaping, wording, interruption, cargo and git.

pub mod cargo;
pub mod edition;
pub mod error;
pub mod escape;
pub mod folder;
#[cfg(feature = "cli")]
pub mod git;
pub mod interrupt;
pub mod span;
pub mod stopwatch;
pub mod text_file;
pub mod trace;
pub mod visible;
pub mod widths;
pub mod wording;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex even after a panic under it: a program under test may panic anywhere.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A hash that is the same in every process of one build.
pub fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Gives a hash that no release changes, in hexadecimal digits.
pub fn sha256_of(bytes: &[u8]) -> String {
    hmac_sha256::Hash::hash(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Property tests that give the same cases on every run.
#[cfg(test)]
pub fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(2026),
        failure_persistence: None,
        ..Default::default()
    }
}
