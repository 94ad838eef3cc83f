//! What the system shows of a program's processes at one moment.

use std::fmt::{self, Display};
use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub struct Activity {
    pub state: State,
    pub timers: Vec<Timer>,
    /// Whether the first thread of a process is itself in `read` on the terminal.
    pub main_thread_reads: bool,
    /// Whether a thread waits for something that may come at any time, such as a server's reply.
    pub awaits_outside: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Running,
    /// All are asleep, and one is reading the terminal.
    Reading,
    /// All are asleep, and none is reading the terminal.
    Elsewhere,
    /// All are asleep, and a signal such as Ctrl-Z has stopped one in the foreground.
    Suspended,
    Unknown,
}

/// What sets one timer after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Thread(u32),
    /// Go hands its event loop from thread to thread.
    EventLoop {
        process: u32,
        descriptor: u32,
    },
    /// The timers of this process that send a signal.
    Alarms(u32),
}

/// The timeout of a sleeping thread, or an alarm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timer {
    pub owner: Owner,
    /// This differs each time that the timer is set.
    pub sleep: u64,
    /// This is the timeout as it was set, or what is left of it if it was set as a deadline.
    pub timeout: Duration,
    /// Whether it is a timed wait on a lock, in a thread that is not the first of its process.
    pub is_helpers: bool,
    /// Whether a key can end it: its thread reads the terminal, or is a main event loop, to which
    /// another process may pass keys on, as in Neovim.
    pub awaits_keys: bool,
}

impl Activity {
    pub fn of(state: State) -> Self {
        Self { state, timers: Vec::new(), main_thread_reads: false, awaits_outside: false }
    }
}

impl Display for Activity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self.state {
            State::Running => "running",
            State::Reading => "reading the terminal",
            State::Elsewhere => "asleep, and not reading the terminal",
            State::Suspended => "suspended",
            State::Unknown => "the system does not say",
        })?;
        self.timers.iter().try_for_each(|timer| write!(out, ", a timer of {:?}", timer.timeout))?;
        out.write_str(if self.awaits_outside { ", awaiting something outside" } else { "" })
    }
}
