//! Has a sleeping thread ask the kernel for its timers, as a debugger would, and then sleep on.

use std::time::Duration;

use crate::harness::os::linux::call::{
    Asleep, Call, RESTARTS, RESTARTS_UNLESS_HANDLED, is_interruption,
};
use crate::harness::os::linux::proc::{self, ThreadId, number_after};
use crate::harness::os::linux::processor::Registers;
use crate::harness::os::linux::tracing::{Stop, Tracee, next_stop};

/// The answer goes below the 128 bytes under the stack pointer that a function may use.
const BELOW_THE_STACK: u64 = 256;

/// A timer of a process, as the kernel is asked for it.
#[derive(Clone, Copy)]
pub enum Alarm {
    Interval,
    Created(u64),
}

pub struct Answer {
    /// This is the time left of the nearest timer that is running.
    pub nearest: Option<Duration>,
    /// How often the thread had gone to sleep when it was let go.
    pub sleeps: u64,
}

/// A traced thread, which is let go when this is dropped.
struct Traced {
    thread: Tracee,
    /// One that came for it in the meantime.
    signal: libc::c_int,
    /// The signals that it blocks itself, while all are blocked for it.
    blocked: Option<u64>,
}

/// The thread's call is made anew afterwards, so it must have no timeout that matters. It returns
/// `None` if it cannot be traced, or has woken by itself.
pub fn time_left(id: ThreadId, alarms: &[Alarm]) -> Option<Answer> {
    let thread = Tracee(id.thread);
    let asleep = Asleep::parse(&proc::read(id, "syscall")?)?;
    thread.seize(0).ok()?;
    let mut traced = Traced { thread, signal: 0, blocked: None };
    thread.interrupt()?;
    traced.wait_for(Stop::Interrupted)?;
    Registers::of(thread)?.repeat_interrupted_call(thread, asleep)?;
    // A signal that comes now must interrupt the thread's own call, so it is kept until that begins.
    traced.blocked = thread.block_only(u64::MAX);
    traced.run_to_call()?;
    let times: Option<Vec<Duration>> = alarms.iter().map(|it| traced.ask(*it)).collect();
    traced.stop_before_restart()?;
    // A request waits until the thread has left the processor, so that this stop is counted.
    Registers::of(thread)?;
    let status = proc::read(id, "status")?;
    Some(Answer {
        nearest: times?.into_iter().filter(|left| !left.is_zero()).min(),
        sleeps: number_after(&status, "\nvoluntary_ctxt_switches:\t")?,
    })
}

impl Traced {
    /// The time that is left, which is zero if the timer is not running. The thread is at the entry
    /// of its own call, before and after.
    fn ask(&mut self, alarm: Alarm) -> Option<Duration> {
        let (number, which, nanos_per_unit) = match alarm {
            Alarm::Interval => (libc::SYS_getitimer, libc::ITIMER_REAL as u64, 1000),
            Alarm::Created(id) => (libc::SYS_timer_gettime, id, 1),
        };
        let entry = Registers::of(self.thread)?;
        let answer_at = (entry.stack() - BELOW_THE_STACK) & !15;
        entry.replace_call(self.thread, Call { number, args: [which, answer_at, 0, 0, 0, 0] })?;
        self.run_to_call()?;
        let is_answered = Registers::of(self.thread)?.result() == 0;
        entry.call_again(self.thread, entry.call())?;
        self.run_to_call()?;
        if !is_answered {
            return Some(Duration::ZERO);
        }
        let [_, _, seconds, fraction] = self.thread.read_words(answer_at)?;
        Duration::from_secs(seconds).checked_add(Duration::from_nanos(fraction * nanos_per_unit))
    }

    /// Letting a thread go interrupts it, and at the entry of a call such as `epoll_wait` that would
    /// be an error. So the call is interrupted here, where its result can be mended.
    fn stop_before_restart(&mut self) -> Option<()> {
        self.unblock();
        let entry = Registers::of(self.thread)?;
        self.thread.interrupt()?;
        self.run_to_call()?;
        let result = Registers::of(self.thread)?.result();
        is_interruption(result).then_some(())?;
        let restart = if result == RESTARTS { result } else { RESTARTS_UNLESS_HANDLED };
        entry.finish(self.thread, restart)?;
        // Only on its way from such a stop does the kernel restart a call.
        self.thread.interrupt()?;
        self.thread.run(0)?;
        self.wait_for(Stop::Interrupted)
    }

    fn unblock(&mut self) {
        if let Some(signals) = self.blocked.take() {
            self.thread.block_only(signals);
        }
    }

    fn run_to_call(&mut self) -> Option<()> {
        self.thread.run_to_call(0)?;
        self.wait_for(Stop::AtCall)
    }

    /// Returns `None` if it has stopped in another way, or ended.
    fn wait_for(&mut self, expected: Stop) -> Option<()> {
        loop {
            let Some((_, stop)) = next_stop(Some(self.thread), true).ok()? else { continue };
            if let Stop::Signalled(signal) = stop {
                self.signal = signal;
            }
            return (stop == expected).then_some(());
        }
    }
}

impl Drop for Traced {
    fn drop(&mut self) {
        self.unblock();
        self.thread.detach(self.signal);
    }
}
