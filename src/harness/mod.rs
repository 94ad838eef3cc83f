//! The test harness. It knows nothing of any program under test.
//!
//! The modules are listed in the order in which a session meets them, and each imports only from
//! those above it. `tests/runner/layout.rs` holds them to that.
// What only the command line or the terminal uses is always compiled, to keep `cfg` out of the code.
#![cfg_attr(
    not(all(feature = "cli", feature = "screen", target_os = "linux")),
    allow(dead_code, unused_imports)
)]

mod support;

mod screen;

mod os;

mod transcript;

mod program;

mod corpus;

mod golden;

mod render;

mod run;

mod store;

mod diff;

mod check;

#[cfg(feature = "cli")]
mod explore;

mod report;

mod libtest;

mod live;

#[cfg(feature = "cli")]
mod cli;

mod runner;

pub use live::{Cell, Colour, Finished, Screen, Terminal, TerminalBuilder};
pub use program::{Context, Input, Output, Program, Status};
pub use runner::Runner;
