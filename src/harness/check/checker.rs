//! The one path from a session file to its outcome, shared by `cargo test` and the command line.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::leniency::Leniency;
use super::screens::{LARGEST_KEPT_SCREEN, Screens};
use super::write::{self, Written};
use super::{Outcome, judge, portability};
use crate::harness::corpus::config::Settings;
use crate::harness::corpus::{Root, Script, Session, names};
use crate::harness::golden::Golden;
use crate::harness::render::{FreshGolden, Rendering};
use crate::harness::run::{Job, Stage};
use crate::harness::store::inventory::{Inventory, Pending};
use crate::harness::store::{self, Moves, Stored, Update};
use crate::harness::support::error::Result;
use crate::harness::transcript::{Broken, Warning};

pub struct Options {
    /// How often each session runs.
    pub repeat: u32,
    /// Whether no session starts after the first failure.
    pub fail_fast: bool,
    pub subject: Subject,
    /// Whether the reporters get `Screens`.
    pub keeps_screens: bool,
}

/// Which program is held to the goldens.
#[derive(Clone, Copy, Default)]
pub enum Subject {
    /// The one that they were made from.
    #[default]
    Own,
    /// Nothing under `snapshots/` is ever written or removed for it.
    Other(Leniency),
    /// None is, as they are only compared with those of a git revision.
    Goldens,
}

impl Subject {
    pub fn leniency(self) -> Leniency {
        match self {
            Self::Own | Self::Goldens => Leniency::default(),
            Self::Other(leniency) => leniency,
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self { repeat: 1, fail_fast: false, subject: Subject::Own, keeps_screens: false }
    }
}

/// Makes the jobs that check the sessions of one run.
pub struct Checker {
    root: Root,
    update: Update,
    options: Options,
    moves: Moves,
    pending: Pending,
    has_failed: AtomicBool,
}

/// All that the reporters are told of one session.
pub struct Checked {
    pub name: String,
    /// The session's file has this extension.
    pub extension: &'static str,
    /// An orphan has none.
    pub settings: Option<Arc<Settings>>,
    pub outcome: Outcome,
    pub written: Written,
    pub warnings: BTreeSet<Warning>,
    pub time: Duration,
    pub screens: Option<Box<Screens>>,
}

/// The check of one session, between its runs.
struct Check {
    checker: Arc<Checker>,
    script: Script,
    started: Instant,
    runs: u32,
    first_run: Option<Rendering>,
}

impl Checked {
    pub fn new(session: &Session, outcome: Outcome) -> Self {
        let settings = Some(Arc::clone(&session.settings));
        Self { settings, ..Self::named(&session.name, session.extension, outcome) }
    }

    pub fn orphan(name: &str) -> Self {
        Self::of_golden(name, Outcome::Orphaned)
    }

    /// An outcome that is about the golden of `name`, and not about a session's file.
    pub fn of_golden(name: &str, outcome: Outcome) -> Self {
        Self::named(name, names::USUAL_EXTENSION, outcome)
    }

    fn named(name: &str, extension: &'static str, outcome: Outcome) -> Self {
        Self {
            name: name.to_owned(),
            extension,
            settings: None,
            outcome,
            written: Written::Nothing,
            warnings: BTreeSet::new(),
            time: Duration::ZERO,
            screens: None,
        }
    }

    /// A new session is a renamed one if an orphan holds its `fresh` text.
    pub fn notice_rename(&mut self, root: &Root, moves: &Moves, fresh: &FreshGolden) {
        if matches!(self.outcome, Outcome::New(_))
            && let Some(orphan) = moves.orphan_with(root, fresh.text())
        {
            self.outcome = Outcome::Renamed(orphan.to_owned());
        }
    }

    /// The session's file, relative to the root.
    pub fn source(&self) -> String {
        Root::session_file(&self.name, self.extension)
    }
}

impl Checker {
    pub fn new(root: &Root, options: Options, inventory: Inventory) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            root: root.clone(),
            update: match options.subject {
                Subject::Own => Update::from_env()?,
                Subject::Other(_) | Subject::Goldens => Update::Nothing,
            },
            options,
            moves: Moves::among(&inventory),
            pending: inventory.pending,
            has_failed: AtomicBool::new(false),
        }))
    }

    /// The job gives `None` if `fail_fast` kept it from starting.
    pub fn job(self: &Arc<Self>, session: Session) -> Job<Option<Checked>> {
        let checker = Arc::clone(self);
        Job::new(session, |session| checker.start(session))
    }

    fn start(self: Arc<Self>, session: &Session) -> Stage<Option<Checked>> {
        if self.options.fail_fast && self.has_failed.load(Ordering::Relaxed) {
            return Stage::Done(None);
        }
        if let Some(reason) = &session.settings.skip {
            let outcome = Outcome::Skipped { reason: reason.to_string() };
            return Stage::Done(Some(Checked::new(session, outcome)));
        }
        let started = Instant::now();
        match session.script(&self.root) {
            Ok(script) => Check { checker: self, script, started, runs: 0, first_run: None }.run(),
            Err(error) => self.conclude(Checked::new(session, Outcome::UnusableSession(error))),
        }
    }

    fn screens_of(
        &self,
        run: &Rendering,
        old: impl FnOnce() -> Option<Golden>,
    ) -> Option<Box<Screens>> {
        let size = run.text.len()
            + run.files.iter().map(|file| file.contents.bytes().len()).sum::<usize>();
        let is_kept = self.options.keeps_screens && size <= LARGEST_KEPT_SCREEN;
        is_kept.then(|| Box::new(Screens::of_run(run, old().as_ref())))
    }

    fn judge_and_store(&self, session: &Session, run: &Rendering) -> Checked {
        if let Some(breakdown) = judge::breakdown(run) {
            let screens = self.screens_of(run, || None);
            return Checked {
                screens,
                ..Checked::new(session, Outcome::Broken(Box::new(breakdown)))
            };
        }
        let fresh = FreshGolden::of(run);
        let stored = store::read(&self.root, session, fresh.text());
        let outcome = judge::against_golden(run, &fresh, &stored, self.options.subject.leniency());
        let mut checked = Checked::new(session, outcome);
        checked.screens = self.screens_of(run, || match (&stored, &checked.outcome) {
            (Stored::Other(stored), Outcome::Changed(_)) => {
                Some(stored.golden.written_out()?.golden.into_owned())
            }
            _ => None,
        });
        if matches!(self.options.subject, Subject::Other(_)) {
            return checked;
        }
        checked.written =
            write::store_run(&self.root, session, self.update, &checked.outcome, &stored, &fresh);
        if checked.outcome.is_change() {
            checked.warnings = portability::warnings_as_golden(run, &self.root);
            if matches!(checked.written, Written::Golden) {
                checked.outcome = Outcome::Updated;
            }
            checked.notice_rename(&self.root, &self.moves, &fresh);
        }
        checked
    }

    /// Removes a pending golden that this outcome has made stale, and stops a fail-fast run.
    fn conclude(&self, mut checked: Checked) -> Stage<Option<Checked>> {
        if matches!(self.options.subject, Subject::Own)
            && !checked.outcome.is_change()
            && self.pending.may_have(&checked.name)
            && let Err(error) = store::remove_pending(&self.root, &checked.name)
        {
            checked.written = Written::Failed(error);
        }
        if checked.outcome.verdict().is_failure() {
            self.has_failed.store(true, Ordering::Relaxed);
        }
        Stage::Done(Some(checked))
    }
}

impl Check {
    fn run(self) -> Stage<Option<Checked>> {
        Stage::run(self.script.clone(), |session, run| self.after_run(session, run))
    }

    fn after_run(mut self, session: &Session, mut run: Rendering) -> Stage<Option<Checked>> {
        self.runs += 1;
        let mut disagreement = None;
        let mut screens = None;
        let mut first = match self.first_run.take() {
            None => run,
            Some(mut first) => {
                disagreement = judge::disagreement(&first, &run, self.runs);
                if disagreement.is_some() {
                    let old = || run.failure().is_none().then(|| FreshGolden::of(&first).golden);
                    screens = self.checker.screens_of(&run, old);
                }
                first.warnings.append(&mut run.warnings);
                first
            }
        };
        let mut checked = match disagreement {
            Some(disagreement) => {
                Checked { screens, ..Checked::new(session, Outcome::Flaky(Box::new(disagreement))) }
            }
            None if first.failure().is_none() && self.runs < self.checker.options.repeat => {
                self.first_run = Some(first);
                return self.run();
            }
            None => self.checker.judge_and_store(session, &first),
        };
        checked.time = match first.broken() {
            // The watchdog notices only at its next tick.
            Some(Broken::TimedOut(timeout)) if !session.settings.is_executable() => *timeout,
            _ => self.started.elapsed(),
        };
        checked.warnings.append(&mut first.warnings);
        self.checker.conclude(checked)
    }
}
