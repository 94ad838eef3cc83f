//! Takes one look at a program without the clock, and asks the policy what follows from it.

use super::Observed;
use super::awaited::Awaited;
use super::rule::patience::LONGEST_HOLD;
use super::rule::{Asked, Before, Decision, Observation, Shown};
use crate::harness::os::{Activity, State};
use crate::harness::run::terminal::halt::Halt;
use crate::harness::run::terminal::link::Link;
use crate::harness::run::terminal::prompt::Response;

impl Observed {
    /// Takes one look, and notes how the program was waiting if it is to be typed at.
    pub(super) fn is_ready(&mut self, link: &mut Link) -> Result<bool, Halt> {
        match self.look(link)? {
            Decision::Wait => return Ok(false),
            Decision::Type => {}
            Decision::Guess(doubt) => link.note_doubt(doubt),
        }
        // A report suggests a `prompt` from these, which must not quote a hidden value.
        let may_be_quoted = link.builder.so_far().unshowable.values.is_empty();
        if self.goal.before == Before::Frame && self.asked != Asked::RestOfLine && may_be_quoted {
            let end = Response { window: self.watch.window(), so_far: link.builder.so_far() }.end();
            link.builder.timing().add_prompt(&end);
        }
        Ok(true)
    }

    pub(super) fn look(&mut self, link: &mut Link) -> Result<Decision, Halt> {
        // The order matters: input first, then the processes, then whatever they printed.
        let has_unread_input = link.pty.has_unread_input()?;
        let is_output_stopped = link.is_output_stopped()?;
        let has_read_all = !has_unread_input || is_output_stopped;
        let mut activity =
            if has_read_all { self.probe.look(&link.pty) } else { Activity::of(State::Running) };
        if is_output_stopped && activity.state == State::Elsewhere {
            activity = Activity { state: State::Reading, main_thread_reads: true, ..activity };
        }
        let has_printed_since = link.drain()?;
        if let Some(awaited) = &mut self.awaited {
            let now = link.real_time();
            awaited.look_at(link, now);
        }
        link.check_still_going()?;
        let is_asleep = activity.state != State::Running && !has_printed_since;
        let had_queries = self.answer_queries(link, is_asleep || has_unread_input);

        let has_printed = link.output().len() > self.output_seen;
        let mut decision = Decision::Wait;
        if has_read_all && !has_printed_since && !had_queries {
            self.output_seen = link.output().len();
            link.check_not_left_suspended(activity.state == State::Suspended)?;
            decision = self.decide(link, &activity, has_printed)?;
        }
        let state: &dyn std::fmt::Display =
            if has_read_all { &activity } else { &"input is unread" };
        let output = if has_printed { ", and has printed" } else { "" };
        link.trace.add(format_args!("look: {state}{output} -> {decision}"));
        if decision != Decision::Wait {
            let timing = link.builder.timing();
            timing.saw_wait = true;
            timing.saw_timer |= !activity.timers.is_empty();
            timing.saw_connection |= activity.awaits_outside;
        }
        self.count_sleep(
            link,
            is_asleep && !activity.timers.is_empty() && decision == Decision::Wait,
        );
        if has_printed || (had_queries && is_asleep) {
            self.pace.hurry();
        } else {
            self.pace.slow_down(&activity, link.real_time(), self.policy.next_due());
        }
        link.note_pace(self.pace.is_asleep());
        Ok(decision)
    }

    /// Tells whether any queries were unanswered.
    fn answer_queries(&mut self, link: &mut Link, is_asleep: bool) -> bool {
        if link.model.replies.is_empty() {
            self.queried_at = None;
            return false;
        }
        let now = link.real_time();
        if is_asleep || now - *self.queried_at.get_or_insert(now) > LONGEST_HOLD {
            link.send_replies();
            self.queried_at = None;
        }
        true
    }

    fn count_sleep(&mut self, link: &mut Link, is_asleep: bool) {
        let now = link.real_time();
        if let Some(since) = std::mem::replace(&mut self.asleep_at, is_asleep.then_some(now)) {
            link.builder.timing().slept += now - since;
        }
    }

    fn decide(
        &mut self,
        link: &mut Link,
        activity: &Activity,
        has_printed: bool,
    ) -> Result<Decision, Halt> {
        let (now, state) = (link.real_time(), activity.state);
        let prompt = link.session.settings.prompt.as_ref();
        let mut has_changed = has_printed;
        let mut takes_keys = false;
        if link.model.has_screen() {
            if has_printed {
                self.watch.note_output();
            }
            // A window that is caught half drawn has not changed. Only `prompt` makes one count.
            if state == State::Running && prompt.is_none() {
                return Ok(Decision::Wait);
            }
            let is_late = link.timeout.used() > link.timeout.limit / 2;
            has_changed = self.watch.has_changed(&link.model, link.session, is_late)?;
            takes_keys = state == State::Elsewhere && !link.pty.modes()?.gathers_lines;
        }
        if self.is_time_to_interrupt(link, state)? {
            return Ok(Decision::Type);
        }
        let response = Response { window: self.watch.window(), so_far: link.builder.so_far() };
        let before = self.goal.before;
        let at_prompt =
            prompt.and_then(|it| response.is_at(&it.pattern, self.asked, before, state));
        let shown = if state == State::Running { Shown::Nothing } else { response.shown(before) };
        let seen = Observation { now, activity, has_changed, shown, at_prompt, takes_keys };
        Ok(self.policy.decide(&seen))
    }

    /// Whether the text has come after which a signal key is to cut the program's work short. If a
    /// frame comes before that key, a program that takes keys must still finish drawing it.
    fn is_time_to_interrupt(&self, link: &Link, state: State) -> Result<bool, Halt> {
        if !self.goal.next_is_signal || !self.awaited.as_ref().is_some_and(Awaited::is_shown) {
            return Ok(false);
        }
        Ok(match state {
            State::Running => false,
            _ if self.goal.before == Before::Signal => true,
            State::Reading => link.pty.modes()?.gathers_lines,
            State::Elsewhere => true,
            State::Suspended | State::Unknown => false,
        })
    }
}
