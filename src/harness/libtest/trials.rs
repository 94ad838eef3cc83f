//! The tests themselves: what makes each pass or fail, and the hint that follows failures.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use libtest_mimic::{Completion, Failed, Trial};

use super::hint::{self, Hint};
use crate::harness::check::{Checked, Checker, Options, Written};
use crate::harness::corpus::{Root, Session};
use crate::harness::diff::Extent;
use crate::harness::report::failure::{self, Presentation};
use crate::harness::report::groups::Likeness;
use crate::harness::report::{Evidence, Explanation};
use crate::harness::run::{Engine, MostAtOnce};
use crate::harness::store::cargo_insta;
use crate::harness::store::inventory::Inventory;
use crate::harness::support::error::{OrBug, Result};
use crate::harness::support::lock;
use crate::harness::support::visible::visible;

// No session can have these names, since hidden files are passed over.
pub const ORPHANS_TEST: &str = ".no-orphaned-goldens";
const ALL_SKIPPED_TEST: &str = ".not-all-sessions-skipped";

/// What the tests of the sessions share.
pub struct SessionTests {
    checker: Arc<Checker>,
    engine: Engine,
    presentation: Presentation,
    /// The first session that failed in each way.
    reported: Mutex<HashMap<Likeness, String>>,
    hints: Mutex<BTreeSet<Hint>>,
}

impl SessionTests {
    /// Only the builds of the `chosen` sessions will run.
    pub fn new<'a>(
        root: &Root,
        chosen: impl IntoIterator<Item = &'a Session>,
        inventory: Inventory,
        presentation: &Presentation,
    ) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            checker: Checker::new(root, Options::default(), inventory)?,
            // Each of libtest's threads runs one session at a time.
            engine: Engine::new(root, MostAtOnce::for_jobs(Some(1)), chosen)?.for_cargo_test(),
            presentation: presentation.clone(),
            reported: Mutex::default(),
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
        let checked = self.check(session).map_err(|error| self.presentation.error(&error))?;
        for warning in &checked.warnings {
            eprint!("{}", self.presentation.warning(&format!("{}: {warning}", checked.name)));
        }
        if let Written::Failed(error) = &checked.written {
            let report = failure::report(&checked, &self.presentation, Extent::Short);
            return Err((report + &self.presentation.error(error)).into());
        }
        if !hint::fails_the_test(self.engine.root(), &checked) {
            return Ok(());
        }
        lock(&self.hints).extend(Hint::after(self.engine.root(), &checked));
        Err(self.report(&checked).into())
    }

    fn check(&self, session: Session) -> Result<Checked> {
        self.engine.run_one(self.checker.job(session))?.or_bug()
    }

    /// A failure like one that has been reported gets no diff of its own.
    fn report(&self, checked: &Checked) -> String {
        let Some(mut explanation) = Explanation::of(checked) else { return String::new() };
        let verdict = checked.outcome.verdict();
        let mut reported = lock(&self.reported);
        let likeness = Likeness::of(verdict, &explanation, Extent::Short);
        let first = reported.entry(likeness).or_insert_with(|| checked.name.clone());
        let mut pointer = String::new();
        if *first != checked.name && matches!(explanation.evidence, Evidence::Diff(..)) {
            explanation.evidence = Evidence::DiffShownElsewhere;
            pointer = format!("      the change is like the one shown for {}\n", visible(first));
        }
        drop(reported);
        let heading = failure::heading(verdict, &checked.name, self.presentation.paint);
        heading + &failure::body(&explanation, &self.presentation, Extent::Short) + &pointer
    }
}

/// cargo-insta rejects or deletes unreferenced goldens only after a run with no failure.
pub fn are_orphans_left_to_cargo_insta(root: &Root, inventory: &Inventory) -> bool {
    cargo_insta::are_references_wanted()
        && inventory.orphaned_goldens().all(|file| cargo_insta::finds(&root.join(file.path())))
}

pub fn no_orphans(root: &Root, inventory: &Inventory, presentation: &Presentation) -> Trial {
    let is_left_to_cargo_insta = are_orphans_left_to_cargo_insta(root, inventory);
    let reports: String = inventory
        .orphaned_goldens()
        .map(|file| failure::report(&Checked::orphan(&file.name), presentation, Extent::Short))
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
pub fn not_all_skipped(sessions: &[Session], presentation: &Presentation) -> Option<Trial> {
    let error = Session::check_not_all_skipped(sessions, "every session").err()?;
    let report = presentation.error(&error);
    Some(Trial::test(ALL_SKIPPED_TEST, move || Err(report.into())))
}
