//! Lets the program's time pass, from rest to rest, until a wait has reached its goal.

use std::time::Duration;

use super::Clocked;
use super::passage::{Course, Passage, is_polling};
use super::patience::{BETWEEN_LOOKS, FOR_A_PROMPT};
use crate::harness::os::clock::{Care, Rest};
use crate::harness::run::terminal::crew::Duty;
use crate::harness::run::terminal::halt::Halt;
use crate::harness::run::terminal::link::Link;
use crate::harness::run::terminal::prompt::Response;
use crate::harness::transcript::{Broken, Doubt, Expectation, Limit, Stall};

/// What time goes on for, once the fixed length has passed.
#[derive(Clone, Copy)]
pub enum Until<'a> {
    Nothing,
    /// The program has read what was typed.
    Taken,
    /// It has read that, and this time has come too unless the terminal is gathering a line.
    NextKey(Duration),
    /// It has also turned to the terminal for more.
    Turned {
        needs_prompt: bool,
        next_is_signal: bool,
    },
    Shown(&'a Expectation),
    Helped(&'a Duty),
}

impl Clocked {
    /// Lets `length` pass, and then as much time as it takes to reach `until`.
    pub(super) fn pass(
        &mut self,
        link: &mut Link,
        length: Duration,
        until: Until,
    ) -> Result<(), Halt> {
        link.begin_wait();
        let began = self.clock.now();
        let mut earliest_end = began + length;
        let mut passage = Passage::until(earliest_end);
        // This is the last rest, with the real time at which it was found.
        let mut last_rest: Option<(Rest, Duration)> = None;
        if std::mem::take(&mut self.has_just_typed) {
            link.pty.hand_over_input()?;
            self.nap(link, BETWEEN_LOOKS)?;
        }
        let mut rest = self.look_for_rest(link, Care::Quick)?;
        let mut has_jumped = false;
        loop {
            if let Some(at) = rest.take() {
                let real = link.timeout.used();
                // Only at a rest is it known what the last key has made of the terminal's modes.
                if let Until::NextKey(time) = until
                    && last_rest.is_none()
                    && time > earliest_end
                    && !link.pty.modes()?.gathers_lines
                {
                    (earliest_end, passage) = (time, Passage::until(time));
                }
                last_rest = Some((at, real));
                self.note_stirs(link, &at);
                let is_there = passage.is_time_up(&at)
                    && self.has_reached(link, until, &at, at.now - earliest_end)?;
                if at.request.is_some() {
                    link.note_doubt(Doubt::Connection);
                    let address = &mut link.builder.timing().outside_address;
                    *address =
                        address.take().or_else(|| self.clock.awaited_address().map(Into::into));
                }
                let course = passage.course_at(&at, is_there, real);
                link.trace.add(format_args!("look: {at} -> {course}"));
                match course {
                    Course::AdvanceTo(now) => {
                        if at.now == began {
                            link.output_at_first_jump = Some(link.output().len());
                        }
                        self.clock.advance_to(now)?;
                        has_jumped = true;
                        rest =
                            at.next_due.is_none_or(|due| due > now).then_some(Rest { now, ..at });
                    }
                    // Only a jump may go by a presumed rest.
                    _ if at.is_presumed => rest = self.look_for_rest(link, Care::Thorough)?,
                    Course::Done => {
                        // Even if no time has passed, the program has slept, and so is not spinning.
                        if !has_jumped {
                            self.clock.advance_to(at.now)?;
                        }
                        self.window = link.model.window();
                        return Ok(());
                    }
                    Course::Hold => link.note_asleep(),
                    Course::GiveUp => {
                        let limit =
                            at.next_due.map_or(Limit::NoTimer(at.now - began), |_| Limit::Day);
                        return Err(Broken::Stalled(never_reached(link, until, limit)).into());
                    }
                }
            }
            if link.timeout.check().is_err() {
                let limit = link.timeout.limit;
                let stall = match last_rest.filter(|(_, real)| *real > limit / 2) {
                    None => Stall::NeverSleeps(limit, self.clock.busiest_process()),
                    Some((rest, _)) if rest.request.is_some() => {
                        Stall::AwaitsOutside(limit, self.clock.awaited_address().map(Into::into))
                    }
                    Some((rest, _)) if rest.now < earliest_end => Stall::TooManyTimers(limit),
                    Some((rest, _)) => never_reached(
                        link,
                        until,
                        Limit::Timeout { real: limit, own: rest.now - began },
                    ),
                };
                return Err(Broken::Stalled(stall).into());
            }
            if rest.is_none() {
                has_jumped = false;
                self.nap(link, BETWEEN_LOOKS)?;
                rest = self.look_for_rest(link, Care::Quick)?;
            }
        }
    }

    fn note_stirs(&self, link: &mut Link, rest: &Rest) {
        let since_input = |time: Duration| time.saturating_sub(self.input_at.unwrap_or_default());
        let (next_due, output) = (rest.next_due.map(since_input), link.output().len());
        link.builder.timing().stirs.note(since_input(rest.now), next_due, output);
    }

    /// `overtime` has passed since the fixed length.
    fn has_reached(
        &mut self,
        link: &mut Link,
        until: Until,
        rest: &Rest,
        overtime: Duration,
    ) -> Result<bool, Halt> {
        let (needs_prompt, next_is_signal) = match until {
            Until::Nothing => return Ok(true),
            Until::Shown(awaited) => return Ok(link.shows(awaited)),
            Until::Helped(duty) => return Ok(link.crew.is_ready(duty)),
            _ if link.is_output_stopped()? => return Ok(true),
            Until::Taken | Until::NextKey(_) => return Ok(!link.pty.has_unread_input()?),
            Until::Turned { needs_prompt, next_is_signal } => (needs_prompt, next_is_signal),
        };
        let has_turned =
            !link.pty.has_unread_input()? && (self.clock.is_reading(&link.pty) || is_polling(rest));
        self.has_ever_turned |= has_turned;
        // The timer of a service wakes only a program that is waiting for a reply.
        let sleeps_for_good = rest.own_next_due.is_none()
            && rest.request.is_none()
            && (rest.next_due.is_none() || !self.clock.awaits_socket(&link.pty));
        if !has_turned {
            // Ctrl-C is for a program that sleeps for good.
            return Ok(sleeps_for_good && next_is_signal);
        }
        // A thread that is always reading can hide work, so `prompt` has a say.
        if let Some(prompt) = link.session.settings.prompt.as_ref().filter(|_| needs_prompt) {
            self.window = link.model.window();
            let response =
                Response { window: self.window.as_deref(), so_far: link.builder.so_far() };
            if !response.is_past_the_input() && !response.ends_like(&prompt.pattern) {
                if !sleeps_for_good && overtime < FOR_A_PROMPT {
                    return Ok(false);
                }
                link.note_doubt(Doubt::PromptDiffers);
            }
        }
        Ok(true)
    }
}

fn never_reached(link: &Link, until: Until, limit: Limit) -> Stall {
    match until {
        Until::Shown(awaited) => Stall::NeverShows(link.missed(awaited), limit),
        Until::Helped(_) => Stall::NeverHelps(limit),
        Until::Taken | Until::NextKey(_) => Stall::NeverTakesKey(limit),
        Until::Turned { .. } | Until::Nothing => Stall::NeverTurns(limit),
    }
}
