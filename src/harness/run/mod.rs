//! Runs programs. Everything goes through `Engine`, and no run ever sees its golden.

mod build;
mod crowd;
mod engine;
mod job;
mod memory;
mod pool;
#[cfg(unix)]
mod supervisor;
#[cfg(unix)]
mod terminal;

pub use crowd::Room;
pub use engine::Engine;
pub use job::{Job, Step};
pub use memory::exit_guard;
use std::path::{Path, PathBuf};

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

#[cfg(not(unix))]
mod terminal {
    //! This system has no pseudo-terminals.

    use super::Executable;
    use super::crowd::Seat;
    use crate::harness::corpus::{Root, Session};
    use crate::harness::support::error::{Error, Result};
    use crate::harness::transcript::{Driver, Transcript};

    pub fn run(
        root: &Root,
        session: &Session,
        _: &Executable,
        _: Box<dyn Driver>,
        _: Seat,
    ) -> Result<Transcript> {
        let folder = root.path().display();
        let error = Error::new(
            "`command` needs a Unix pseudo-terminal, which this system lacks",
            format_args!("run the sessions of {folder} under WSL, or test the program in memory"),
        );
        Err(session.settings.blame("command", error))
    }
}
