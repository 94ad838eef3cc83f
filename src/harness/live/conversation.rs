//! A test's side of a stepped run: it counts the steps, and words a failure for code.

use std::collections::BTreeSet;
use std::io::Write;
use std::panic::Location;

use clap::ColorChoice;

use crate::harness::corpus::{Resolver, Root, Session};
use crate::harness::libtest::presentation_for;
use crate::harness::render;
use crate::harness::run::{End, Engine, MostAtOnce, Standing, SteppedRun};
use crate::harness::screen::Window;
use crate::harness::support::error::{Error, OrBug, Result};
use crate::harness::support::visible::visible;
use crate::harness::support::wording::count;
use crate::harness::transcript::{Broken, Doubt, KeyStep, Stroke, Warning};

/// A loop that only looks at the screen ends after so many looks.
const MOST_LOOKS: usize = 10_000;

const OF_ITS_OWN_WORLD: &str = ". The program has an empty home and few of the test's variables; \
    if it needs more, add `pass_env` or `home`";

pub struct Conversation {
    root: Root,
    session: Session,
    run: SteppedRun,
    pub last: Standing,
    /// Every later call fails with the first failure too.
    failure: Option<Error>,
    warned_of: BTreeSet<Warning>,
    most_steps: usize,
    steps_done: usize,
    looks_since: usize,
}

impl Conversation {
    /// `check_start` must follow.
    pub fn open(root: Root, session: Session, most_steps: usize) -> Result<Self> {
        let engine = Engine::new(&root, MostAtOnce::for_jobs(Some(1)), [&session])?;
        let (run, last) = SteppedRun::start(engine.for_cargo_test(), session.clone())?;
        let (failure, warned_of, steps_done, looks_since) = Default::default();
        Ok(Self {
            root,
            session,
            run,
            last,
            failure,
            warned_of,
            most_steps,
            steps_done,
            looks_since,
        })
    }

    #[track_caller]
    pub fn check_start(&mut self) -> Result<()> {
        let has_run = !matches!(self.last.failure, Some(Broken::Refused(_)));
        let hint = if has_run && self.end().is_some() { OF_ITS_OWN_WORLD } else { "" };
        self.failure =
            self.check().err().map(|error| Error { remedy: error.remedy + hint, ..error });
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Returns when the program waits again, or has ended. With no strokes it only looks.
    #[track_caller]
    pub fn perform(&mut self, strokes: Vec<Stroke>) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let step = KeyStep { strokes, ..KeyStep::default() };
        let step =
            Resolver::new(&self.root, &self.session.settings, Root::SESSIONS).resolve(step)?;
        if self.end().is_none() {
            self.count(&step)?;
        }
        self.last = if step.strokes.is_empty() { self.run.look() } else { self.run.step(step) }?;
        self.failure = self.check().err();
        self.failure.clone().map_or(Ok(()), Err)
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
    pub fn window(&self) -> Result<Window> {
        render::filtered_window(&self.last.window, &self.session.settings, &self.last.unshowable)
    }

    fn count(&mut self, step: &KeyStep) -> Result<()> {
        self.looks_since = if step.is_check() { self.looks_since + 1 } else { 0 };
        self.steps_done += usize::from(!step.is_check());
        if self.looks_since > MOST_LOOKS {
            return Err(Error::new(
                "the test has looked at the screen 10,000 times with no step between",
                "a screen changes only with a step; to wait for a text, call `wait_for`",
            ));
        }
        if self.steps_done > self.most_steps {
            return Err(Error::new(
                format_args!("the test is over its limit of {}", count(self.most_steps, "step")),
                "look for a loop that never finds its screen, or raise `max_steps`",
            ));
        }
        Ok(())
    }

    /// A test has no golden that could show a guess or an unread key, so those fail it too.
    #[track_caller]
    fn check(&mut self) -> Result<()> {
        for warning in self.last.warnings.clone().into_iter().filter(|it| !it.is_guess()) {
            self.warn(warning);
        }
        let error = match (&self.last.failure, self.last.doubt, &self.last.end) {
            (Some(crash @ Broken::Crashed(_)), ..) => Error::new(
                crash.explain().cause,
                "fix the program; if the crash is what this tests, add `expect_crash()`",
            ),
            (Some(failure), ..) => failure.explain(),
            (None, Some(doubt), _) => self.guessed(doubt),
            (None, None, None) => return Ok(()),
            (None, None, Some(End { keys_left, leftovers, .. })) => {
                let keys_left = *keys_left;
                if !leftovers.is_empty() {
                    self.warn(Warning::LeftBroken(leftovers.clone()));
                }
                if keys_left == 0 {
                    return Ok(());
                }
                Error::new(
                    format_args!("the program ended with {} not read", count(keys_left, "key")),
                    "see on its last screen why it ended, or press fewer keys",
                )
            }
        };
        Err(self.last.included.as_deref().into_iter().fold(error, Error::at))
    }

    fn guessed(&self, doubt: Doubt) -> Error {
        let remedy = match doubt {
            _ if self.session.settings.clock.is_some() => {
                "`clock()` cannot fix the time of a server outside; start that with `service`"
            }
            Doubt::Hidden => "on Linux, add `clock()`; elsewhere, set `prompt` to the program's",
            _ => "add `clock()` before `start()`, which makes it exact and quick",
        };
        Error::new(format_args!("the timing was a guess: {}", doubt.in_words()), remedy)
    }

    /// A warning goes past the test's capture, as the output of a passing test is never read.
    #[track_caller]
    fn warn(&mut self, warning: Warning) {
        let text = format!("{}: {warning}", Location::caller());
        if self.warned_of.insert(warning) {
            let text = presentation_for(ColorChoice::Auto, None).warning(&text);
            let _ = std::io::stderr().write_all(text.as_bytes());
        }
    }

    /// Gives the rows of the last window with their numbers, in a form that is safe to print.
    pub fn picture(&self) -> String {
        let rows = self.window().map(|window| window.rows).unwrap_or_default();
        let used = rows.iter().rposition(|row| !row.is_blank()).map_or(0, |last| last + 1);
        let width = used.to_string().len();
        let numbered = rows[..used].iter().zip(1..);
        let lines =
            numbered.map(|(row, number)| format!(" {number:>width$} │ {}", visible(&row.text)));
        let lines: String = lines.map(|line| line.trim_end().to_owned() + "\n").collect();
        if lines.is_empty() {
            "the screen is blank\n".into()
        } else {
            format!("the screen:\n{lines}")
        }
    }
}
