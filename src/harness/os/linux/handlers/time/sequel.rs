//! What the handler of time has left to do at the exit of a call.

use std::time::Duration;

use super::file_times::{Change, Times};
use super::schedule::Slot;
use super::sockets::Use;
use super::timeouts::CallTimeout;
use super::timers::Accepted;
use crate::harness::os::linux::proc::ThreadId;

/// A thread that is in a watched call.
pub struct Sequel {
    pub thread: ThreadId,
    pub then: Then,
    /// The call ends at this place in the schedule, unless it has no timeout.
    pub slot: Option<Slot>,
    pub is_due: bool,
}

pub enum Then {
    EndWait(CallTimeout),
    /// The wait has no timeout, but an ignored signal must not end it.
    EndEndlessWait,
    /// The thread was held for spinning, for this long.
    EndHold(Duration),
    /// The sleep lasts until all other threads sleep too, and its call then has this result.
    EndYield(i64),
    /// If the call has started or woken a thread, it is that one's turn.
    HandOver,
    CorrectReport,
    /// The call changes these files, if it succeeds.
    Stamp(Vec<Change>),
    ShowTimes(Times),
    SetTimer(Accepted),
    NoteSocket(u64, Use),
    /// The thread has waited for a key in place of its read.
    ReadKey,
    EndRead,
}

impl Then {
    pub fn is_hold(&self) -> bool {
        matches!(self, Self::EndHold(_) | Self::EndYield(_))
    }
}
