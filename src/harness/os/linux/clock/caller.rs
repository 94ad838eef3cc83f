//! A thread that has stopped at a call, and what can be done about that call.

use std::time::Duration;

use super::calls::Filter;
use super::dial::Dial;
use super::random::Stream;
use super::spin::Spin;
use super::time::Unit;
use crate::harness::os::linux::proc::ThreadId;
use crate::harness::os::linux::processor::Call;
use crate::harness::os::linux::tracing::Tracee;

pub const BAD_ADDRESS: i64 = -(libc::EFAULT as i64);
pub const INVALID: i64 = -(libc::EINVAL as i64);

/// What the threads of a process share, and a fork copies.
#[derive(Clone)]
pub struct Process {
    pub dial: Dial,
    pub random: Stream,
    pub spin: Spin,
    pub filters: Vec<Filter>,
    pub has_made_threads: bool,
}

pub struct Caller<'a> {
    pub id: ThreadId,
    pub call: Call,
    pub process: &'a mut Process,
}

pub enum Plan<T> {
    /// The kernel makes the call as it is, and gives its errors.
    Pass,
    /// The same, and it will wait for a key.
    PassToWait,
    Answer(i64),
    /// This call is made instead, and at its exit there is something to do.
    Watch(Call, T),
}

impl<T> Plan<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Plan<U> {
        match self {
            Self::Pass => Plan::Pass,
            Self::PassToWait => Plan::PassToWait,
            Self::Answer(result) => Plan::Answer(result),
            Self::Watch(call, then) => Plan::Watch(call, change(then)),
        }
    }
}

impl Caller<'_> {
    pub fn thread(&self) -> Tracee {
        Tracee(self.id.thread)
    }

    /// An argument that is a C `int`.
    pub fn int(&self, index: usize) -> i32 {
        self.call.args[index] as i32
    }

    /// What an argument points to.
    pub fn words<const N: usize>(&self, index: usize) -> Option<[u64; N]> {
        self.thread().read_words(self.call.args[index])
    }

    /// Writes where an argument points, and gives the result for a call that does only that.
    pub fn give<const N: usize>(&self, index: usize, words: [u64; N]) -> i64 {
        self.thread().write_words(self.call.args[index], words).map_or(BAD_ADDRESS, |()| 0)
    }

    /// The same for an argument that may be null.
    pub fn give_if_wanted<const N: usize>(&self, index: usize, words: [u64; N]) -> i64 {
        if self.call.args[index] == 0 { 0 } else { self.give(index, words) }
    }

    pub fn time(&self, index: usize, unit: Unit) -> Option<Duration> {
        unit.time_of(self.words(index)?)
    }

    /// Makes an argument to point to.
    pub fn lend(&mut self, words: [u64; 4]) -> Option<u64> {
        self.process.dial.lend(Tracee(self.id.thread), words)
    }
}
