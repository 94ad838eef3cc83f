//! The owner's side of a stepped run, which every face shares. It counts and keeps the steps, and
//! judges how each has gone.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::call::Call;
use super::failure::{Failure, FailureKind};
use super::picture::picture_of;
use super::screen::Screen;
use crate::harness::corpus::{Resolver, Root, Session};
use crate::harness::render::{self, hidden_in};
use crate::harness::run::{End, Engine, SoFar, Standing, SteppedRun};
use crate::harness::screen::Row;
use crate::harness::support::error::{Error, OrBug, Result};
use crate::harness::support::wording::count;
use crate::harness::transcript::{Broken, Doubt, HiddenValue, KeyStep, Stroke, Warning};

/// A loop that only looks at the screen ends after so many looks.
const MOST_LOOKS: usize = 10_000;

const OF_ITS_OWN_WORLD: &str = ". The program has an empty home and few of your variables; \
    if it needs more, add `pass_env` or `home`";

/// What differs between those who hold a conversation.
#[derive(Clone, Copy)]
pub struct Terms {
    /// A test has no golden that could show a guess or an unread key, so those fail it.
    pub is_test: bool,
    pub most_steps: usize,
    /// Says how to turn a setting on.
    pub how_to_set: fn(key: &str) -> String,
}

pub struct Conversation {
    pub root: Root,
    pub session: Session,
    terms: Terms,
    run: SteppedRun,
    pub last: Standing,
    /// Once the run has broken, every call fails with this.
    pub failure: Option<Failure>,
    /// `<env>` takes these before it asks the environment.
    pub variables: Vec<Arc<HiddenValue>>,
    /// These are the lines of a session that does what has been done.
    pub lines: Vec<String>,
    /// Whether the first stroke that acted was a wait, once there has been one.
    pub opens_with_wait: Option<bool>,
    /// The window had these before the last step that acted.
    rows_before: Vec<Row>,
    warned_of: BTreeSet<Warning>,
    new_warnings: Vec<Warning>,
    steps_done: usize,
    looks_since: usize,
}

impl Conversation {
    /// A program that breaks before it first waits shows that in `failure`.
    pub fn open(engine: Engine, session: Session, terms: Terms) -> Result<Self> {
        let root = engine.root().clone();
        let (run, last) = SteppedRun::start(engine, session.clone())?;
        let mut opened = Self {
            root,
            session,
            terms,
            run,
            last,
            failure: None,
            variables: Vec::new(),
            lines: Vec::new(),
            opens_with_wait: None,
            rows_before: Vec::new(),
            warned_of: BTreeSet::new(),
            new_warnings: Vec::new(),
            steps_done: 0,
            looks_since: 0,
        };
        opened.judge();
        let has_ended = opened.end().is_some();
        if let Some(Failure { kind, error }) = &mut opened.failure
            && *kind != FailureKind::Refused
            && has_ended
        {
            error.remedy += OF_ITS_OWN_WORLD;
        }
        Ok(opened)
    }

    /// Returns when the program waits again, or has ended.
    pub fn perform(&mut self, call: Call) -> Result<(), Failure> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let written = call.into_step()?;
        let resolver = Resolver::new(&self.root, &self.session.settings, Root::SESSIONS);
        let step = resolver.knowing(&self.variables).resolve(written.clone())?;
        if self.end().is_some() {
            return self.perform_after_the_end(written, step);
        }
        self.count(&step)?;
        let first_act = step.strokes.iter().find(|stroke| stroke.acts()).map(Stroke::is_wait);
        let standing = if step.strokes.is_empty() { self.run.look() } else { self.run.step(step) };
        let standing = standing.map_err(|error| FailureKind::Refused.with(error))?;
        let before = std::mem::replace(&mut self.last, standing);
        let miss = self.last.miss.take();
        let done = match &miss {
            Some(miss) => written.before_miss(miss.from_the_end),
            None => written,
        };
        let has_acted = miss.as_ref().is_none_or(|miss| miss.has_acted);
        if let Some(is_wait) = first_act.filter(|_| has_acted) {
            self.opens_with_wait.get_or_insert(is_wait);
            self.rows_before = before.window.rows;
        }
        if has_acted {
            self.keep(done);
        }
        self.judge();
        self.failure.clone().map_or(Ok(()), Err)?;
        let Some(mut error) = miss.map(|miss| miss.error) else { return Ok(()) };
        if has_acted {
            error.cause += "; the keys before that were pressed";
        }
        Err(self.without_secrets(FailureKind::Unmet.with(error)))
    }

    pub fn end(&self) -> Option<&End> {
        self.last.end.as_ref()
    }

    pub fn port(&self, service: &str) -> Result<u16> {
        self.session.settings.check_has_port(service)?;
        let mut ports = self.last.unshowable.ports.iter();
        Ok(ports.find(|port| *port.service == *service).or_bug()?.number)
    }

    /// Gives the window after the filters.
    pub fn screen(&self) -> Result<Screen> {
        let Standing { window, unshowable, .. } = &self.last;
        render::filtered_window(window, &self.session.settings, unshowable).map(Screen::of)
    }

    /// Gives the rows of `screen` with their numbers, and what stands out, in a form that is safe to print.
    pub fn picture_of(&self, screen: &Screen) -> String {
        picture_of(screen.window(), &self.rows_before, screen.cursor())
    }

    /// Each warning is given once.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.new_warnings)
    }

    pub fn so_far(&mut self) -> Result<SoFar> {
        self.run.so_far()
    }

    /// Ends every process and removes the folders. No step may follow.
    pub fn finish(&mut self) -> Result<()> {
        self.run.finish()
    }

    /// The last screen can still answer a check, or a wait for a text.
    fn perform_after_the_end(&mut self, written: KeyStep, step: KeyStep) -> Result<(), Failure> {
        let only_looks = step.strokes.iter().all(|it| !it.acts() || it.awaited().is_some());
        let kind = if only_looks { FailureKind::Unmet } else { FailureKind::Ended };
        let is_check = step.is_check();
        self.run.step(step).map_err(|error| self.without_secrets(kind.with(error)))?;
        if is_check {
            self.keep(written);
        }
        Ok(())
    }

    fn keep(&mut self, done: KeyStep) {
        self.lines.extend((!done.strokes.is_empty()).then_some(done.text));
    }

    fn count(&mut self, step: &KeyStep) -> Result<()> {
        self.looks_since = if step.is_check() { self.looks_since + 1 } else { 0 };
        if self.terms.is_test && self.looks_since > MOST_LOOKS {
            return Err(Error::new(
                "the test has looked at the screen 10,000 times with no step between",
                "a screen changes only with a step; to wait for a text, call `wait_for`",
            ));
        }
        if !step.is_check() && self.steps_done == self.terms.most_steps {
            let limit = count(self.steps_done, "step");
            return Err(Error::new(
                format_args!("the test is over its limit of {limit}"),
                "look for a loop that never finds its screen, or raise `max_steps`",
            ));
        }
        self.steps_done += usize::from(!step.is_check());
        Ok(())
    }

    fn judge(&mut self) {
        let is_test = self.terms.is_test;
        let mut warnings = std::mem::take(&mut self.last.warnings);
        warnings.retain(|warning| !(is_test && warning.is_guess()));
        if let Some(End { keys_left, leftovers, .. }) = self.end()
            && self.last.failure.is_none()
        {
            warnings
                .extend((!leftovers.is_empty()).then(|| Warning::LeftBroken(leftovers.clone())));
            warnings
                .extend((*keys_left > 0 && !is_test).then_some(Warning::KeysUnread(*keys_left)));
        }
        warnings.retain(|warning| self.warned_of.insert(warning.clone()));
        self.new_warnings.extend(warnings);
        self.failure = self.verdict().map(|Failure { kind, error }| {
            self.without_secrets(kind.with(error.at_any(self.last.included.as_deref())))
        });
    }

    fn verdict(&self) -> Option<Failure> {
        let error = match (&self.last.failure, self.last.doubt, self.end()) {
            (Some(crash @ Broken::Crashed(_)), ..) => {
                let how = (self.terms.how_to_set)("expect_crash");
                let remedy = format!("fix the program; if the crash is what this tests, {how}");
                return Some(FailureKind::Crashed.with(Error::new(crash.explain().cause, remedy)));
            }
            (Some(broken), ..) => return Some(FailureKind::of(broken).with(broken.explain())),
            _ if !self.terms.is_test => return None,
            (None, Some(doubt), _) => self.guessed(doubt),
            (None, None, Some(&End { keys_left: keys @ 1.., .. })) => Error::new(
                Warning::KeysUnread(keys),
                "see on its last screen why it ended, or press fewer keys",
            ),
            (None, None, _) => return None,
        };
        Some(FailureKind::Broken.with(error))
    }

    fn guessed(&self, doubt: Doubt) -> Error {
        let how = (self.terms.how_to_set)("clock");
        let remedy = match doubt {
            _ if self.session.settings.clock.is_some() => {
                "the clock cannot fix the time of a server outside; start that as a service".into()
            }
            Doubt::Hidden => format!("on Linux, {how}; elsewhere, set `prompt` to the program's"),
            _ => format!("{how}, which makes it exact and quick"),
        };
        Error::new(format_args!("the timing was a guess: {}", doubt.in_words()), remedy)
    }

    fn without_secrets(&self, Failure { kind, error }: Failure) -> Failure {
        let hidden = |text: &str| hidden_in(text, &self.last.unshowable.values);
        kind.with(Error::new(hidden(&error.cause), hidden(&error.remedy)))
    }
}
