//! The waiter for a program without the clock. It looks at the program again and again in real
//! time, until the policy in `rule/` says to type.

mod awaited;
mod look;
mod person;
mod rule;
mod watch;

use std::time::Duration;

use super::crew::Duty;
use super::halt::Halt;
use super::link::Link;
use super::person::Person;
use super::secrecy::LastWindow;
use super::waiter::{Doing, Gap, Wait, Waiter};
use crate::harness::os::probe::Probe;
use crate::harness::os::pty::Pty;
use crate::harness::os::supervisor::{Failure, Origin, Supervisor};
use crate::harness::os::{Activity, State, system};
use crate::harness::screen::Key;
use crate::harness::support::error::Error;
use crate::harness::transcript::{Broken, Doubt, Expectation, Glimpse};
use awaited::Awaited;
use rule::patience::{BETWEEN_LATE_LOOKS, QUIET_HELPER, nap_for_a_helper};
use rule::{
    Asked, Before, Decision, FrameWatch, LateWork, Pace, Skips, WaitGoal, WaitPolicy, WatchResult,
};
use watch::ScreenWatch;

pub struct Observed {
    probe: Box<dyn Probe>,
    policy: WaitPolicy,
    pace: Pace,
    late_work: LateWork,
    watch: ScreenWatch,
    /// The text of a `<wait>` that is the next thing to do.
    awaited: Option<Awaited>,
    /// These two belong to the wait that is going on.
    goal: WaitGoal,
    asked: Asked,
    /// How much output there was at the last look.
    output_seen: usize,
    /// The time of the last look, if that found the program asleep on a timer and had to wait on.
    asleep_at: Option<Duration>,
    /// The program's queries have gone unanswered since this time.
    queried_at: Option<Duration>,
}

impl Waiter for Observed {
    fn launch(&mut self, supervisor: &mut Supervisor, origin: Origin) -> Result<(), Failure> {
        if origin != Origin::Program {
            self.probe.add_helper(supervisor.id());
        }
        supervisor.start().map_err(Failure::NotStarted)
    }

    fn wait(&mut self, link: &mut Link, wait: Wait) -> Result<(), Halt> {
        link.trace.add(format_args!("wait: for {}", wait.in_words()));
        match wait {
            Wait::Line { next_is_signal } => {
                self.wait_for(
                    link,
                    WaitGoal { next_is_signal, ..WaitGoal::FRAME },
                    Asked::NewLine,
                )?;
                let may_draw_late = link.model.has_screen()
                    && self.policy.has_passed_something_over()
                    && !link.pty.modes()?.gathers_lines;
                if may_draw_late { self.wait_out_late_work(link, None) } else { Ok(()) }
            }
            Wait::RestOfLine => self.wait_for(link, WaitGoal::KEY, Asked::RestOfLine),
            Wait::EndOfDrawnLine => self.wait_for(link, WaitGoal::FRAME, Asked::RestOfLine),
            Wait::Frame(gap) => {
                self.look_out_for(link, gap.awaited.as_ref());
                self.wait_for(
                    link,
                    WaitGoal { before: Before::Frame, ..self.goal_in(&gap) },
                    Asked::Keys,
                )?;
                // A step that begins with a wait is there for what comes late.
                if gap.awaited.is_some() {
                    Ok(())
                } else {
                    self.wait_out_late_work(link, gap.last_key)
                }
            }
            Wait::Stroke { has_frame: true, .. } | Wait::KeyAfterText => Ok(()),
            Wait::Stroke { gap, may_send_secret, .. } => {
                let mut goal = self.goal_in(&gap);
                if goal.before == Before::Key {
                    goal.skips = Skips::ChordTimers;
                }
                // A step is written by whether masks were shown, so they must have been drawn.
                if link.rules().hides_secrets && self.watch.window().is_some_and(may_send_secret) {
                    goal.before = Before::Frame;
                }
                self.wait_for(link, goal, Asked::Keys)
            }
            // No timer is waited out, as a program tells a click from a long press by one.
            Wait::Part => self.wait_for(link, WaitGoal::PART, Asked::Keys),
            Wait::HeldButton => self.wait_for(link, WaitGoal::KEY, Asked::Keys),
            Wait::Helper(duty) => self.wait_for_helper(link, duty),
            // A session that has such a wait and no clock is refused as it is read.
            Wait::Time(_) => Err(Error::bug().into()),
            Wait::Text { awaited, gap, ends_step } => {
                let before =
                    if gap.next_is_signal && !ends_step { Before::Signal } else { Before::Frame };
                self.wait_for_text(link, awaited, WaitGoal { before, ..self.goal_in(&gap) })
            }
        }
    }

    fn wait_for_person(&mut self, link: &mut Link, person: &mut Person) -> Result<(), Halt> {
        self.hold_key_back(link, person)
    }

    fn write(&mut self, link: &mut Link, bytes: &[u8]) -> Result<(), Halt> {
        self.awaited = None;
        link.write(bytes, Link::nap)
    }

    fn note_signal(&mut self) {
        self.awaited = None;
    }

    fn note_stop(&mut self, link: &mut Link) {
        if !self.policy.has_seen_it_read() {
            link.note_doubt(Doubt::NotReading);
        }
    }

    fn last_window(&self) -> Option<LastWindow<'_>> {
        Some(LastWindow { window: self.watch.window()?, is_drawn: true })
    }

    fn glimpse_of(&self, awaited: &Expectation) -> Option<Glimpse> {
        self.awaited.as_ref()?.glimpse_of(awaited)
    }

    fn idle(&mut self, pty: &Pty, supervisor: &Supervisor, longest: Duration) -> Result<(), Halt> {
        pty.nap(supervisor, &[], Some(longest), false);
        Ok(())
    }

    fn are_all_asleep(&mut self, link: &Link) -> Result<Option<bool>, Halt> {
        let state = self.probe.look(&link.pty).state;
        Ok((state != State::Unknown).then_some(state != State::Running))
    }

    fn let_end(&mut self, pty: &Pty, grace: Duration, _: bool) -> Result<Doing, Halt> {
        let Activity { state, timers, awaits_outside, .. } = self.probe.look(pty);
        Ok(match state {
            State::Running => Doing::Work,
            State::Unknown => Doing::Sleep,
            _ if awaits_outside || timers.iter().any(|timer| timer.timeout <= grace) => {
                Doing::Sleep
            }
            _ => Doing::Nothing,
        })
    }
}

impl Observed {
    pub fn new(link: &Link) -> Self {
        let timeout = link.timeout.limit;
        Self {
            probe: system::probe_for(&link.supervisor),
            policy: WaitPolicy::new(link.model.has_screen(), timeout),
            pace: Pace::new(timeout),
            late_work: LateWork::default(),
            watch: ScreenWatch::default(),
            awaited: None,
            goal: WaitGoal::FRAME,
            asked: Asked::NewLine,
            output_seen: 0,
            asleep_at: None,
            queried_at: None,
        }
    }

    fn goal_in(&self, gap: &Gap) -> WaitGoal {
        let next_is_signal = gap.needs_no_reader(self.policy.has_ever_seen_it_read());
        WaitGoal { next_is_signal, ..WaitGoal::after(gap.last_key) }
    }

    fn wait_for(&mut self, link: &mut Link, goal: WaitGoal, asked: Asked) -> Result<(), Halt> {
        self.begin_wait(link, goal, asked);
        self.wait_on(link)
    }

    fn begin_wait(&mut self, link: &mut Link, goal: WaitGoal, asked: Asked) {
        link.begin_wait();
        self.policy.begin(goal, link.real_time());
        self.watch.begin_wait();
        self.pace.expect_output();
        (self.goal, self.asked) = (goal, asked);
    }

    /// Goes on with the wait that has begun, until the program is ready.
    fn wait_on(&mut self, link: &mut Link) -> Result<(), Halt> {
        loop {
            link.nap(self.pace.nap())?;
            if self.is_ready(link)? {
                return Ok(());
            }
            self.check_time(link)?;
        }
    }

    fn wait_for_helper(&mut self, link: &mut Link, duty: &Duty) -> Result<(), Halt> {
        link.begin_wait();
        let (mut is_ready, mut stirred_at) = (false, Duration::ZERO);
        loop {
            let nap = nap_for_a_helper(link.timeout.used());
            link.nap(nap)?;
            let had_stirred = link.crew.attend()?;
            // A look is dear, and is not taken while there is a plainer reason to wait on.
            is_ready = is_ready || link.crew.is_ready(duty);
            if is_ready && !duty.is_service() {
                return link.check_still_going();
            }
            let is_asleep = if is_ready { self.are_all_asleep(link)? } else { Some(false) };
            let (has_stirred, now) = (link.drain()?, link.timeout.used());
            link.check_still_going()?;
            stirred_at = if had_stirred || has_stirred { now } else { stirred_at };
            let is_quiet = duty.has_port() || now.saturating_sub(stirred_at) > QUIET_HELPER;
            if is_asleep.map_or(is_quiet, |is_asleep| is_asleep && !has_stirred) {
                return Ok(());
            }
            link.note_pace(false);
            link.timeout.check()?;
        }
    }

    fn look_out_for(&mut self, link: &mut Link, text: Option<&Expectation>) {
        if !self.awaited.as_ref().zip(text).is_some_and(|(known, text)| known.is_for(text)) {
            self.awaited = text.map(|text| Awaited::new(text, link.real_time()));
        }
    }

    /// Returns once the text is to be seen while the program is waiting.
    fn wait_for_text(
        &mut self,
        link: &mut Link,
        text: &Expectation,
        goal: WaitGoal,
    ) -> Result<(), Halt> {
        self.look_out_for(link, Some(text));
        self.begin_wait(link, goal, Asked::Keys);
        loop {
            link.nap(self.pace.nap())?;
            // The text says when, so this is no guess.
            if self.look(link)? != Decision::Wait && link.shows(text) {
                self.awaited = None;
                return Ok(());
            }
            match self.check_time(link) {
                Err(_) if !link.shows(text) => {
                    return Err(Halt::Broken(match self.glimpse_of(text) {
                        Some(glimpse) => Broken::PassedBy(text.in_words(), glimpse),
                        None => Broken::NeverShown(link.missed(text), link.timeout.limit),
                    }));
                }
                in_time => in_time?,
            }
        }
    }

    /// Work can hide behind a tick or a connection. So if the wait for a frame has ended beside one,
    /// this returns when the screen has stood for a while, and notes a doubt if it did not at first.
    fn wait_out_late_work(&mut self, link: &mut Link, last_key: Option<Key>) -> Result<(), Halt> {
        if !self.policy.has_passed_something_over() || !self.late_work.is_worth_a_watch(last_key) {
            return Ok(());
        }
        link.trace.add(format_args!("wait: for work that a tick or a connection may hide"));
        while self.policy.has_passed_something_over() && self.changes_by_itself(link)? {
            self.late_work.has_been_seen = true;
            link.note_doubt(Doubt::LateWork);
            self.check_time(link)?;
            self.wait_on(link)?;
        }
        Ok(())
    }

    fn changes_by_itself(&mut self, link: &mut Link) -> Result<bool, Halt> {
        let started = link.real_time();
        let frame = self.watch.fingerprint();
        let mut watch = FrameWatch::of(frame, link.timeout.limit);
        loop {
            link.nap(self.pace.nap().max(BETWEEN_LATE_LOOKS))?;
            let is_ready = self.look(link)? != Decision::Wait;
            match watch.take_in(self.watch.fingerprint(), link.real_time() - started, is_ready) {
                None => {}
                Some(WatchResult::Undecided) => {
                    self.wait_on(link)?;
                    return Ok(self.watch.fingerprint() != frame);
                }
                Some(result) => return Ok(result == WatchResult::Changed),
            }
        }
    }

    fn check_time(&mut self, link: &mut Link) -> Result<(), Halt> {
        let Err(timed_out) = link.timeout.check() else { return Ok(()) };
        Err(self.watch.restless_rows().map_or(timed_out, Broken::NeverSettles).into())
    }
}
