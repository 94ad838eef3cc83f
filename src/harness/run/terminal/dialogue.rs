//! Waits for a running program: looks at it again and again, until the policy says to type.

use std::time::Duration;

use super::discipline::SUSPEND;
use super::link::{Halt, Link, Step};
use super::probe::Probe;
use super::text_wait::Awaited;
use super::waiting::{Before, Decision, Look, Pace, Shown, Sight, State, WaitPolicy, Want};
use super::watch::ScreenWatch;
use crate::harness::corpus::Session;
use crate::harness::run::crowd::Seat;
use crate::harness::screen::{Window, ends_like_a_prompt};
use crate::harness::support::error::Result;
use crate::harness::transcript::{Broken, Doubt, Ending, TranscriptBuilder};

/// This many bytes are enough to tell how a prompt ends.
const END_OF_PROMPT: usize = 64;
/// How long processes that outlive the program may stay busy before they are killed.
const AFTERLIFE: Duration = Duration::from_secs(1);
/// Where the system does not show whether they are busy, this much silence stands for rest.
const QUIET_AFTERLIFE: Duration = Duration::from_millis(200);

pub struct Dialogue<'a> {
    pub session: &'a Session,
    pub link: Link,
    /// The text of a `<wait>` that is the next thing to do.
    pub awaited: Option<Awaited>,
    pub watch: ScreenWatch,
    seat: Seat<'a>,
    probe: Probe,
    pace: Pace,
    policy: WaitPolicy,
    wait: Wait,
}

/// The wait that is going on.
struct Wait {
    want: Want,
    asked: Asked,
    /// Moved on by any time that was lost to other sessions.
    started: Duration,
    last_look: Duration,
    /// How much output there was at the last look.
    output_seen: usize,
}

/// What the program is to be ready for, which decides how far `prompt` counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Asked {
    /// The output must end in a prompt.
    NewLine,
    /// No prompt comes in the middle of a line.
    RestOfLine,
    /// A step may end anywhere, so a prompt only helps where the system does not say.
    Keys,
}

impl<'a> Dialogue<'a> {
    pub fn new(session: &'a Session, link: Link, seat: Seat<'a>) -> Self {
        let timeout = session.settings.timeout;
        let policy = match link.emulator {
            Some(_) => WaitPolicy::for_screen(timeout),
            None => WaitPolicy::for_lines(timeout),
        };
        let wait = Wait {
            want: Want::FRAME,
            asked: Asked::NewLine,
            started: Duration::ZERO,
            output_seen: 0,
            last_look: Duration::ZERO,
        };
        let probe = Probe::new(link.supervisor.id());
        let pace = Pace::new(timeout);
        let watch = ScreenWatch::default();
        Self { session, link, awaited: None, watch, seat, probe, pace, policy, wait }
    }

    /// The process tree is gone when this returns.
    pub fn end(mut self, mut halt: Halt) -> Result<(TranscriptBuilder, Ending)> {
        if matches!(halt, Halt::Ended(_))
            && let Err(later) = self.hear_out_survivors()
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
        let builder = self.link.close();
        Ok((builder, ending?))
    }

    /// `None` if the session has no screen.
    pub fn window(&self) -> Option<Window> {
        Some(self.link.emulator.as_ref()?.window())
    }

    pub fn wait_for(&mut self, want: Want, asked: Asked) -> Step<()> {
        self.begin_wait(want, asked);
        self.wait_on()
    }

    /// Goes on with the wait that has begun, until the program is ready.
    pub fn wait_on(&mut self) -> Step<()> {
        loop {
            self.link.nap(Some(self.pace.nap()), None)?;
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

    pub fn note_doubt(&mut self, doubt: Doubt) {
        self.link.builder.timing().doubt.get_or_insert(doubt);
    }

    pub fn begin_wait(&mut self, want: Want, asked: Asked) {
        let started = self.link.clock.now();
        self.policy.begin(want, started);
        self.watch.begin_wait();
        self.pace.expect_output();
        self.wait = Wait { want, asked, started, last_look: started, ..self.wait };
    }

    pub fn change_want(&mut self, want: Want) {
        self.policy.change_want(want);
        self.wait.want = want;
    }

    /// How long to leave the program alone before the next look.
    pub fn nap_time(&self) -> Duration {
        self.pace.nap()
    }

    /// Takes one look, and notes how the program was waiting if it is to be typed at.
    pub fn is_ready(&mut self) -> Step<bool> {
        match self.look()? {
            Decision::Wait => return Ok(false),
            Decision::Type => {}
            Decision::Guess(doubt) => self.note_doubt(doubt),
        }
        if self.wait.want.before == Before::Frame && self.wait.asked != Asked::RestOfLine {
            let shown: Vec<u8> = match self.watch.window() {
                Some(window) => window.end_before_cursor().into(),
                None => {
                    let response = self.link.builder.so_far().latest_response();
                    response[response.len().saturating_sub(END_OF_PROMPT)..].into()
                }
            };
            self.link.builder.timing().add_prompt(&shown);
        }
        Ok(true)
    }

    pub fn look(&mut self) -> Step<Decision> {
        // The order matters: input first, then the processes, then whatever they printed.
        let has_unread_input = self.link.pty.has_unread_input()?;
        let is_output_stopped = self.link.is_output_stopped()?;
        let has_read_all = !has_unread_input || is_output_stopped;
        let mut sight =
            if has_read_all { self.probe.look(&self.link.pty) } else { Sight::of(State::Running) };
        if is_output_stopped && sight.state == State::Elsewhere {
            sight = Sight { state: State::Reading, main_thread_reads: true, ..sight };
        }
        let has_printed_since = self.link.drain()?;
        if let (Some(awaited), Some(emulator)) = (&mut self.awaited, &self.link.emulator) {
            awaited.look_at(
                emulator,
                self.link.builder.so_far().output.len(),
                self.link.clock.now(),
            );
        }
        self.link.check_still_going()?;
        let is_asleep = sight.state != State::Running && !has_printed_since;
        let had_queries = self.link.answer_queries(is_asleep || has_unread_input);

        let has_printed = self.link.output().len() > self.wait.output_seen;
        let mut decision = Decision::Wait;
        if has_read_all && !has_printed_since && !had_queries {
            self.wait.output_seen = self.link.output().len();
            let signal_keys = &self.link.discipline.signal_keys;
            if sight.state == State::Suspended && signal_keys.contains(&SUSPEND) {
                return Err(Broken::Suspended.into());
            }
            decision = self.decide(&sight, has_printed)?;
        }
        if decision != Decision::Wait {
            let timing = self.link.builder.timing();
            timing.saw_timer |= !sight.timers.is_empty();
            timing.saw_connection |= sight.awaits_outside;
        }
        self.keep_pace(&sight, has_printed || (had_queries && is_asleep));
        Ok(decision)
    }

    fn keep_pace(&mut self, sight: &Sight, has_printed: bool) {
        let now = self.link.clock.now();
        if has_printed {
            self.pace.hurry();
        } else {
            self.pace.slow_down(sight, now, self.policy.next_due());
        }
        self.seat.note_wait_so_far(now - self.wait.started);
        self.wait.started += self.seat.lost_of(now - self.wait.last_look);
        self.wait.last_look = now;
        self.seat.set_asleep(self.pace.is_asleep());
    }

    fn decide(&mut self, sight: &Sight, has_printed: bool) -> Step<Decision> {
        let now = self.link.clock.now();
        let mut has_changed = has_printed;
        let mut takes_keys = false;
        if let Some(emulator) = &self.link.emulator {
            if has_printed {
                self.watch.note_output();
            }
            // A window that is caught half drawn has not changed. Only `prompt` makes one count.
            if sight.state == State::Running && self.session.settings.prompt.is_none() {
                return Ok(Decision::Wait);
            }
            let is_late = now - self.wait.started > self.link.timeout / 2;
            has_changed = self.watch.has_changed(emulator, self.session, is_late)?;
            takes_keys =
                sight.state == State::Elsewhere && !self.link.pty.input_mode()?.gathers_lines;
        }
        let at_prompt = self.at_prompt(sight.state);
        let shown = if sight.state == State::Running { Shown::Nothing } else { self.shown() };
        Ok(self.policy.decide(&Look { now, sight, has_changed, shown, at_prompt, takes_keys }))
    }

    fn shown(&self) -> Shown {
        match self.watch.window() {
            Some(_) if self.wait.want.before == Before::Key => Shown::Prompt,
            Some(window) if window.is_asking() => Shown::Prompt,
            Some(window) if window.rows.iter().all(|row| row.is_blank()) => Shown::Nothing,
            Some(_) => Shown::Text,
            None => match &*self.link.builder.so_far().latest_response() {
                [] => Shown::Nothing,
                response if ends_like_a_prompt(response) => Shown::Prompt,
                _ => Shown::Text,
            },
        }
    }

    /// `None` if no `prompt` has a say.
    fn at_prompt(&self, state: State) -> Option<bool> {
        let pattern = &self.session.settings.prompt.as_ref()?.pattern;
        let transcript = self.link.builder.so_far();
        let matches = || match self.watch.window() {
            Some(window) => pattern.is_match(&window.text_before_cursor()),
            None => pattern.is_match(&*transcript.latest_response()),
        };
        // A program that keeps asking after the end of input is not to be waited for each time.
        let has_ended = transcript.actions.end_of_input().is_some();
        match self.wait.asked {
            Asked::NewLine if has_ended && state == State::Reading => matches().then_some(true),
            Asked::NewLine => Some(matches()),
            _ if state == State::Reading && self.link.emulator.is_some() => None,
            Asked::RestOfLine => Some(true),
            Asked::Keys => (self.wait.want.before == Before::Key || matches()).then_some(true),
        }
    }

    pub fn check_time(&mut self) -> Step<()> {
        let Err(timed_out) = self.link.check_time(self.wait.started) else { return Ok(()) };
        Err(self.watch.restless_rows().map_or(timed_out, Broken::NeverSettles).into())
    }

    /// Lets a process such as `tee` pass on what the program left it.
    pub fn hear_out_survivors(&mut self) -> Step<()> {
        let started = self.link.clock.now();
        let mut printed_at = started;
        self.pace.hurry();
        loop {
            let mut state = State::Elsewhere;
            let has_survivors = self.link.supervisor.has_survivors();
            if has_survivors {
                state = self.probe.look(&self.link.pty).state;
            }
            let has_printed = self.link.drain()?;
            let now = self.link.clock.now();
            if has_printed {
                printed_at = now;
            }
            let is_at_rest = match state {
                State::Running => false,
                State::Unknown => now - printed_at > QUIET_AFTERLIFE,
                _ => !has_printed,
            };
            if is_at_rest || (has_survivors && now - started > AFTERLIFE) {
                return Ok(());
            }
            if !has_survivors {
                self.link.check_time(started)?;
            }
            std::thread::sleep(self.pace.nap());
            self.pace.slow_down(&Sight::of(State::Running), now, None);
        }
    }
}
