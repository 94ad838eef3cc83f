//! Has a sleeping thread ask the kernel for its timers, as a debugger would, and then sleep on.

use std::time::Duration;

use super::proc::{self, ThreadId};
use super::processor::{Call, RESTARTS, RESTARTS_UNLESS_HANDLED, Registers, is_interruption};
use super::tracing::{Stop, Tracee, next_stop};
use super::{Alarm, number_after};

/// The answer goes below the 128 bytes under the stack pointer that a function may use.
const BELOW_THE_STACK: u64 = 256;

pub struct Answer {
    /// Of those that are running.
    pub nearest: Option<Duration>,
    /// How often the thread had gone to sleep when it was let go.
    pub sleeps: u64,
}

/// A traced thread, which is let go when this is dropped.
struct Traced {
    thread: Tracee,
    /// One that came for it in the meantime.
    signal: libc::c_int,
}

/// The thread's call is made anew afterwards, so it must have no timeout that matters.
/// `None` if it cannot be traced, or has woken by itself.
pub fn time_left(id: ThreadId, alarms: &[Alarm]) -> Option<Answer> {
    // Elsewhere the registers of a stopped thread no longer tell how its call was interrupted.
    let thread = cfg!(target_arch = "x86_64").then_some(Tracee(id.thread))?;
    thread.seize(0).ok()?;
    let mut traced = Traced { thread, signal: 0 };
    thread.interrupt()?;
    traced.wait_for(Stop::Interrupted)?;
    let asleep = Registers::of(thread)?;
    let result = asleep.result_before_signal().filter(|&result| is_interruption(result))?;
    let times: Option<Vec<Duration>> = alarms.iter().map(|it| traced.ask(*it, asleep)).collect();
    // Calls such as `epoll_wait` would fail, although no handler has run.
    asleep.finish(thread, if result == RESTARTS { result } else { RESTARTS_UNLESS_HANDLED })?;
    if traced.signal == 0 {
        // Only on its way from such a stop does the kernel restart a call.
        thread.interrupt()?;
        thread.run(0)?;
        traced.wait_for(Stop::Interrupted)?;
    }
    // A request waits until the thread has left the processor, so that this stop is counted.
    Registers::of(thread)?;
    let status = proc::read(id, "status")?;
    Some(Answer {
        nearest: times?.into_iter().filter(|left| !left.is_zero()).min(),
        sleeps: number_after(&status, "\nvoluntary_ctxt_switches:\t")?,
    })
}

impl Traced {
    /// The time that is left, which is zero if the timer is not running.
    fn ask(&mut self, alarm: Alarm, asleep: Registers) -> Option<Duration> {
        let (number, which, nanos_per_unit) = match alarm {
            Alarm::Interval => (libc::SYS_getitimer, libc::ITIMER_REAL as u64, 1000),
            Alarm::Created(id) => (libc::SYS_timer_gettime, id, 1),
        };
        let answer_at = (asleep.stack() - BELOW_THE_STACK) & !15;
        asleep.call_again(self.thread, Call { number, args: [which, answer_at, 0, 0, 0, 0] })?;
        for _entry_and_exit in 0..2 {
            self.thread.run_to_call(0)?;
            self.wait_for(Stop::AtCall)?;
        }
        if Registers::of(self.thread)?.result() != 0 {
            return Some(Duration::ZERO);
        }
        let [_, _, seconds, fraction] = self.thread.read_words(answer_at)?;
        Duration::from_secs(seconds).checked_add(Duration::from_nanos(fraction * nanos_per_unit))
    }

    /// `None` if it has stopped in another way, or ended.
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
        self.thread.detach(self.signal);
    }
}
