//! The one rule for when to type a line or a key, and for when to say that it was a guess.

use std::time::Duration;

use super::timers::{SHORT, Standing, Timers};
use super::{Sight, State, Timer};
use crate::harness::transcript::Doubt;

/// A timer that fires sooner than this may still add to the output, and is waited for.
const HORIZON: Duration = Duration::from_secs(5);
/// The same with a screen, where Vim sets a timer of 4 s after every key.
const HORIZON_WITH_SCREEN: Duration = Duration::from_millis(3500);
/// The calm that stands for waiting where the system does not say.
const QUIET: Duration = Duration::from_millis(300);
/// The same before a program has shown anything, since a runtime starts in silence.
const QUIET_AT_START: Duration = Duration::from_secs(2);
/// The same between two keys of a step.
const QUIET_BETWEEN_KEYS: Duration = Duration::from_millis(30);
/// The calm that overrules a program that seems not to be reading.
const LONG_QUIET: Duration = Duration::from_secs(1);
/// How long a program that ticks may take to see that no more follows an Esc.
const AFTER_ESC: Duration = Duration::from_millis(1600);
/// What a program gets for each answer once its timers have been given up on.
const GRACE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decision {
    Wait,
    Type,
    Guess(Doubt),
}

/// What one wait is for.
#[derive(Clone, Copy)]
pub struct Want {
    pub before: Before,
    pub follows_esc: bool,
    /// Whether the next key raises a signal, which needs no reader.
    pub next_is_signal: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Before {
    /// The screen goes into the golden as it is, so it must be complete.
    Frame,
    /// Another key of the same step or line.
    Key,
}

/// What the program has shown since it was last typed at, apart from the echo.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Nothing,
    Text,
    /// Text that ends as a question does.
    Prompt,
}

/// One look at the program.
pub struct Look<'a> {
    /// The time since the program started.
    pub now: Duration,
    pub sight: &'a Sight,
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
    wait: Wait,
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

struct Wait {
    want: Want,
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

impl Want {
    pub const FRAME: Self =
        Self { before: Before::Frame, follows_esc: false, next_is_signal: false };
    pub const KEY: Self = Self { before: Before::Key, ..Self::FRAME };
}

impl Wait {
    fn new(want: Want, now: Duration) -> Self {
        Self {
            want,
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
    pub fn for_lines(timeout: Duration) -> Self {
        Self {
            has_screen: false,
            longest: HORIZON.min(timeout / 2),
            timers: Timers::new(HORIZON),
            known: Habits::default(),
            wait: Wait::new(Want::FRAME, Duration::ZERO),
        }
    }

    pub fn for_screen(timeout: Duration) -> Self {
        let timers = Timers::new(HORIZON_WITH_SCREEN);
        Self { has_screen: true, timers, ..Self::for_lines(timeout) }
    }

    pub fn begin(&mut self, want: Want, now: Duration) {
        self.wait = Wait::new(want, now);
    }

    /// Goes on with the same wait, for something else.
    pub fn change_want(&mut self, want: Want) {
        self.wait.want = want;
    }

    /// The earliest time at which a timer of the program can fire.
    pub fn next_due(&self) -> Option<Duration> {
        self.timers.next_due()
    }

    /// Whether the wait ended although there was a tick or a connection.
    pub fn has_passed_something_over(&self) -> bool {
        self.wait.has_passed_something_over
    }

    /// Of the wait that has ended. Where a line follows, reading that is proof enough.
    pub fn has_seen_it_read(&self) -> bool {
        !self.wait.may_hang
    }

    pub fn decide(&mut self, look: &Look) -> Decision {
        self.take_in(look);
        self.wait.has_passed_something_over = false;
        let decision = match (look.sight.state, look.at_prompt) {
            (State::Reading | State::Unknown, Some(true)) if !self.is_prompt_old() => {
                Decision::Type
            }
            (_, Some(true)) if self.is_quiet_for(LONG_QUIET, look) => self.at_a_quiet_prompt(look),
            // A reader thread can hide work that the system does not show, so the pattern has a say.
            (State::Reading, Some(false)) if self.is_calm_for(HORIZON, look) => {
                Decision::Guess(Doubt::PromptDiffers)
            }
            (State::Reading, None | Some(true)) => self.when_reading(look),
            (State::Elsewhere, _) if self.wait.want.next_is_signal => self.before_signal(look),
            (State::Elsewhere, None) => self.when_elsewhere(look),
            (State::Unknown, None) => self.when_hidden(look),
            _ => Decision::Wait,
        };
        if decision != Decision::Wait {
            self.known.has_been_typed_at = true;
            self.known.last_wait_gave_up = decision == Decision::Guess(Doubt::Timer);
            self.known.was_unseen_reader =
                matches!(look.sight.state, State::Running | State::Elsewhere);
            self.known.shows_prompts |= look.shown == Shown::Prompt;
        }
        decision
    }

    fn take_in(&mut self, look: &Look) {
        if look.has_changed {
            self.wait.calm_since = look.now;
            self.wait.is_calm_new = true;
            self.wait.has_changed = true;
        }
        if matches!(look.sight.state, State::Reading | State::Elsewhere) {
            self.timers.observe(&look.sight.timers, look.now);
            // Only a timer that is seen first and fires afterwards has fired in the calm.
            if std::mem::take(&mut self.wait.is_calm_new) {
                self.timers.begin_calm();
            }
        }
        self.known.blocks_on_terminal |= look.sight.state == State::Reading;
    }

    /// A window that has not changed still shows the prompt that was last answered.
    fn is_prompt_old(&self) -> bool {
        let is_for_frame = self.has_screen && self.wait.want.before == Before::Frame;
        is_for_frame && self.known.has_been_typed_at && !self.wait.has_changed
    }

    /// A program that polls is never seen to read, but neither is one that hangs.
    fn at_a_quiet_prompt(&mut self, look: &Look) -> Decision {
        let is_pausing = match look.sight.state {
            State::Reading | State::Unknown => return Decision::Type,
            // It may only just have woken from its pause.
            State::Running => self.wait.paused_at.is_some_and(|at| look.now - at < LONG_QUIET),
            State::Elsewhere | State::Suspended => {
                self.standing(look) == Standing::Pending
                    && look.sight.timers.iter().all(|timer| timer.timeout > SHORT)
            }
        };
        if is_pausing && look.sight.state != State::Running {
            self.wait.paused_at = Some(look.now);
        }
        if is_pausing && !self.is_quiet_for(HORIZON, look) {
            return Decision::Wait;
        }
        let stirs = look.sight.state == State::Running || self.standing(look) != Standing::Clear;
        self.wait.may_hang = !(stirs && self.known.was_unseen_reader);
        Decision::Type
    }

    fn when_reading(&mut self, look: &Look) -> Decision {
        let is_asking = look.sight.main_thread_reads || self.seems_to_ask(look);
        if is_asking && !self.known.has_been_typed_at {
            self.timers.take_helpers_as_background();
        }
        if is_asking && self.standing(look) == Standing::Repeating {
            self.timers.trust_repeating();
        }
        if !self.are_timers_settled(look) {
            return self.while_timers_run(look);
        }
        if !look.sight.awaits_outside || look.sight.main_thread_reads || look.shown == Shown::Prompt
        {
            let has_tick = self.timers.standing(Duration::ZERO, |_| false) != Standing::Clear;
            self.wait.has_passed_something_over = has_tick || look.sight.awaits_outside;
            return Decision::Type;
        }
        let may_be_its_answer = look.shown == Shown::Text && !self.known.shows_prompts;
        let is_hurried = may_be_its_answer || self.known.has_idle_connection;
        if !self.is_quiet_for(if is_hurried { QUIET } else { HORIZON }, look) {
            return Decision::Wait;
        }
        self.known.has_idle_connection |= !is_hurried;
        Decision::Guess(Doubt::Connection)
    }

    fn while_timers_run(&mut self, look: &Look) -> Decision {
        let seen_for = look.now - *self.wait.timer_seen_at.get_or_insert(look.now);
        let has_waited_enough = match (self.has_screen, self.standing(look)) {
            (true, Standing::Repeating) => self.is_calm_for(LONG_QUIET, look),
            (true, _) => self.is_calm_for(HORIZON, look),
            (false, _) if self.known.has_endless_timers => seen_for >= GRACE,
            (false, _) => seen_for >= self.longest,
        };
        if !has_waited_enough {
            return Decision::Wait;
        }
        // One silent wait proves nothing: a runtime may only have been tidying up.
        let kept_printing = look.now - self.wait.calm_since < seen_for.saturating_sub(QUIET);
        self.known.has_endless_timers |= self.standing(look) != Standing::Repeating
            && (kept_printing || self.known.last_wait_gave_up);
        self.timers.trust_repeating();
        Decision::Guess(Doubt::Timer)
    }

    /// A program that sleeps for good is what Ctrl-C is for.
    fn before_signal(&mut self, look: &Look) -> Decision {
        if self.standing(look) == Standing::Repeating && self.is_calm_for(QUIET, look) {
            self.timers.trust_repeating();
        }
        match self.are_timers_settled(look) {
            true if !look.sight.awaits_outside => Decision::Type,
            true if self.is_calm_for(LONG_QUIET, look) => Decision::Guess(Doubt::Connection),
            _ => Decision::Wait,
        }
    }

    fn when_elsewhere(&mut self, look: &Look) -> Decision {
        if !self.has_screen || !look.takes_keys || self.known.blocks_on_terminal {
            return Decision::Wait;
        }
        let standing = self.standing(look);
        if self.known.polls && standing != Standing::Clear {
            return self.when_reading(look);
        }
        if standing == Standing::Repeating && self.is_calm_for(LONG_QUIET, look) {
            self.timers.trust_repeating();
            self.known.polls = true;
            return Decision::Guess(Doubt::Polling);
        }
        Decision::Wait
    }

    fn when_hidden(&self, look: &Look) -> Decision {
        let may_be_starting = look.shown == Shown::Nothing && !self.known.has_been_typed_at;
        let quiet = if may_be_starting { QUIET_AT_START } else { QUIET };
        if self.is_quiet_for(quiet, look) { Decision::Guess(Doubt::Hidden) } else { Decision::Wait }
    }

    fn are_timers_settled(&self, look: &Look) -> bool {
        let Want { before, follows_esc, .. } = self.wait.want;
        match self.standing(look) {
            Standing::Clear => true,
            // The time that it gives the rest of an escape sequence may be hidden among its ticks.
            Standing::Ticked if follows_esc && !self.wait.has_changed => {
                self.is_calm_for(AFTER_ESC.min(self.longest / 2), look)
            }
            Standing::Ticked => true,
            Standing::Ticking => before == Before::Key,
            Standing::Repeating | Standing::Pending => false,
        }
    }

    fn standing(&self, look: &Look) -> Standing {
        // A tick beside the thread that asks is housekeeping, unless it is quick enough to draw.
        let is_of_no_account = |timer: &Timer| {
            let is_aside = timer.is_helpers || look.sight.main_thread_reads;
            is_aside && !(self.has_screen && timer.timeout <= SHORT)
        };
        self.timers.standing(look.now - self.wait.calm_since, is_of_no_account)
    }

    fn seems_to_ask(&self, look: &Look) -> bool {
        match look.shown {
            Shown::Prompt => true,
            Shown::Text => self.has_screen && !self.known.shows_prompts,
            Shown::Nothing => false,
        }
    }

    fn is_calm_for(&self, time: Duration, look: &Look) -> bool {
        look.now - self.wait.calm_since >= time.min(self.longest)
    }

    /// Like `is_calm_for`, but brief between keys.
    fn is_quiet_for(&self, time: Duration, look: &Look) -> bool {
        let is_between_keys = self.wait.want.before == Before::Key;
        self.is_calm_for(if is_between_keys { QUIET_BETWEEN_KEYS } else { time }, look)
    }
}
