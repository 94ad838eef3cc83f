//! Sees out the processes of a run that is over.

use std::time::{Duration, Instant};

use super::crew::Crew;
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
    Grace { asleep: Duration::from_secs(1), at_work: Duration::from_secs(5) };
const FIRST_NAP: Duration = Duration::from_micros(200);
const LONGEST_NAP: Duration = Duration::from_millis(2);

/// How long processes get to end.
#[derive(Clone, Copy)]
pub struct Grace {
    /// They may sleep on timers for so long.
    pub asleep: Duration,
    /// This is real time.
    pub at_work: Duration,
}

/// A run's processes once its transcript is whole.
pub struct Remains {
    /// It comes first, as no supervisor can end before a tracer has let the processes go.
    pub waiter: Box<dyn Waiter>,
    pub crew: Crew,
    pub supervisor: Supervisor,
    pub pty: Pty,
}

/// Processes that have been asked to end.
pub struct Leaving<'a> {
    pub waiter: &'a mut dyn Waiter,
    pub crew: &'a mut Crew,
    pub supervisor: &'a mut Supervisor,
    pub pty: &'a Pty,
}

/// Lets a process such as `tee` pass on what a program that has ended left it, and a service deal
/// with its last request.
pub fn hear_out_survivors(link: &mut Link, waiter: &mut dyn Waiter) -> Result<(), Halt> {
    let patience = link.crew.is_empty().then_some(AFTERLIFE);
    wait_until_asleep(link, waiter, patience)
}

/// Returns when all processes sleep or have gone. Those that are still at work after `patience` are
/// left to it, and without one that is a timeout.
pub fn wait_until_asleep(
    link: &mut Link,
    waiter: &mut dyn Waiter,
    patience: Option<Duration>,
) -> Result<(), Halt> {
    let mut timeout = Timeout::new(link.timeout.limit);
    let mut printed_at = Duration::ZERO;
    let mut nap = FIRST_NAP;
    loop {
        let are_there = !link.supervisor.are_all_gone() || !link.crew.is_empty();
        let are_asleep = if are_there { waiter.are_all_asleep(link)? } else { Some(true) };
        let has_printed = link.drain()?;
        let now = timeout.used();
        if has_printed {
            printed_at = now;
        }
        let is_over = are_asleep.unwrap_or(now - printed_at > QUIET_AFTERLIFE) && !has_printed;
        if is_over || (are_there && patience.is_some_and(|patience| now > patience)) {
            return Ok(());
        }
        if are_there {
            waiter.idle(&link.pty, &link.supervisor, nap)?;
            nap = LONGEST_NAP.min(nap * 2);
        }
        if !are_there || patience.is_none() {
            timeout.check()?;
        }
    }
}

impl Remains {
    pub fn kill(self) {
        drop(self.waiter);
        drop(self.crew);
        self.pty.close(self.supervisor);
    }

    /// Sends SIGTERM first, to the program and then to the services, and leaves each a moment in
    /// which to write such things as coverage.
    pub fn end_gently(mut self) {
        let Self { waiter, crew, supervisor, pty } = &mut self;
        let mut leaving = Leaving { waiter: &mut **waiter, crew, supervisor, pty };
        // Whatever goes wrong now, the run is over and its golden is fixed.
        if leaving.supervisor.status().is_none() && pty.ask_to_end() {
            let _ = leaving.wait_for_the_program(AFTER_SIGTERM);
        }
        if leaving.crew.ask_to_end() {
            let _ = leaving.wait(AFTER_SIGTERM, |leaving| leaving.crew.running() == 0);
        }
        self.kill();
    }
}

impl Leaving<'_> {
    /// Waits until all the program's processes have gone or their time is up, and tells what they
    /// were doing last.
    pub fn wait_for_the_program(&mut self, grace: Grace) -> Result<Doing, Halt> {
        self.wait(grace, |leaving| leaving.supervisor.are_all_gone())
    }

    fn wait(&mut self, grace: Grace, have_gone: fn(&mut Self) -> bool) -> Result<Doing, Halt> {
        self.waiter.note_signal();
        let started = Instant::now();
        let mut nap = FIRST_NAP;
        let mut slept = Duration::ZERO;
        while slept < grace.asleep {
            interrupt::check().map_err(Halt::Failed)?;
            if started.elapsed() > slept + grace.at_work {
                return Ok(Doing::Work);
            }
            let last_look = Instant::now();
            self.waiter.idle(self.pty, self.supervisor, nap)?;
            nap = LONGEST_NAP.min(nap * 2);
            let has_stirred = self.crew.attend()?;
            if have_gone(self) {
                return Ok(Doing::Nothing);
            }
            let has_ended = self.supervisor.status().is_some();
            let doing = self.waiter.let_end(self.pty, grace.asleep, has_ended)?;
            // A full terminal holds a program up, which then only looks idle.
            let has_printed = self.pty.read(&mut [0; 4096])? > 0;
            match doing {
                _ if has_printed || has_stirred => nap = FIRST_NAP,
                Doing::Work => {}
                Doing::Sleep => slept += last_look.elapsed(),
                Doing::Spin | Doing::Nothing => return Ok(doing),
            }
        }
        Ok(Doing::Sleep)
    }
}
