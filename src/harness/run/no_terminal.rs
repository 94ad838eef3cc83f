//! Stands for `terminal/` on a system that has no pseudo-terminals.

use super::Executable;
use super::concurrency::RunningSession;
use crate::harness::corpus::{Root, Session};
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{Driver, Transcript};

pub fn run(
    root: &Root,
    session: &Session,
    _: &Executable,
    _: Box<dyn Driver>,
    _: RunningSession,
) -> Result<Transcript> {
    let folder = root.path().display();
    let error = Error::new(
        "`command` needs a Unix pseudo-terminal, which this system lacks",
        format_args!("run the sessions of {folder} under WSL, or test the program in memory"),
    );
    Err(session.settings.blame("command", error))
}

pub fn remove_spare_homes() {}
