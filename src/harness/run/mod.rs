//! Runs programs. Everything goes through `Engine`, and no run ever sees its golden.

mod bounds;
mod build;
mod concurrency;
mod engine;
mod executable;
mod job;
mod locate;
mod memory;
mod pool;
mod standing;
mod stepped;
#[cfg_attr(not(unix), path = "no_terminal.rs")]
mod terminal;
mod toolchains;

pub use concurrency::MostAtOnce;
pub use engine::Engine;
pub use job::{Job, Stage};
pub use standing::{End, Opening, SoFar, Standing};
pub use stepped::SteppedRun;
pub use terminal::remove_abandoned_folders;
