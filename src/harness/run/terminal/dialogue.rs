//! Waits for a running program: looks at it again and again, until the policy says to type.

use std::time::Duration;

use super::awaited::Awaited;
use super::halt::Halt;
use super::link::Link;
use super::remains::Remains;
use super::timeout::Timeout;
use super::waiting::patience::{AFTERLIFE, BETWEEN_LATE_LOOKS, QUIET_AFTERLIFE};
use super::waiting::{
    Asked, Before, Decision, FrameWatch, LateWork, Observation, Pace, Response, Shown, WaitGoal,
    WaitPolicy, Watched,
};
use super::watch::ScreenWatch;
use crate::harness::corpus::Session;
use crate::harness::os::clock::Rest;
use crate::harness::os::probe::Probe;
use crate::harness::os::{Activity, State};
use crate::harness::run::concurrency::RunningSession;
use crate::harness::screen::{Key, SignalKey};
use crate::harness::support::error::Result;
use crate::harness::transcript::{Broken, Doubt, Ending, TranscriptBuilder};

pub struct Dialogue<'a> {
    pub session: &'a Session,
    pub link: Link,
    /// The text of a `<wait>` that is the next thing to do.
    pub awaited: Option<Awaited>,
    pub watch: ScreenWatch,
    /// Under the clock: when its next timer is due, as of its last rest.
    pub next_due: Option<Duration>,
    running: RunningSession<'a>,
    probe: Box<dyn Probe>,
    pace: Pace,
    policy: WaitPolicy,
    late_work: LateWork,
    /// Of the wait that is going on.
    goal: WaitGoal,
    asked: Asked,
    /// How much output there was at the last look.
    output_seen: usize,
    /// The time of the last look, if that found it asleep on a timer and had to wait on.
    asleep_at: Option<Duration>,
}

impl<'a> Dialogue<'a> {
    pub fn new(session: &'a Session, mut link: Link, running: RunningSession<'a>) -> Self {
        link.builder.timing().has_clock = link.has_clock();
        let timeout = session.settings.timeout;
        let has_screen = link.model.has_screen();
        Self {
            session,
            awaited: None,
            watch: ScreenWatch::default(),
            next_due: None,
            running,
            probe: crate::harness::os::system::probe_for(&link.supervisor),
            pace: Pace::new(timeout),
            policy: WaitPolicy::new(has_screen, timeout),
            late_work: LateWork::default(),
            goal: WaitGoal::FRAME,
            asked: Asked::NewLine,
            output_seen: 0,
            asleep_at: None,
            link,
        }
    }

    /// `unpressed` are the keys of the last step that the program did not wait for.
    pub fn end(
        mut self,
        mut halt: Halt,
        unpressed: usize,
    ) -> Result<(TranscriptBuilder, Ending, Remains)> {
        if matches!(halt, Halt::Ended(_))
            && let Err(later) =
                self.hear_out_survivors().and_then(|()| self.note_what_was_left(unpressed))
        {
            halt = later;
        }
        let ending = match halt {
            Halt::Ended(status) => Ok(self.link.ending_of(status)),
            Halt::Stopped => {
                if !self.policy.has_seen_it_read() {
                    self.note_doubt(Doubt::NotReading);
                }
                Ok(Ending::Stopped)
            }
            Halt::Broken(broken) => Ok(Ending::Broken(broken)),
            Halt::Failed(error) => Err(error),
        };
        let (builder, remains) = self.link.close();
        Ok((builder, ending?, remains))
    }

    fn note_what_was_left(&mut self, unpressed: usize) -> Result<(), Halt> {
        if self.session.settings.edition.rules().sees_leftovers {
            let keys = unpressed + usize::from(self.link.is_last_key_unread()?);
            self.link.builder.note_what_was_left(self.link.pty.leftovers()?, keys);
        }
        Ok(())
    }

    pub fn wait_for(&mut self, goal: WaitGoal, asked: Asked) -> Result<(), Halt> {
        self.begin_wait(goal, asked);
        self.wait_on()
    }

    /// Goes on with the wait that has begun, until the program is ready.
    fn wait_on(&mut self) -> Result<(), Halt> {
        loop {
            self.link.nap(self.pace.nap())?;
            if self.is_ready()? {
                return Ok(());
            }
            self.check_time()?;
        }
    }

    /// Whether the last wait ended beside a tick or a connection, behind which work can hide.
    pub fn may_be_at_work(&self) -> bool {
        self.policy.has_passed_something_over()
    }

    pub fn has_skipped_a_timer(&self) -> bool {
        self.policy.has_skipped_a_timer()
    }

    pub fn busiest_process(&self) -> Option<String> {
        self.probe.busiest_process()
    }

    /// Follows the wait for a frame, which came after `key` or at the start. It returns when the
    /// screen has stood for a while, and notes a doubt if it did not at first.
    pub fn wait_out_late_work(&mut self, key: Option<Key>) -> Result<(), Halt> {
        if !self.may_be_at_work() || !self.late_work.is_worth_a_watch(key) {
            return Ok(());
        }
        while self.may_be_at_work() && self.changes_by_itself()? {
            self.late_work.has_been_seen = true;
            self.note_doubt(Doubt::LateWork);
            self.check_time()?;
            self.wait_on()?;
        }
        Ok(())
    }

    fn changes_by_itself(&mut self) -> Result<bool, Halt> {
        let started = self.link.program_time();
        let frame = self.watch.fingerprint();
        let mut watch = FrameWatch::of(frame, self.link.timeout.limit);
        loop {
            self.link.nap(self.pace.nap().max(BETWEEN_LATE_LOOKS))?;
            let is_ready = self.look()? != Decision::Wait;
            let waited = self.link.program_time() - started;
            match watch.take_in(self.watch.fingerprint(), waited, is_ready) {
                None => {}
                Some(Watched::Undecided) => {
                    self.wait_on()?;
                    return Ok(self.watch.fingerprint() != frame);
                }
                Some(watched) => return Ok(watched == Watched::Changed),
            }
        }
    }

    pub fn note_doubt(&mut self, doubt: Doubt) {
        self.link.builder.timing().doubt.get_or_insert(doubt);
    }

    pub fn begin_wait(&mut self, goal: WaitGoal, asked: Asked) {
        self.link.timeout = Timeout::new(self.link.timeout.limit);
        self.policy.begin(goal, self.link.program_time());
        self.watch.begin_wait();
        self.pace.expect_output();
        self.goal = goal;
        self.asked = asked;
    }

    pub fn change_goal(&mut self, goal: WaitGoal) {
        self.policy.change_goal(goal);
        self.goal = goal;
    }

    /// How long to leave the program alone before the next look.
    pub fn nap_time(&self) -> Duration {
        self.pace.nap()
    }

    /// Takes one look, and notes how the program was waiting if it is to be typed at.
    pub fn is_ready(&mut self) -> Result<bool, Halt> {
        match self.look()? {
            Decision::Wait => return Ok(false),
            Decision::Type => {}
            Decision::Guess(doubt) => self.note_doubt(doubt),
        }
        // A report suggests a `prompt` from these, which must not quote a hidden value.
        let may_be_quoted = self.link.builder.so_far().unshowable.values.is_empty();
        if self.goal.before == Before::Frame && self.asked != Asked::RestOfLine && may_be_quoted {
            let end = self.response().end();
            self.link.builder.timing().add_prompt(&end);
        }
        Ok(true)
    }

    pub fn look(&mut self) -> Result<Decision, Halt> {
        // The order matters: input first, then the processes, then whatever they printed.
        let has_unread_input = self.link.pty.has_unread_input()?;
        let is_output_stopped = self.link.is_output_stopped()?;
        let has_read_all = !has_unread_input || is_output_stopped;
        let mut activity = if has_read_all {
            self.probe.look(&self.link.pty)
        } else {
            Activity::of(State::Running)
        };
        if is_output_stopped && activity.state == State::Elsewhere {
            activity = Activity { state: State::Reading, main_thread_reads: true, ..activity };
        }
        let has_printed_since = self.link.drain()?;
        if let Some(awaited) = &mut self.awaited {
            awaited.look_at(&mut self.link);
        }
        self.link.check_still_going()?;
        let is_asleep = activity.state != State::Running && !has_printed_since;
        let had_queries = self.link.answer_queries(is_asleep || has_unread_input);

        let has_printed = self.link.output().len() > self.output_seen;
        let mut decision = Decision::Wait;
        if has_read_all && !has_printed_since && !had_queries {
            self.output_seen = self.link.output().len();
            self.check_not_left_suspended(activity.state == State::Suspended)?;
            decision = self.decide(&activity, has_printed)?;
        }
        if decision != Decision::Wait {
            let timing = self.link.builder.timing();
            timing.saw_wait = true;
            timing.saw_timer |= !activity.timers.is_empty();
            timing.saw_connection |= activity.awaits_outside;
        }
        self.count_sleep(is_asleep && !activity.timers.is_empty() && decision == Decision::Wait);
        self.keep_pace(&activity, has_printed || (had_queries && is_asleep));
        Ok(decision)
    }

    /// One look under the clock. `None` unless every thread sleeps, with nothing on its way to it.
    pub fn look_for_rest(&mut self) -> Result<Option<Rest>, Halt> {
        // Each of these two may wake a thread.
        self.link.pty.hand_over_input()?;
        self.link.drain()?;
        let rest = self.link.look_for_rest()?.filter(|rest| !rest.has_ended);
        let has_printed = rest.is_some() && self.link.drain()?;
        self.link.check_still_going()?;
        let is_asleep = rest.is_some() && !has_printed;
        let had_queries = self.link.answer_queries(is_asleep);
        let rest = rest.filter(|_| is_asleep && !had_queries);
        self.next_due = rest.map_or(self.next_due, |rest| rest.next_due);
        match rest {
            Some(rest) => self.check_not_left_suspended(rest.is_suspended)?,
            None => self.keep_pace(&Activity::of(State::Running), false),
        }
        Ok(rest)
    }

    /// Makes room for another session, until the program is next seen to run.
    pub fn note_asleep(&mut self) {
        self.running.set_asleep(true);
    }

    /// Under the clock, `watch` sees only the windows that are asked for.
    pub fn update_window(&mut self) -> Result<(), Halt> {
        self.watch.note_output();
        self.watch.has_changed(&self.link.model, self.session, false)?;
        Ok(())
    }

    /// Of a program that is reading, under the clock. `None` if `prompt` has no say.
    pub fn is_at_prompt(&mut self) -> Result<Option<bool>, Halt> {
        let Some(prompt) = &self.session.settings.prompt else { return Ok(None) };
        self.update_window()?;
        Ok(self.response().is_at(&prompt.pattern, self.asked, Before::Frame, State::Reading))
    }

    fn check_not_left_suspended(&self, is_suspended: bool) -> Result<(), Broken> {
        let was_typed = self.link.model.discipline.signal_keys.contains(&SignalKey::Suspend);
        if is_suspended && was_typed { Err(Broken::Suspended) } else { Ok(()) }
    }

    fn count_sleep(&mut self, is_asleep: bool) {
        let now = self.link.program_time();
        if let Some(since) = std::mem::replace(&mut self.asleep_at, is_asleep.then_some(now)) {
            self.link.builder.timing().slept += now - since;
        }
    }

    fn keep_pace(&mut self, activity: &Activity, has_printed: bool) {
        let now = self.link.program_time();
        if has_printed {
            self.pace.hurry();
        } else {
            self.pace.slow_down(activity, now, self.policy.next_due());
        }
        self.running.note_wait_so_far(self.link.timeout.used());
        self.link.timeout.give_back(|time| self.running.lost_of(time));
        self.running.set_asleep(self.pace.is_asleep());
    }

    fn decide(&mut self, activity: &Activity, has_printed: bool) -> Result<Decision, Halt> {
        let now = self.link.program_time();
        let mut has_changed = has_printed;
        let mut takes_keys = false;
        if self.link.model.has_screen() {
            if has_printed {
                self.watch.note_output();
            }
            // A window that is caught half drawn has not changed. Only `prompt` makes one count.
            if activity.state == State::Running && self.session.settings.prompt.is_none() {
                return Ok(Decision::Wait);
            }
            let is_late = self.link.timeout.used() > self.link.timeout.limit / 2;
            has_changed = self.watch.has_changed(&self.link.model, self.session, is_late)?;
            takes_keys =
                activity.state == State::Elsewhere && !self.link.pty.modes()?.gathers_lines;
        }
        if self.is_time_to_interrupt(activity.state)? {
            return Ok(Decision::Type);
        }
        let (response, before) = (self.response(), self.goal.before);
        let prompt = self.session.settings.prompt.as_ref();
        let at_prompt = prompt
            .and_then(|prompt| response.is_at(&prompt.pattern, self.asked, before, activity.state));
        let shown =
            if activity.state == State::Running { Shown::Nothing } else { response.shown(before) };
        Ok(self.policy.decide(&Observation {
            now,
            activity,
            has_changed,
            shown,
            at_prompt,
            takes_keys,
        }))
    }

    /// Whether the text has come after which a signal key is to cut the program's work short.
    fn is_time_to_interrupt(&self, state: State) -> Result<bool, Halt> {
        let has_come =
            self.goal.next_is_signal && self.awaited.as_ref().is_some_and(Awaited::is_shown);
        Ok(has_come
            && (state == State::Elsewhere
                || (state == State::Reading && self.link.pty.modes()?.gathers_lines)))
    }

    fn response(&self) -> Response<'_> {
        Response { window: self.watch.window(), so_far: self.link.builder.so_far() }
    }

    pub fn check_time(&mut self) -> Result<(), Halt> {
        let Err(timed_out) = self.link.timeout.check() else { return Ok(()) };
        Err(self.watch.restless_rows().map_or(timed_out, Broken::NeverSettles).into())
    }

    /// Lets a process such as `tee` pass on what the program left it.
    pub fn hear_out_survivors(&mut self) -> Result<(), Halt> {
        let mut timeout = Timeout::new(self.link.timeout.limit);
        let mut printed_at = Duration::ZERO;
        self.pace.hurry();
        loop {
            let mut state = State::Elsewhere;
            let has_survivors = self.link.supervisor.has_survivors();
            if has_survivors && self.link.has_clock() {
                state = self.link.look_for_rest()?.map_or(State::Running, |_| State::Elsewhere);
            } else if has_survivors {
                state = self.probe.look(&self.link.pty).state;
            }
            let has_printed = self.link.drain()?;
            let now = timeout.used();
            if has_printed {
                printed_at = now;
            }
            let is_at_rest = match state {
                State::Running => false,
                State::Unknown => now - printed_at > QUIET_AFTERLIFE,
                _ => !has_printed,
            };
            if is_at_rest || (has_survivors && now > AFTERLIFE) {
                return Ok(());
            }
            if !has_survivors {
                timeout.check()?;
            }
            if !self.link.serve_clock(self.pace.nap())? {
                std::thread::sleep(self.pace.nap());
            }
            self.pace.slow_down(&Activity::of(State::Running), now, None);
        }
    }
}
