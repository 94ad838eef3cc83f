//! Runs programs. Everything goes through `Engine`, and no run ever sees its golden.

mod bounds;
mod build;
mod concurrency;
mod engine;
mod job;
mod memory;
mod pool;
#[cfg_attr(not(unix), path = "no_terminal.rs")]
mod terminal;
mod toolchains;

use std::path::{Path, PathBuf};

pub use concurrency::MostAtOnce;
pub use engine::Engine;
pub use job::{Job, Stage};

/// What to start on a terminal.
struct Executable<'a> {
    /// With the session's `args`.
    words: Vec<String>,
    /// The file to run, where the first word is only the name that the program is told it has.
    file: Option<&'a Path>,
    /// Where it runs, unless the session has a sandbox.
    folder: &'a Path,
}

/// The file to run for a command's first word. A bare name is left for the search of `PATH`.
fn locate(program: &str, folder: &Path) -> PathBuf {
    if program.contains(std::path::is_separator) { folder.join(program) } else { program.into() }
}
