//! A test's side of a run: it hands over one step, and judges how the run then stands.

use std::collections::BTreeSet;
use std::io::Write;
use std::panic::Location;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use clap::ColorChoice;

use super::remote::{End, Remote, Report};
use crate::harness::corpus::{Resolver, Root, Session};
use crate::harness::libtest::presentation_for;
use crate::harness::render;
use crate::harness::run::{Engine, MostAtOnce};
use crate::harness::screen::Window;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::visible;
use crate::harness::support::wording::count;
use crate::harness::transcript::{Broken, Doubt, Ending, KeyStep, Stroke, Warning};

/// A loop that only looks at the screen ends after so many looks.
const MOST_LOOKS: usize = 10_000;

const OF_ITS_OWN_WORLD: &str = ". The program has an empty home and few of the test's variables; \
    if it needs more, add `pass_env` or `home`";

pub struct Dialogue {
    root: Root,
    session: Session,
    /// Dropping it stops the program.
    steps: Option<Sender<KeyStep>>,
    reports: Receiver<Report>,
    run: Option<JoinHandle<Result<()>>>,
    /// `None` if the program could not be started.
    pub last: Option<Report>,
    /// The first, with which every later call fails too.
    failure: Option<Error>,
    warned_of: BTreeSet<Warning>,
    most_steps: usize,
    steps_done: usize,
    looks_since: usize,
}

impl Dialogue {
    /// The first report is taken with `hear`.
    pub fn open(root: Root, session: Session, most_steps: usize) -> Result<Self> {
        let (steps, their_steps) = mpsc::channel();
        let (their_reports, reports) = mpsc::channel();
        let engine =
            Engine::new(&root, MostAtOnce::for_jobs(Some(1)), [&session])?.for_cargo_test();
        let its_session = session.clone();
        let play =
            move || engine.play_without_end(&its_session, Remote::new(their_steps, their_reports));
        let run = thread::Builder::new().spawn(play).map_err(|error| Error::no_thread(&error))?;
        Ok(Self {
            root,
            session,
            steps: Some(steps),
            reports,
            run: Some(run),
            last: None,
            failure: None,
            warned_of: BTreeSet::new(),
            most_steps,
            steps_done: 0,
            looks_since: 0,
        })
    }

    /// Returns when the program waits again, or has ended.
    #[track_caller]
    pub fn perform(&mut self, strokes: Vec<Stroke>) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let step = KeyStep { strokes, ..KeyStep::default() };
        let step =
            Resolver::new(&self.root, &self.session.settings, Root::SESSIONS).resolve(step)?;
        if self.end().is_some() {
            return self.check_after_the_end(&step);
        }
        self.count(&step)?;
        // If the run has gone, `hear` says why.
        let _ = self.steps.as_ref().map(|steps| steps.send(step));
        self.hear()
    }

    #[track_caller]
    pub fn hear(&mut self) -> Result<()> {
        let heard = match self.reports.recv() {
            Ok(report) => {
                let mut judged = self.judge(&report);
                let has_run = |end: &End| !matches!(end.ending, Ending::Broken(Broken::Refused(_)));
                if let Err(error) = &mut judged
                    && self.last.is_none()
                    && report.end.as_ref().is_some_and(has_run)
                {
                    error.remedy += OF_ITS_OWN_WORLD;
                }
                let included = self.last.insert(report).included.as_deref();
                judged.map_err(|error| included.into_iter().fold(error, Error::at))
            }
            Err(_) => Err(self.close().err().unwrap_or_else(Error::bug)),
        };
        self.failure = heard.clone().err();
        heard
    }

    pub fn end(&self) -> Option<&End> {
        self.last.as_ref()?.end.as_ref()
    }

    /// After the filters.
    pub fn window(&self) -> Result<Window> {
        let Report { window, unshowable, .. } = self.last.as_ref().ok_or_else(Error::bug)?;
        render::filtered_window(window, &self.session.settings, unshowable)
    }

    /// Ends every process, and returns when they have gone.
    pub fn close(&mut self) -> Result<()> {
        self.steps = None;
        self.run.take().map_or(Ok(()), |run| run.join().unwrap_or_else(|_| Err(Error::bug())))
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

    /// The last screen can still answer a wait for a text, or an expectation.
    fn check_after_the_end(&self, step: &KeyStep) -> Result<()> {
        let Some(Report { window, unshowable, end: Some(end), .. }) = &self.last else {
            return Err(Error::bug());
        };
        step.strokes.iter().try_for_each(|stroke| match stroke {
            Stroke::Expect(expectation) => {
                let frame = end.scrolled.above(window)?;
                expectation.check_in(&render::filtered_window(
                    &frame,
                    &self.session.settings,
                    unshowable,
                )?)
            }
            Stroke::WaitFor(text) if window.shows(text) => Ok(()),
            Stroke::WaitFor(text) => Err(Broken::EndedUnshown(text.to_string()).explain()),
            _ if stroke.acts() => Err(Error::new(
                "the program has ended, so it can take no further step",
                "see on its last screen why it ended; `finish` gives its status",
            )),
            _ => Ok(()),
        })
    }

    #[track_caller]
    fn judge(&mut self, report: &Report) -> Result<()> {
        for warning in report.warnings.iter().filter(|warning| !warning.is_guess()) {
            self.warn(warning.clone());
        }
        let crash = report.trace.as_ref().filter(|_| !self.session.settings.expects_crash);
        let ending = report.end.as_ref().map_or(&Ending::Stopped, |end| &end.ending);
        if let Some(failure) = ending.failure(crash.map(|trace| trace.message.as_str())) {
            let mut error = failure.explain();
            if matches!(failure, Broken::Crashed(_)) {
                error.remedy =
                    "fix the program; if the crash is what this tests, add `expect_crash()`".into();
            }
            return Err(error);
        }
        if let Some(doubt) = report.doubt {
            return Err(self.guessed(doubt));
        }
        let Some(End { keys_left, leftovers, .. }) = &report.end else { return Ok(()) };
        if !leftovers.is_empty() {
            self.warn(Warning::LeftBroken(leftovers.clone()));
        }
        if *keys_left > 0 {
            return Err(Error::new(
                format_args!("the program ended with {} not read", count(*keys_left, "key")),
                "see on its last screen why it ended, or press fewer keys",
            ));
        }
        Ok(())
    }

    fn guessed(&self, doubt: Doubt) -> Error {
        let remedy = match doubt {
            _ if self.session.settings.clock.is_some() => {
                "`clock()` cannot fix the time of a server outside; start that from the command"
            }
            Doubt::Hidden => "on Linux, add `clock()`; elsewhere, set `prompt` to the program's",
            _ => "add `clock()` before `start()`, which makes it exact and quick",
        };
        Error::new(format_args!("the timing was a guess: {}", doubt.in_words()), remedy)
    }

    /// Past the test's capture, as the output of a passing test is never read.
    #[track_caller]
    fn warn(&mut self, warning: Warning) {
        let text = format!("{}: {warning}", Location::caller());
        if self.warned_of.insert(warning) {
            let text = presentation_for(ColorChoice::Auto, None).warning(&text);
            let _ = std::io::stderr().write_all(text.as_bytes());
        }
    }

    /// The rows of the last window with their numbers, safe to print.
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
