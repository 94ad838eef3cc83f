//! The way to take over the time of a program's processes.

use std::time::{Duration, SystemTime};

use super::pty::Pty;
use super::supervisor::{Startup, Supervisor};
use crate::harness::support::error::{Error, Result};

/// A program whose time passes only when it is told to. All times count from its start.
/// Dropping this kills its processes.
pub trait Clock {
    fn now(&self) -> Duration;

    /// Attends to the program until it may have fallen asleep, and for no longer than `longest`.
    /// False if it has no process left.
    fn serve(&mut self, pty: &Pty, longest: Duration) -> Result<bool>;

    /// `None` unless every thread is asleep.
    fn look(&mut self, pty: &Pty) -> Result<Option<Rest>>;

    /// After a look that found it at rest: whether a thread waits for the terminal.
    fn is_reading(&mut self, pty: &Pty) -> bool;

    /// Moves the time on, no further than the next deadline, and wakes one sleeper if any is due.
    fn advance_to(&mut self, time: Duration) -> Result<()>;

    /// Forgets the polls so far.
    fn note_typed(&mut self);

    /// Whether the system let each run have the same addresses.
    fn has_fixed_addresses(&self) -> bool;
}

/// A program of which every thread is asleep.
#[derive(Clone, Copy, Default)]
pub struct Rest {
    pub now: Duration,
    pub next_due: Option<Duration>,
    /// If it awaits a reply from outside: a number that differs for each request.
    pub request: Option<u64>,
    pub polls: Polls,
    /// Whether a signal such as Ctrl-Z has stopped a process in the foreground.
    pub is_suspended: bool,
    /// Whether the first process has gone, which its supervisor is about to report.
    pub has_ended: bool,
}

/// The last two moments at which the program looked for a key, since it was typed at.
#[derive(Clone, Copy, Default)]
pub struct Polls {
    pub last: Option<Duration>,
    pub before: Option<Duration>,
}

pub enum Failure {
    NotStarted(std::io::Error),
    NoClock(Error),
}

/// Starts a program whose calendar begins at `date`, and whose random numbers come from `seed`.
#[allow(unused_variables, unreachable_code, reason = "only some systems have a clock")]
pub fn start(
    program: &Startup,
    date: SystemTime,
    seed: u64,
) -> Result<(Supervisor, Box<dyn Clock>), Failure> {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    if !super::plain_unix::is_plain_unix() {
        return super::linux::start_under_clock(program, date, seed);
    }
    Err(Failure::NoClock(Error::new(
        "`clock` needs Linux on x86-64 or aarch64, with no emulator in between",
        "run these sessions in a Linux container or virtual machine, or set `clock = false`",
    )))
}
