//! The tests themselves: what makes each pass or fail, and the hint that follows failures.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use libtest_mimic::{Completion, Failed, Trial};

use crate::harness::check::{Checked, Checker, Options, Written};
use crate::harness::corpus::{GoldenKind, Root, Session};
use crate::harness::diff::Extent;
use crate::harness::golden::cargo_insta;
use crate::harness::golden::inventory::{Inventory, Pending};
use crate::harness::report::failure;
use crate::harness::report::paint::Paint;
use crate::harness::run::{Engine, Room};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::lock;
use crate::harness::support::visible::visible;

// No session can have these names, since hidden files are passed over.
pub const ORPHANS_TEST: &str = ".no-orphaned-goldens";
const ALL_SKIPPED_TEST: &str = ".not-all-sessions-skipped";

/// What the tests of the sessions share.
pub struct SessionTests {
    checker: Arc<Checker>,
    engine: Engine,
    paint: Paint,
    hints: Mutex<BTreeSet<Hint>>,
}

/// How a change can be accepted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hint {
    WritePending,
    Review,
    OutOfSight,
}

impl SessionTests {
    /// Only the builds of the `chosen` sessions will run.
    pub fn new<'a>(
        root: &Root,
        chosen: impl IntoIterator<Item = &'a Session>,
        pending: Pending,
        paint: Paint,
    ) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            checker: Checker::new(root, Options::default(), pending)?,
            // Each of libtest's threads runs one session at a time.
            engine: Engine::new(root, Room::for_jobs(Some(1)), chosen).for_cargo_test(),
            paint,
            hints: Mutex::default(),
        }))
    }

    pub fn trials(self: &Arc<Self>, mut sessions: Vec<Session>) -> Vec<Trial> {
        sessions.sort_by_key(|session| self.engine.turn_of(session));
        sessions.into_iter().map(|session| self.trial(session)).collect()
    }

    pub fn print_hints(&self) {
        for hint in lock(&self.hints).iter() {
            println!("{}\n", hint.text());
        }
    }

    fn trial(self: &Arc<Self>, mut session: Session) -> Trial {
        // libtest decides whether a skipped session runs, so that --ignored works.
        let is_skipped = session.is_skipped();
        if is_skipped {
            Arc::make_mut(&mut session.settings).skip = None;
        }
        let tests = Arc::clone(self);
        Trial::test(visible(&session.name), move || tests.test(session))
            .with_ignored_flag(is_skipped)
    }

    fn test(&self, session: Session) -> Result<(), Failed> {
        let checked = self.check(session).map_err(|error| self.paint.error(&error))?;
        for warning in &checked.warnings {
            eprint!("{}", self.paint.warning(&format!("{}: {warning}", checked.name)));
        }
        let report = || failure::report(&checked, self.paint, Extent::Short);
        if let Written::Failed(error) = &checked.written {
            return Err((report() + &self.paint.error(error)).into());
        }
        if !checked.outcome.verdict().is_failure() {
            return Ok(());
        }
        let hint = self.hint_for(&checked);
        // cargo-insta will find the pending golden, and fail in this test's place.
        if hint == Some(Hint::Review) && cargo_insta::is_pass_forced() {
            return Ok(());
        }
        lock(&self.hints).extend(hint);
        Err(report().into())
    }

    fn check(&self, session: Session) -> Result<Checked> {
        self.engine.run_one(self.checker.job(session))?.ok_or_else(Error::bug)
    }

    fn hint_for(&self, failure: &Checked) -> Option<Hint> {
        match failure.written {
            Written::Pending => {
                let file =
                    self.engine.root().join(Root::golden_file(&failure.name, GoldenKind::Pending));
                Some(if cargo_insta::finds_pending(&file) {
                    Hint::Review
                } else {
                    Hint::OutOfSight
                })
            }
            Written::Nothing if failure.outcome.is_change() => Some(Hint::WritePending),
            _ => None,
        }
    }
}

impl Hint {
    fn text(self) -> &'static str {
        match self {
            Self::WritePending => {
                "No pending golden was written. To review the changes, run: cargo insta test --review"
            }
            Self::Review => "To review the changes, run: cargo insta review",
            Self::OutOfSight => {
                "cargo-insta may not find these changes: it searches only the package's own folder, \
                 less links and hidden, ignored or `target` folders, and with INSTA_PENDING_DIR only \
                 there. To accept them as shown, run the same tests with INSTA_UPDATE=always"
            }
        }
    }
}

pub fn no_orphans(root: &Root, inventory: &Inventory, paint: Paint) -> Trial {
    // cargo-insta rejects or deletes unreferenced goldens only after a run with no failure.
    let is_left_to_cargo_insta = cargo_insta::are_references_wanted()
        && inventory.orphaned_goldens().all(|file| cargo_insta::finds(&root.join(file.path())));
    let reports: String = inventory
        .orphaned_goldens()
        .map(|file| failure::report(&Checked::orphan(&file.name), paint, Extent::Short))
        .collect();
    Trial::ignorable_test(ORPHANS_TEST, move || {
        if is_left_to_cargo_insta {
            return Ok(Completion::ignored_with("left to cargo insta --unreferenced"));
        }
        if reports.is_empty() {
            return Ok(Completion::Completed);
        }
        let remedy = "bring the session back, or delete its golden, as `session-runner prune` does";
        Err(format!("{reports}  help: {remedy}\n").into())
    })
}

/// A test that fails, if every session is skipped.
pub fn not_all_skipped(sessions: &[Session], paint: Paint) -> Option<Trial> {
    let error = Session::check_not_all_skipped(sessions, "every session").err()?;
    Some(Trial::test(ALL_SKIPPED_TEST, move || Err(paint.error(&error).into())))
}
