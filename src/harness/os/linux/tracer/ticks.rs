//! Recognises a *tick*: the tracer wakes one thread of a resting program, and that thread's very
//! next call is another timed wait. It can then have woken no other thread, and changed nothing.
//!
//! Most jumps of an idle program are ticks, and after one it is enough to look at that thread.

use super::misses::Misses;
use crate::harness::os::linux::call::Call;
use crate::harness::os::linux::processor::older_calls::{EPOLL_WAIT, POLL, SELECT};

/// Following a thread to its next call costs a stop if that call is no wait, so each thread counts
/// its wakes that were no ticks.
pub type MissedTicks = Misses<3, 16>;

#[derive(Default)]
pub struct Ticks {
    since_rest: SinceRest,
    /// This grows whenever the program may have done anything but tick.
    pub changes: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum SinceRest {
    Nothing,
    /// This thread has been woken, and has made no call yet.
    Woken(u32),
    /// This thread has been woken, and has gone into this wait.
    Ticked(u32, Call),
    #[default]
    Anything,
}

impl Ticks {
    pub fn note_rest(&mut self) {
        // Most calls give no stop, so a thread may have made some since the last one that did.
        self.changes += u64::from(self.only_ticker().is_none());
        self.since_rest = SinceRest::Nothing;
    }

    pub fn note_change(&mut self) {
        self.since_rest = SinceRest::Anything;
        self.changes += 1;
    }

    pub fn note_wake(&mut self, thread: u32, misses: &mut MissedTicks) {
        if misses.is_worth_a_try() && self.since_rest == SinceRest::Nothing {
            self.since_rest = SinceRest::Woken(thread);
        } else {
            self.note_change();
        }
    }

    /// Whether the thread is on its way from a wake to its next call, with all others at rest.
    pub fn follows(&self, thread: u32) -> bool {
        self.since_rest == SinceRest::Woken(thread)
    }

    pub fn follows_one(&self) -> bool {
        matches!(self.since_rest, SinceRest::Woken(_))
    }

    pub fn note_tick(&mut self, thread: u32, wait: Call, misses: &mut MissedTicks) {
        self.since_rest = SinceRest::Ticked(thread, wait);
        misses.note_hit();
    }

    /// Gives the thread that has ticked and its wait, if nothing else has happened since the last rest.
    pub fn only_ticker(&self) -> Option<(u32, Call)> {
        if let SinceRest::Ticked(thread, wait) = self.since_rest {
            Some((thread, wait))
        } else {
            None
        }
    }
}

/// Whether the call does nothing but wait, unlike one that takes a lock or a message.
pub fn only_waits(call: &Call) -> bool {
    match call.number {
        libc::SYS_nanosleep | libc::SYS_clock_nanosleep => true,
        libc::SYS_ppoll | libc::SYS_pselect6 => true,
        libc::SYS_epoll_pwait | libc::SYS_epoll_pwait2 => true,
        libc::SYS_futex => call.is_plain_futex_wait(),
        number => [POLL, SELECT, EPOLL_WAIT].contains(&Some(number)),
    }
}
