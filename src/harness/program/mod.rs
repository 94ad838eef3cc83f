//! Runs a program, in memory or on a terminal, with a typist, and returns the transcript.

pub mod build;
mod context;
pub mod exit_guard;
#[cfg(unix)]
mod keeper;
mod memory;
mod priority;
mod tape;
#[cfg(unix)]
mod terminal;

use std::path::Path;

pub use context::{Context, Program, Status};
pub use memory::{Input, Output, Watch};

use super::config::Target;
use super::error::{Error, Result};
use super::filter;
use super::session::Session;
use super::transcript::{Broken, Echo, Transcript};
use tape::Tape;

/// Gives a program its lines: a `.in` file, a person recording, or the generator.
pub trait Typist: Send {
    /// The line to type now, without its LF, or `None` for the end of input.
    fn next_line(&mut self, so_far: &Transcript, echo: Echo) -> Option<&str>;

    /// Sees the screen each time it grows.
    fn watch(&mut self, _so_far: &Transcript) {}

    /// Sees the final screen, and says how many lines were left over.
    fn finish(&mut self, _run: &Transcript) -> usize {
        0
    }
}

/// Runs the program of `session` once. An error means that no session of it could run.
pub fn run(
    root: &Path,
    session: &Session,
    typist: Box<dyn Typist>,
    watch: &Watch,
) -> Result<Transcript> {
    let tape = Tape::new(typist);
    match &session.settings.target {
        Some(Target::Memory(program)) => memory::run(root, program, session, tape, watch),
        #[cfg(unix)]
        Some(Target::Command(command)) => terminal::run(root, session, command, tape),
        _ => {
            let (place, folder) = (session.settings.origin("command"), root.display());
            Err(Error::new(
                format_args!(
                    "{place}`command` needs a Unix pseudo-terminal, which this system lacks"
                ),
                format_args!(
                    "run the sessions of {folder} under WSL, or test the program in memory"
                ),
            ))
        }
    }
}

/// The transcript after the filters of `session`, held to the limit of a golden.
pub fn conclude(session: &Session, mut transcript: Transcript) -> Transcript {
    let settings = &session.settings;
    filter::apply_all(settings.filters.iter(), &mut transcript, settings.timeout());
    if transcript.broken.is_none() && transcript.is_too_large() {
        transcript.set_broken(Broken::TooLarge);
    }
    transcript
}

/// The file to run for a command's first word. A bare name is left for the search of `PATH`.
fn locate(program: &str, folder: &Path) -> std::path::PathBuf {
    match program.contains(std::path::is_separator) {
        true => folder.join(program),
        false => program.into(),
    }
}
