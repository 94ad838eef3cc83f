//! Sees out the processes of a run that is over.

use std::time::{Duration, Instant};

use super::halt::Halt;
use super::link::Link;
use super::timeout::Timeout;
use super::waiter::{Doing, Waiter};
use crate::harness::os::pty::Pty;
use crate::harness::os::supervisor::Supervisor;
use crate::harness::support::interrupt;

/// Processes that outlive the program may stay busy for this long before they are killed.
const AFTERLIFE: Duration = Duration::from_secs(1);
/// Where the system does not show whether they are busy, this much silence stands for sleep.
const QUIET_AFTERLIFE: Duration = Duration::from_millis(200);
/// After SIGTERM a program gets this long to sleep on timers.
const TO_END: Duration = Duration::from_secs(1);
/// It gets this long in all.
const TO_END_AT_WORK: Duration = Duration::from_secs(5);
const FIRST_NAP: Duration = Duration::from_micros(200);
const LONGEST_NAP: Duration = Duration::from_millis(2);

/// A program's processes once its transcript is whole.
pub struct Remains {
    /// It comes first, as the supervisor cannot end before a tracer has let the processes go.
    pub waiter: Box<dyn Waiter>,
    pub supervisor: Supervisor,
    pub pty: Pty,
}

/// Lets a process such as `tee` pass on what a program that has ended left it.
pub fn hear_out_survivors(link: &mut Link, waiter: &mut dyn Waiter) -> Result<(), Halt> {
    let mut timeout = Timeout::new(link.timeout.limit);
    let mut printed_at = Duration::ZERO;
    let mut nap = FIRST_NAP;
    loop {
        let has_survivors = link.supervisor.has_survivors();
        let are_asleep = if has_survivors { waiter.are_all_asleep(&link.pty)? } else { Some(true) };
        let has_printed = link.drain()?;
        let now = timeout.used();
        if has_printed {
            printed_at = now;
        }
        let is_over = are_asleep.unwrap_or(now - printed_at > QUIET_AFTERLIFE) && !has_printed;
        if is_over || (has_survivors && now > AFTERLIFE) {
            return Ok(());
        }
        if has_survivors {
            waiter.idle(&link.pty, &link.supervisor, nap)?;
            nap = LONGEST_NAP.min(nap * 2);
        } else {
            timeout.check()?;
        }
    }
}

impl Remains {
    pub fn kill(self) {
        drop(self.waiter);
        self.pty.close(self.supervisor);
    }

    /// Sends SIGTERM first, and leaves a moment in which to write such things as coverage.
    pub fn end_gently(mut self) {
        if self.pty.ask_to_end() {
            // Whatever goes wrong now, the run is over and its golden is fixed.
            let _ = self.wait_for_the_end();
        }
        self.kill();
    }

    fn wait_for_the_end(&mut self) -> Result<(), Halt> {
        let Self { waiter, supervisor, pty } = self;
        let started = Instant::now();
        waiter.note_signal();
        let mut has_ended = false;
        let mut nap = FIRST_NAP;
        let mut slept = Duration::ZERO;
        while slept < TO_END && started.elapsed() < TO_END_AT_WORK && !interrupt::is_raised() {
            let last_look = Instant::now();
            waiter.idle(pty, supervisor, nap)?;
            nap = LONGEST_NAP.min(nap * 2);
            has_ended = has_ended || supervisor.status().is_some();
            if has_ended && !supervisor.has_survivors() {
                break;
            }
            let doing = waiter.let_end(pty, TO_END, has_ended)?;
            // A full terminal holds a program up, which then only looks idle.
            let has_printed = pty.read(&mut [0; 4096])? > 0;
            match doing {
                _ if has_printed => nap = FIRST_NAP,
                Doing::Work => {}
                Doing::Sleep => slept += last_look.elapsed(),
                Doing::Nothing => break,
            }
        }
        Ok(())
    }
}
