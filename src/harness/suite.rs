//! The one path from a session file to its verdict, shared by `cargo test` and the command line.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::diff::Limits;
use super::error::Result;
use super::job::{Job, Step};
use super::outcome::{Detail, Outcome, Verdict};
use super::ownership::claim_golden;
use super::session::{Script, Session};
use super::snapshot::golden::Golden;
use super::snapshot::store::{self, Kind, Stored};
use super::snapshot::update::Update;
use super::transcript::{Broken, Transcript};

/// How sessions are checked.
pub struct Suite {
    pub root: PathBuf,
    pub update: Update,
    /// How often each session runs.
    pub repeat: u32,
    pub fail_fast: bool,
    pub has_failed: AtomicBool,
}

/// The check of one session, between its runs.
struct Check {
    suite: Arc<Suite>,
    script: Script,
    started: Instant,
    runs: u32,
    first_run: Option<Transcript>,
}

impl Suite {
    pub fn new(root: &Path) -> Result<Self> {
        Ok(Self {
            root: root.to_owned(),
            update: Update::from_env()?,
            repeat: 1,
            fail_fast: false,
            has_failed: AtomicBool::new(false),
        })
    }

    /// The job that checks a session. It gives `None` if `fail_fast` kept it from starting.
    pub fn job(self: &Arc<Self>, session: Session) -> Job<Option<Outcome>> {
        let suite = Arc::clone(self);
        Job::new(session, |session| suite.start(session))
    }

    fn start(self: Arc<Self>, session: &Session) -> Step<Option<Outcome>> {
        if self.fail_fast && self.has_failed.load(Ordering::Relaxed) {
            return Step::Done(None);
        }
        if let Some(reason) = &session.settings.skip {
            return Step::Done(Some(Outcome::skipped(session, reason)));
        }
        let started = Instant::now();
        match session.script(&self.root) {
            Ok(script) => Check { suite: self, script, started, runs: 0, first_run: None }.run(),
            Err(error) => {
                self.conclude(session, Outcome::unusable(session, session.source(), error))
            }
        }
    }

    fn judge(&self, session: &Session, run: &Transcript) -> Outcome {
        if let Some(broken) = &run.broken {
            return Outcome::broken(session, run, broken);
        }
        let fresh = Golden::of(run);
        let passed = || Outcome::new(&session.name, Verdict::Passed, None);
        if store::is_saved_exactly(&self.root, session, &fresh.text) {
            return passed();
        }
        let stored = match store::load(&self.root, &session.name, Kind::Golden) {
            Ok(stored) => stored,
            Err(error) => {
                return Outcome::unusable(session, Kind::Golden.path(&session.name), error);
            }
        };
        let claim = || claim_golden(&self.root, &session.name, Kind::Golden);
        let is_equal = stored.as_ref().is_some_and(|stored| stored.text == fresh.text);
        if is_equal && (self.update != Update::Force || claim().is_err()) {
            return passed();
        }
        let mut kind = match (self.update, &stored) {
            (Update::Nothing, _) => None,
            (Update::Overwrite | Update::Force, _) | (Update::Unseen, None) => Some(Kind::Golden),
            (Update::Pending | Update::Unseen, _) => Some(Kind::Pending),
        };
        // A pending file would invite cargo-insta to replace a golden that is not ours.
        let refusal = if kind == Some(Kind::Pending) { claim().err() } else { None };
        if refusal.is_some() {
            kind = None;
        }
        let write_error =
            kind.and_then(|kind| store::save(&self.root, session, kind, &fresh.text).err());
        let mut outcome = match (kind, &write_error) {
            (Some(Kind::Golden), None) if is_equal => return passed(),
            (Some(Kind::Golden), None) => Outcome::new(&session.name, Verdict::Updated, None),
            _ => Outcome::mismatched(session, stored.as_ref(), run, &fresh, Limits::SHORT),
        };
        if let (Some(refusal), Some(detail)) = (refusal, &mut outcome.detail) {
            detail.remedy = Some(format!("{}; {}", refusal.cause, refusal.remedy));
        }
        outcome.pending = kind == Some(Kind::Pending) && write_error.is_none();
        outcome.write_error = write_error.map(Box::new);
        outcome.warnings.extend(run.failed_unread());
        outcome
    }

    /// Removes a pending golden that this outcome has made stale, and stops a fail-fast run.
    fn conclude(&self, session: &Session, mut outcome: Outcome) -> Step<Option<Outcome>> {
        let is_stale = !matches!(outcome.verdict, Verdict::Changed | Verdict::New);
        if is_stale && session.may_have_pending {
            outcome.write_error =
                store::remove_pending(&self.root, &session.name).err().map(Box::new);
        }
        if outcome.verdict.is_failure() {
            self.has_failed.store(true, Ordering::Relaxed);
        }
        Step::Done(Some(outcome))
    }
}

impl Check {
    fn run(self) -> Step<Option<Outcome>> {
        Step::run(self.script.clone(), |session, run| self.after_run(session, run))
    }

    fn after_run(mut self, session: &Session, run: Transcript) -> Step<Option<Outcome>> {
        self.runs += 1;
        let mut flaky = None;
        let first = match self.first_run.take() {
            None => run,
            Some(mut first) => {
                flaky = disagreement(session, &first, &run, self.runs);
                run.warnings.into_iter().for_each(|warning| first.warn(warning));
                first
            }
        };
        if flaky.is_none() && first.broken.is_none() && self.runs < self.suite.repeat {
            self.first_run = Some(first);
            return self.run();
        }
        let mut outcome = flaky.unwrap_or_else(|| self.suite.judge(session, &first));
        outcome.time = match first.broken {
            // The watchdog notices only at its next tick.
            Some(Broken::TimedOut(timeout)) if !session.settings.is_executable() => timeout,
            _ => self.started.elapsed(),
        };
        outcome.warnings.extend(first.warnings);
        self.suite.conclude(session, outcome)
    }
}

/// The outcome of a session whose run `number` is not like its first, which was not broken.
pub fn disagreement(
    session: &Session,
    first: &Transcript,
    again: &Transcript,
    number: u32,
) -> Option<Outcome> {
    let detail = match &again.broken {
        Some(broken) => {
            let mut error = broken.explain();
            error.cause = format!("run 1 ended well, but in run {number} {}", error.cause);
            Detail::of_ending(session.source(), again, error)
        }
        None => {
            let (old, fresh) =
                (Stored { text: Golden::of(first).text, first_line: 1 }, Golden::of(again));
            if old.text == fresh.text {
                return None;
            }
            let sides = ["run 1".into(), format!("run {number}")];
            Detail {
                cause: Some("the session disagrees with itself".into()),
                remedy: Some("fix the program's seed or clock, or hide what varies with `filters` in session.toml".into()),
                ..Detail::of_difference(session.source(), sides, &old, again, &fresh, Limits::SHORT)
            }
        }
    };
    Some(Outcome::new(&session.name, Verdict::Flaky, Some(detail)))
}
