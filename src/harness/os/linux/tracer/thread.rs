//! One traced thread: where it is between two stops, and how it is let go.

use super::filters::Filter;
use super::handler::Plan;
use super::ticks::MissedTicks;
use crate::harness::os::linux::call::Call;
use crate::harness::os::linux::proc::ThreadId;
use crate::harness::os::linux::processor::Registers;
use crate::harness::os::linux::tracing::Tracee;

pub struct Thread {
    pub id: ThreadId,
    pub place: Place,
    pub misses: MissedTicks,
}

/// Where a thread is, as far as its next stop at a call goes.
pub enum Place {
    Anywhere,
    /// Its process lacks a filter that all must have. It is followed out of the call that it is in,
    /// and then to its next one, where it can be made to install that.
    BeforeExit,
    BeforeCall,
    /// It has been woken, and its next call will show whether that was a tick.
    Followed,
    /// The handlers have seen this call before the filter has, so their plan waits for its stop.
    Planned(Call, Plan),
    InCall(Box<WatchedCall>),
    /// A signal has ended a call that stood in for its own, which had this first argument. Newer
    /// kernels for aarch64 would restart it with that of the other.
    Restarting(u64),
}

pub struct WatchedCall {
    pub entry: Registers,
    pub has_other_first_argument: bool,
    pub purpose: Purpose,
}

/// Why the exit of a call is awaited.
pub enum Purpose {
    Installing(Filter),
    /// The handlers at these places in their list watch it.
    Handlers(Vec<usize>),
}

impl Thread {
    pub fn new(id: ThreadId) -> Self {
        Self { id, place: Place::Anywhere, misses: MissedTicks::default() }
    }

    /// Whether only a filter would stop it at a call.
    pub fn goes_unwatched(&self) -> bool {
        matches!(self.place, Place::Anywhere | Place::Planned(..))
    }

    /// A `signal` of 0 is none.
    pub fn resume(&self, signal: i32) {
        let tracee = Tracee(self.id.thread);
        if self.goes_unwatched() {
            tracee.run(signal)
        } else {
            tracee.run_to_call(signal)
        };
    }
}
