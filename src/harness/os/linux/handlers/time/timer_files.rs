//! The kernel's side of a timerfd under the clock.
//!
//! It never runs, and the tracer sets its count of ticks. Its interval holds a tag, by which it is
//! known through any descriptor. Keeping a copy open instead would keep it in the program's epoll sets.

use libc::clockid_t;

use crate::harness::os::linux::proc::{self, ThreadId, number_after, text_after};
use crate::harness::os::linux::tracing::set_ticks;
use crate::harness::support::error::{Error, Result};

#[derive(Clone, Copy)]
pub struct TimerFile {
    pub clock: clockid_t,
    /// 0 until it is first set.
    pub tag: u64,
    ticks: u64,
    process: u32,
    descriptor: i32,
}

impl TimerFile {
    /// Returns `None` if the descriptor is no timerfd.
    pub fn of(owner: ThreadId, descriptor: i32) -> Option<Self> {
        let info = proc::read(owner, &format!("fdinfo/{descriptor}"))?;
        Some(Self {
            clock: number_after(&info, "\nclockid:")?.try_into().ok()?,
            tag: text_after(&info, "\nit_interval: (")?.split_once(',')?.0.parse().ok()?,
            ticks: number_after(&info, "\nticks:")?,
            process: owner.process,
            descriptor,
        })
    }

    /// Finds the timer as it is now, wherever among `processes` it has gone. It returns `None` if the
    /// timer is closed.
    pub fn find_again(&self, processes: impl Iterator<Item = u32>) -> Option<Self> {
        let anywhere = processes.flat_map(|process: u32| {
            proc::descriptors_of(process).map(move |descriptor: i32| (process, descriptor))
        });
        let places = [(self.process, self.descriptor)].into_iter().chain(anywhere);
        let mut files = places.filter_map(|(process, it)| Self::of(ThreadId::main_of(process), it));
        files.find(|file| file.tag == self.tag)
    }

    pub fn add_ticks(&self, ticks: u64) -> Result<()> {
        let copy = proc::copy_descriptor(self.process, self.descriptor).map_err(Into::into);
        copy.and_then(|copy| set_ticks(&copy, self.ticks + ticks)).map_err(|error| {
            Error::new(
                format_args!("`clock` cannot reach the program's timerfd: {error}"),
                proc::REMEDY_FOR_NO_COPY,
            )
        })
    }
}
