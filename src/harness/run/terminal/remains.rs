//! A program's processes once its transcript is whole, and how they are ended.

use std::time::{Duration, Instant};

use super::halt::Halt;
use super::waiting::patience::{BETWEEN_CLOCKED_LOOKS, TO_END, TO_END_AT_WORK};
use crate::harness::os::clock::Clock;
use crate::harness::os::pty::Pty;
use crate::harness::os::supervisor::Supervisor;
use crate::harness::os::{State, probe};
use crate::harness::support::interrupt;

const FIRST_NAP: Duration = Duration::from_micros(200);

pub struct Remains {
    /// It comes first, as the supervisor cannot end before its tracer has let the processes go.
    pub clock: Option<Box<dyn Clock>>,
    pub supervisor: Supervisor,
    pub pty: Pty,
}

/// What a program that was asked to end is doing.
enum Doing {
    Work,
    /// Something may still wake it.
    Sleep,
    Nothing,
}

impl Remains {
    pub fn kill(self) {
        drop(self.clock);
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
        let started = Instant::now();
        let deadline = self.clock.as_mut().map_or(Duration::ZERO, |clock| {
            clock.note_typed();
            clock.now() + TO_END
        });
        let mut probe = None;
        let mut has_ended = false;
        let mut nap = FIRST_NAP;
        let mut slept = Duration::ZERO;
        while slept < TO_END && started.elapsed() < TO_END_AT_WORK && !interrupt::is_raised() {
            let last_look = Instant::now();
            let is_served =
                self.clock.as_mut().map_or(Ok(false), |clock| clock.serve(&self.pty, nap))?;
            if !is_served {
                self.pty.nap(&self.supervisor, Some(nap), false);
            }
            nap = BETWEEN_CLOCKED_LOOKS.min(nap * 2);
            has_ended = has_ended || self.supervisor.status().is_some();
            if has_ended && !self.supervisor.has_survivors() {
                break;
            }
            let doing = match &mut self.clock {
                Some(clock) => let_time_pass(clock.as_mut(), &self.pty, deadline, has_ended)?,
                None => doing_by(
                    probe
                        .get_or_insert_with(|| {
                            crate::harness::os::system::probe_for(&self.supervisor)
                        })
                        .as_mut(),
                    &self.pty,
                ),
            };
            // A full terminal holds a program up, which then only looks idle.
            let has_printed = self.pty.read(&mut [0; 4096])? > 0;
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

fn doing_by(probe: &mut dyn probe::Probe, pty: &Pty) -> Doing {
    let activity = probe.look(pty);
    let may_wake =
        activity.awaits_outside || activity.timers.iter().any(|timer| timer.timeout <= TO_END);
    match activity.state {
        State::Running => Doing::Work,
        State::Unknown => Doing::Sleep,
        _ if may_wake => Doing::Sleep,
        _ => Doing::Nothing,
    }
}

/// `is_end_known` tells whether the supervisor has reported the end of the first process.
fn let_time_pass(
    clock: &mut dyn Clock,
    pty: &Pty,
    deadline: Duration,
    is_end_known: bool,
) -> Result<Doing, Halt> {
    let Some(rest) = clock
        .look(pty, crate::harness::os::clock::Care::Thorough)?
        .filter(|rest| rest.has_ended == is_end_known)
    else {
        return Ok(Doing::Work);
    };
    match rest.next_due.filter(|due| *due <= deadline) {
        _ if rest.request.is_some() => Ok(Doing::Sleep),
        Some(due) => Ok(clock.advance_to(due).map(|()| Doing::Work)?),
        None => Ok(Doing::Nothing),
    }
}
