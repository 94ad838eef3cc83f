//! The one path from a session file to its verdict, shared by `cargo test` and the command line.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::diff::Limits;
use super::error::Result;
use super::outcome::{Detail, Outcome, Verdict};
use super::pool;
use super::program::{self, Watch};
use super::session::Session;
use super::snapshot::golden::Golden;
use super::snapshot::store::{self, Kind, Stored};
use super::snapshot::update::Update;
use super::transcript::Transcript;

/// How sessions are checked.
#[derive(Clone)]
pub struct Suite {
    pub root: PathBuf,
    pub update: Update,
    pub jobs: usize,
    /// How often each session runs.
    pub repeat: u32,
    pub fail_fast: bool,
}

impl Suite {
    pub fn new(root: &Path) -> Result<Self> {
        Ok(Self {
            root: root.to_owned(),
            update: Update::from_env()?,
            jobs: pool::default_jobs(),
            repeat: 1,
            fail_fast: false,
        })
    }

    /// Checks sessions in parallel, and hands over their outcomes in order. Their builds must have run.
    pub fn check(&self, sessions: Arc<[Session]>, mut sink: impl FnMut(Outcome)) -> Result<()> {
        let stopped = Arc::new(AtomicBool::new(false));
        let (suite, its_sessions, its_stopped) =
            (self.clone(), Arc::clone(&sessions), Arc::clone(&stopped));
        let work = move |index: usize, watch: &Watch| {
            if its_stopped.load(Ordering::Relaxed) {
                return Ok(None);
            }
            let (session, started) = (&its_sessions[index], Instant::now());
            let outcome = suite.check_one(session, watch)?;
            Ok(Some(suite.conclude(
                session,
                Outcome { time: started.elapsed(), ..outcome },
                &its_stopped,
            )))
        };
        let hung = |index: usize, run: Transcript| {
            let session = &sessions[index];
            let outcome = self.judge(session, &program::filtered(session, run));
            Some(self.conclude(
                session,
                Outcome { time: session.settings.timeout(), ..outcome },
                &stopped,
            ))
        };
        pool::run(sessions.len(), self.jobs, work, hung, |outcome| {
            outcome.into_iter().for_each(&mut sink)
        })
    }

    fn check_one(&self, session: &Session, watch: &Watch) -> Result<Outcome> {
        if let Some(reason) = &session.settings.skip {
            return Ok(Outcome::skipped(session, reason));
        }
        let script = match session.script(&self.root) {
            Ok(script) => script,
            Err(error) => return Ok(Outcome::unusable(session, session.source(), error)),
        };
        let run_again = || program::run(&self.root, session, Box::new(script.clone()), watch);
        let mut run = run_again()?;
        for number in 2..=self.repeat {
            if run.broken.is_some() {
                break;
            }
            let again = run_again()?;
            if let Some(outcome) = disagreement(session, &run, &again, number) {
                return Ok(Outcome {
                    timing_guessed: run.timing_guessed || again.timing_guessed,
                    ..outcome
                });
            }
            run.timing_guessed |= again.timing_guessed;
        }
        Ok(Outcome { timing_guessed: run.timing_guessed, ..self.judge(session, &run) })
    }

    fn judge(&self, session: &Session, run: &Transcript) -> Outcome {
        if let Some(broken) = &run.broken {
            return Outcome::broken(session, run, broken);
        }
        let (fresh, passed) =
            (Golden::of(run), || Outcome::new(&session.name, Verdict::Passed, None));
        if store::is_saved_exactly(&self.root, session, &fresh.text) {
            return passed();
        }
        let stored = match store::load(&self.root, &session.name, Kind::Golden) {
            Ok(Some(stored)) if stored.text == fresh.text => return passed(),
            Ok(stored) => stored,
            Err(error) => {
                return Outcome::unusable(session, Kind::Golden.path(&session.name), error);
            }
        };
        let kind = match (self.update, &stored) {
            (Update::Nothing, _) => None,
            (Update::Overwrite, _) | (Update::Unseen, None) => Some(Kind::Golden),
            (Update::Pending | Update::Unseen, _) => Some(Kind::Pending),
        };
        let written = kind
            .map(|kind| store::save(&self.root, session, kind, &fresh.text).map(|()| kind))
            .transpose();
        if matches!(written, Ok(Some(Kind::Golden))) {
            return Outcome::new(&session.name, Verdict::Updated, None);
        }
        let outcome = Outcome::mismatched(session, stored.as_ref(), run, &fresh, Limits::SHORT);
        Outcome {
            pending: matches!(written, Ok(Some(_))),
            write_error: written.err().map(Box::new),
            ..outcome
        }
    }

    /// Removes a pending golden that this outcome has made stale, and stops a fail-fast run.
    fn conclude(&self, session: &Session, mut outcome: Outcome, stopped: &AtomicBool) -> Outcome {
        let is_stale =
            !matches!(outcome.verdict, Verdict::Changed | Verdict::New | Verdict::Skipped);
        if is_stale && session.may_have_pending {
            outcome.write_error =
                store::remove(&self.root, &session.name, Kind::Pending).err().map(Box::new);
        }
        if self.fail_fast && outcome.verdict.is_failure() {
            stopped.store(true, Ordering::Relaxed);
        }
        outcome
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
