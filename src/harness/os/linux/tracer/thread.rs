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
    /// It is in the exec of the first program, which has no filter yet.
    FirstExec,
    BeforeFirstCall,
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
    pub fn new(id: ThreadId, place: Place) -> Self {
        Self { id, place, misses: MissedTicks::default() }
    }

    /// A `signal` of 0 is none.
    pub fn resume(&self, signal: i32) {
        match self.place {
            Place::Anywhere | Place::Planned(..) => Tracee(self.id.thread).run(signal),
            _ => Tracee(self.id.thread).run_to_call(signal),
        };
    }
}
