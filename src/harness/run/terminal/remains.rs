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
const AFTER_SIGTERM: Grace =
    Grace { asleep: Duration::from_secs(1), in_all: Duration::from_secs(5) };
const FIRST_NAP: Duration = Duration::from_micros(200);
const LONGEST_NAP: Duration = Duration::from_millis(2);

/// How long a program gets to end.
#[derive(Clone, Copy)]
pub struct Grace {
    /// It may sleep on timers for so long.
    pub asleep: Duration,
    /// This is real time.
    pub in_all: Duration,
}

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

/// Returns when a signal has had its effect on all processes.
pub fn wait_until_asleep(link: &mut Link, waiter: &mut dyn Waiter) -> Result<(), Halt> {
    link.begin_wait();
    loop {
        waiter.idle(&link.pty, &link.supervisor, LONGEST_NAP)?;
        let is_gone = link.supervisor.status().is_some() && !link.supervisor.has_survivors();
        let are_asleep = if is_gone { Some(true) } else { waiter.are_all_asleep(&link.pty)? };
        if !link.drain()? && are_asleep.unwrap_or(link.timeout.used() > QUIET_AFTERLIFE) {
            return Ok(());
        }
        link.timeout.check()?;
    }
}

/// Waits until all the program's processes have gone or their time is up, and tells what they were
/// doing last.
pub fn wait_for_the_end(
    waiter: &mut dyn Waiter,
    pty: &Pty,
    supervisor: &mut Supervisor,
    grace: Grace,
) -> Result<Doing, Halt> {
    let started = Instant::now();
    let mut nap = FIRST_NAP;
    let mut slept = Duration::ZERO;
    while slept < grace.asleep && started.elapsed() < grace.in_all {
        interrupt::check().map_err(Halt::Failed)?;
        let last_look = Instant::now();
        waiter.idle(pty, supervisor, nap)?;
        nap = LONGEST_NAP.min(nap * 2);
        let has_ended = supervisor.status().is_some();
        if has_ended && !supervisor.has_survivors() {
            return Ok(Doing::Nothing);
        }
        let doing = waiter.let_end(pty, grace.asleep, has_ended)?;
        // A full terminal holds a program up, which then only looks idle.
        let has_printed = pty.read(&mut [0; 4096])? > 0;
        match doing {
            _ if has_printed => nap = FIRST_NAP,
            Doing::Work => {}
            Doing::Sleep => slept += last_look.elapsed(),
            Doing::Spin | Doing::Nothing => return Ok(doing),
        }
    }
    Ok(if slept > grace.in_all.min(grace.asleep) / 2 { Doing::Sleep } else { Doing::Work })
}

impl Remains {
    pub fn kill(self) {
        drop(self.waiter);
        self.pty.close(self.supervisor);
    }

    /// Sends SIGTERM first, and leaves a moment in which to write such things as coverage.
    pub fn end_gently(mut self) {
        if self.pty.ask_to_end() {
            self.waiter.note_signal();
            // Whatever goes wrong now, the run is over and its golden is fixed.
            let _ =
                wait_for_the_end(&mut *self.waiter, &self.pty, &mut self.supervisor, AFTER_SIGTERM);
        }
        self.kill();
    }
}
