//! The test harness. It knows nothing of any program under test.
// What only the command line or the terminal uses is always compiled, to keep `cfg` out of the code.
#![cfg_attr(not(all(feature = "cli", target_os = "linux")), allow(dead_code))]

mod cargo_test;
#[cfg(feature = "cli")]
mod cli;
mod config;
mod corpus;
mod diff;
mod engine;
mod error;
mod escape;
#[cfg(feature = "cli")]
mod explore;
mod filter;
#[cfg(any(unix, feature = "cli"))]
mod folder;
mod interrupt;
mod job;
mod open_files;
mod outcome;
mod ownership;
mod pattern;
mod pool;
mod program;
mod report;
mod runner;
mod session;
mod snapshot;
mod suite;
#[cfg(unix)]
mod temp_folder;
mod test_args;
mod text_file;
mod transcript;
mod visible;
mod warning;
mod wording;

pub use program::{Context, Input, Output, Program, Status};
pub use runner::Runner;

/// Property tests that give the same cases on every run.
#[cfg(test)]
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
