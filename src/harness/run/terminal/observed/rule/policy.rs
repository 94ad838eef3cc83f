//! The one rule for when to type a line or a key, and for when to say that it was a guess.

use std::fmt::{self, Display};
use std::time::Duration;

use super::patience::{
    AFTER_ESC, GRACE, HORIZON, HORIZON_WITH_SCREEN, LONG_QUIET, QUIET, QUIET_AT_START,
    QUIET_BETWEEN_KEYS, SHORT,
};
use super::timers::{TimerStatus, Timers};
use super::{Before, Shown, Skips, WaitGoal};
use crate::harness::os::{Activity, State, Timer};
use crate::harness::transcript::Doubt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    Wait,
    Type,
    Guess(Doubt),
}

impl Display for Decision {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wait => out.write_str("wait"),
            Self::Type => out.write_str("ready"),
            Self::Guess(doubt) => write!(out, "ready by a guess, as {}", doubt.in_words()),
        }
    }
}

/// What one look at the program has shown.
pub struct Observation<'a> {
    /// The time since the program started.
    pub now: Duration,
    pub activity: &'a Activity,
    /// Whether the screen differs from the last look's.
    pub has_changed: bool,
    pub shown: Shown,
    /// Whether the output ends like `prompt`, if that is set.
    pub at_prompt: Option<bool>,
    /// Whether the terminal is set to pass on single keys.
    pub takes_keys: bool,
}

pub struct WaitPolicy {
    has_screen: bool,
    /// No wait for a guess is longer, so that the guess comes before the timeout does.
    longest: Duration,
    timers: Timers,
    known: Habits,
    wait: ThisWait,
}

/// What earlier waits have shown of the program.
#[derive(Default)]
struct Habits {
    has_been_typed_at: bool,
    shows_prompts: bool,
    blocks_on_terminal: bool,
    /// It sleeps, and then looks for a key without blocking.
    polls: bool,
    /// Waiting for its timers to end is in vain.
    has_endless_timers: bool,
    last_wait_gave_up: bool,
    /// Being patient with a connection has once brought nothing.
    has_idle_connection: bool,
    /// The last wait ended on the word of `prompt` alone, with no thread seen to read.
    was_unseen_reader: bool,
}

struct ThisWait {
    goal: WaitGoal,
    calm_since: Duration,
    /// Whether the next look that sees the timers begins a calm for them.
    is_calm_new: bool,
    has_changed: bool,
    timer_seen_at: Option<Duration>,
    has_passed_something_over: bool,
    /// When it was last seen in a long sleep after `prompt`.
    paused_at: Option<Duration>,
    may_hang: bool,
}

impl ThisWait {
    fn new(goal: WaitGoal, now: Duration) -> Self {
        Self {
            goal,
            calm_since: now,
            is_calm_new: true,
            has_changed: false,
            timer_seen_at: None,
            has_passed_something_over: false,
            paused_at: None,
            may_hang: false,
        }
    }
}

impl WaitPolicy {
    pub fn new(has_screen: bool, timeout: Duration) -> Self {
        Self {
            has_screen,
            longest: HORIZON.min(timeout / 2),
            timers: Timers::new(if has_screen { HORIZON_WITH_SCREEN } else { HORIZON }),
            known: Habits::default(),
            wait: ThisWait::new(WaitGoal::FRAME, Duration::ZERO),
        }
    }

    pub fn begin(&mut self, goal: WaitGoal, now: Duration) {
        self.wait = ThisWait::new(goal, now);
    }

    /// Goes on with the same wait, for something else.
    pub fn change_goal(&mut self, goal: WaitGoal) {
        self.wait.goal = goal;
    }

    /// The earliest time at which a timer of the program can fire.
    pub fn next_due(&self) -> Option<Duration> {
        self.timers.next_due()
    }

    /// Whether the wait ended although there was a tick or a connection.
    pub fn has_passed_something_over(&self) -> bool {
        self.wait.has_passed_something_over
    }

    /// Whether only what its goal skips has let the wait end.
    pub fn has_skipped_a_timer(&self) -> bool {
        self.timers.status(Duration::ZERO, Skips::Nothing, |_| false) >= TimerStatus::Repeating
    }

    /// Whether the wait that has ended saw the program read. Where a line follows, reading that is
    /// proof enough.
    pub fn has_seen_it_read(&self) -> bool {
        !self.wait.may_hang
    }

    pub fn has_ever_seen_it_read(&self) -> bool {
        self.known.blocks_on_terminal || self.known.polls
    }

    pub fn decide(&mut self, seen: &Observation) -> Decision {
        self.take_in(seen);
        self.wait.has_passed_something_over = false;
        if self.wait.goal.before == Before::Part && seen.activity.state != State::Running {
            return Decision::Type;
        }
        let decision = match (seen.activity.state, seen.at_prompt) {
            (State::Reading | State::Unknown, Some(true)) if !self.is_prompt_old() => {
                Decision::Type
            }
            (_, Some(true)) if self.is_quiet_for(LONG_QUIET, seen) => self.at_a_quiet_prompt(seen),
            // A reader thread can hide work that the system does not show, so the pattern has a say.
            (State::Reading, Some(false)) if self.is_calm_for(HORIZON, seen) => {
                Decision::Guess(Doubt::PromptDiffers)
            }
            (State::Reading, None | Some(true)) => self.when_reading(seen),
            (State::Elsewhere | State::Suspended, _) if self.wait.goal.next_is_signal => {
                self.before_signal(seen)
            }
            (State::Elsewhere, None) => self.when_elsewhere(seen),
            (State::Unknown, None) => self.when_hidden(seen),
            _ => Decision::Wait,
        };
        if decision != Decision::Wait {
            self.known.has_been_typed_at = true;
            self.known.last_wait_gave_up = decision == Decision::Guess(Doubt::Timer);
            self.known.was_unseen_reader =
                matches!(seen.activity.state, State::Running | State::Elsewhere);
            self.known.shows_prompts |= seen.shown == Shown::Prompt;
        }
        decision
    }

    fn take_in(&mut self, seen: &Observation) {
        if seen.has_changed {
            self.wait.calm_since = seen.now;
            self.wait.is_calm_new = true;
            self.wait.has_changed = true;
        }
        if matches!(seen.activity.state, State::Reading | State::Elsewhere) {
            self.timers.observe(&seen.activity.timers, seen.now);
            // Only a timer that is seen first and fires afterwards has fired in the calm.
            if std::mem::take(&mut self.wait.is_calm_new) {
                self.timers.begin_calm();
            }
        }
        self.known.blocks_on_terminal |= seen.activity.state == State::Reading;
    }

    /// A window that has not changed still shows the prompt that was last answered.
    fn is_prompt_old(&self) -> bool {
        let is_for_frame = self.has_screen && self.wait.goal.before == Before::Frame;
        is_for_frame && self.known.has_been_typed_at && !self.wait.has_changed
    }

    /// A program that polls is never seen to read, but neither is one that hangs.
    fn at_a_quiet_prompt(&mut self, seen: &Observation) -> Decision {
        let is_pausing = match seen.activity.state {
            State::Reading | State::Unknown => return Decision::Type,
            // It may only just have woken from its pause.
            State::Running => self.wait.paused_at.is_some_and(|at| seen.now - at < LONG_QUIET),
            State::Elsewhere | State::Suspended => {
                self.timer_status(seen) == TimerStatus::Pending
                    && seen.activity.timers.iter().all(|timer| timer.timeout > SHORT)
            }
        };
        if is_pausing && seen.activity.state != State::Running {
            self.wait.paused_at = Some(seen.now);
        }
        if is_pausing && !self.is_quiet_for(HORIZON, seen) {
            return Decision::Wait;
        }
        let stirs =
            seen.activity.state == State::Running || self.timer_status(seen) != TimerStatus::Clear;
        self.wait.may_hang = !(stirs && self.known.was_unseen_reader);
        Decision::Type
    }

    fn when_reading(&mut self, seen: &Observation) -> Decision {
        let is_asking = seen.activity.main_thread_reads || self.seems_to_ask(seen);
        if is_asking && !self.known.has_been_typed_at {
            self.timers.take_helpers_as_background();
        }
        if is_asking && self.timer_status(seen) == TimerStatus::Repeating {
            self.timers.trust_repeating();
        }
        if !self.are_timers_settled(seen) {
            return self.while_timers_run(seen);
        }
        if !seen.activity.awaits_outside
            || seen.activity.main_thread_reads
            || seen.shown == Shown::Prompt
        {
            let has_tick =
                self.timers.status(Duration::ZERO, Skips::Nothing, |_| false) != TimerStatus::Clear;
            self.wait.has_passed_something_over = has_tick || seen.activity.awaits_outside;
            return Decision::Type;
        }
        let may_be_its_answer = seen.shown == Shown::Text && !self.known.shows_prompts;
        let is_hurried = may_be_its_answer || self.known.has_idle_connection;
        if !self.is_quiet_for(if is_hurried { QUIET } else { HORIZON }, seen) {
            return Decision::Wait;
        }
        self.known.has_idle_connection |= !is_hurried;
        Decision::Guess(Doubt::Connection)
    }

    fn while_timers_run(&mut self, seen: &Observation) -> Decision {
        let seen_for = seen.now - *self.wait.timer_seen_at.get_or_insert(seen.now);
        let has_waited_enough = match (self.has_screen, self.timer_status(seen)) {
            (true, TimerStatus::Repeating) => self.is_calm_for(LONG_QUIET, seen),
            (true, _) => self.is_calm_for(HORIZON, seen),
            (false, _) if self.known.has_endless_timers => seen_for >= GRACE,
            (false, _) => seen_for >= self.longest,
        };
        if !has_waited_enough {
            return Decision::Wait;
        }
        // One silent wait proves nothing: a runtime may only have been tidying up.
        let kept_printing = seen.now - self.wait.calm_since < seen_for.saturating_sub(QUIET);
        self.known.has_endless_timers |= self.timer_status(seen) != TimerStatus::Repeating
            && (kept_printing || self.known.last_wait_gave_up);
        self.timers.trust_repeating();
        Decision::Guess(Doubt::Timer)
    }

    /// A program that sleeps for good is what Ctrl-C is for.
    fn before_signal(&mut self, seen: &Observation) -> Decision {
        if self.timer_status(seen) == TimerStatus::Repeating && self.is_calm_for(QUIET, seen) {
            self.timers.trust_repeating();
        }
        match self.are_timers_settled(seen) {
            true if !seen.activity.awaits_outside => Decision::Type,
            true if self.is_calm_for(LONG_QUIET, seen) => Decision::Guess(Doubt::Connection),
            _ => Decision::Wait,
        }
    }

    fn when_elsewhere(&mut self, seen: &Observation) -> Decision {
        if !self.has_screen || !seen.takes_keys || self.known.blocks_on_terminal {
            return Decision::Wait;
        }
        let timer_status = self.timer_status(seen);
        if self.known.polls && timer_status != TimerStatus::Clear {
            return self.when_reading(seen);
        }
        if timer_status == TimerStatus::Repeating && self.is_calm_for(LONG_QUIET, seen) {
            self.timers.trust_repeating();
            self.known.polls = true;
            return Decision::Guess(Doubt::Polling);
        }
        Decision::Wait
    }

    fn when_hidden(&self, seen: &Observation) -> Decision {
        let may_be_starting = seen.shown == Shown::Nothing && !self.known.has_been_typed_at;
        let quiet = if may_be_starting { QUIET_AT_START } else { QUIET };
        if self.is_quiet_for(quiet, seen) { Decision::Guess(Doubt::Hidden) } else { Decision::Wait }
    }

    fn are_timers_settled(&self, seen: &Observation) -> bool {
        let WaitGoal { before, follows_esc, .. } = self.wait.goal;
        match self.timer_status(seen) {
            TimerStatus::Clear => true,
            // The time that it gives the rest of an escape sequence may be hidden among its ticks.
            TimerStatus::Ticked if follows_esc && !self.wait.has_changed => {
                self.is_calm_for(AFTER_ESC.min(self.longest / 2), seen)
            }
            TimerStatus::Ticked => true,
            TimerStatus::Ticking => before == Before::Key,
            TimerStatus::Repeating | TimerStatus::Pending => false,
        }
    }

    fn timer_status(&self, seen: &Observation) -> TimerStatus {
        // A tick beside the thread that asks is housekeeping, unless it is quick enough to draw.
        let is_of_no_account = |timer: &Timer| {
            let is_aside = timer.is_helpers || seen.activity.main_thread_reads;
            is_aside && !(self.has_screen && timer.timeout <= SHORT)
        };
        self.timers.status(seen.now - self.wait.calm_since, self.wait.goal.skips, is_of_no_account)
    }

    fn seems_to_ask(&self, seen: &Observation) -> bool {
        match seen.shown {
            Shown::Prompt => true,
            Shown::Text => self.has_screen && !self.known.shows_prompts,
            Shown::Nothing => false,
        }
    }

    fn is_calm_for(&self, time: Duration, seen: &Observation) -> bool {
        seen.now - self.wait.calm_since >= time.min(self.longest)
    }

    /// Between keys, a brief calm is enough.
    fn is_quiet_for(&self, time: Duration, seen: &Observation) -> bool {
        let is_between_keys = self.wait.goal.before != Before::Frame;
        self.is_calm_for(if is_between_keys { QUIET_BETWEEN_KEYS } else { time }, seen)
    }
}
