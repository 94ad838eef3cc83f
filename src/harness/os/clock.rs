//! The way to take over the time of a program's processes.

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::pty::Pty;
use super::supervisor::{Failure, Origin, Supervisor};
use crate::harness::support::edition::Rules;
use crate::harness::support::error::Result;

/// What the clock shows a program.
pub struct ClockSetup {
    /// The calendar begins here.
    pub date: SystemTime,
    /// The random numbers follow from this.
    pub seed: u64,
    pub rules: &'static Rules,
    /// The list of users names this as the home.
    pub home: PathBuf,
    /// These are removed after the run.
    pub own_folders: Vec<PathBuf>,
    /// Whether files have been copied into those, with `date` as their time.
    pub has_copies: bool,
}

/// A program whose time passes only when it is told to. All times count from its start.
/// Its helpers share the clock. Dropping the clock kills the processes of them all.
pub trait Clock {
    fn now(&self) -> Duration;

    /// Has the supervisor start its program. Every thread must be asleep. Until the program itself
    /// has started, each start sets the time and the date back to where they began.
    fn launch(&mut self, supervisor: &mut Supervisor, origin: Origin) -> Result<(), Failure>;

    /// Attends to the program until it may have fallen asleep, and for no longer than `longest`.
    /// Returns false if the program has no process left.
    fn serve(&mut self, pty: &Pty, longest: Duration) -> Result<bool>;

    /// Returns `None` unless every thread is asleep.
    fn look(&mut self, pty: &Pty, care: Care) -> Result<Option<Rest>>;

    /// Whether all that has happened since the last rest is that a timer has woken one thread,
    /// which has gone to sleep again without another call. It has then printed nothing.
    fn has_only_ticked(&self) -> bool;

    /// Whether a thread waits for the terminal. The last look must have found a rest.
    fn is_reading(&mut self, pty: &Pty) -> bool;

    /// Whether a thread of the program itself waits for a socket. The last look must have found a rest.
    fn awaits_socket(&mut self, pty: &Pty) -> bool;

    /// Whether a thread only seems asleep, and would spin on the time. The last look must have found
    /// a rest.
    fn is_spinning(&self) -> bool;

    /// Moves the time on, no further than the next deadline, and wakes one sleeper if any is due.
    fn advance_to(&mut self, time: Duration) -> Result<()>;

    /// Notes that the program gets a key or a signal, and forgets its polls so far.
    fn note_typed(&mut self);

    /// Whether the system let each run have the same addresses.
    fn has_fixed_addresses(&self) -> bool;

    /// The address from which a reply is awaited, if that is known.
    fn awaited_address(&self) -> Option<&str>;

    /// The name of the process that has run the longest.
    fn busiest_process(&self) -> Option<String>;
}

/// Which threads a look takes in.
#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    /// It passes over the threads that nothing in the program can have woken.
    Quick,
    Thorough,
}

/// A *rest* is a moment at which every thread of the program is asleep.
#[derive(Clone, Copy, Default)]
pub struct Rest {
    pub now: Duration,
    pub next_due: Option<Duration>,
    /// This leaves the timers of helpers out.
    pub own_next_due: Option<Duration>,
    /// This is set while the program awaits a reply from outside, and differs for each request.
    pub request: Option<u64>,
    pub polls: Polls,
    /// Whether a signal such as Ctrl-Z has stopped a process in the foreground.
    pub is_suspended: bool,
    /// Whether the first process has gone, which its supervisor is about to report.
    pub has_ended: bool,
    /// So many helpers still have their first process.
    pub helpers_left: usize,
    /// Whether the look has passed over a thread, which something outside may have woken.
    pub is_presumed: bool,
}

impl Display for Rest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let presumably = if self.is_presumed { "presumably " } else { "" };
        write!(out, "{presumably}asleep at {:?}", self.now)?;
        self.next_due.iter().try_for_each(|due| write!(out, ", a timer at {due:?}"))?;
        self.polls.last.iter().try_for_each(|at| write!(out, ", looked for a key at {at:?}"))?;
        out.write_str(if self.request.is_some() { ", awaiting a reply from outside" } else { "" })
    }
}

/// The last two moments at which the program looked for a key, since it was typed at.
#[derive(Clone, Copy, Default)]
pub struct Polls {
    pub last: Option<Duration>,
    pub before: Option<Duration>,
}
