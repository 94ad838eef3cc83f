//! All sessions as one ordinary `#[test]`.

use std::io::Write;

use super::hint::{self, Hint};
use super::trials;
use crate::harness::check::{Checked, Checker, Options, Written};
use crate::harness::corpus::config::Config;
use crate::harness::corpus::{Root, Session};
use crate::harness::program::Program;
use crate::harness::report::failure::Presentation;
use crate::harness::report::groups::{Failures, Warnings};
use crate::harness::run::{Engine, MostAtOnce};
use crate::harness::store::cargo_insta;
use crate::harness::store::inventory::Inventory;
use crate::harness::support::error::Result;
use crate::harness::support::wording::count;

/// The inner error is the report, if anything fails.
pub fn check(
    root: &Root,
    programs: Vec<Program>,
    presentation: &Presentation,
) -> Result<Result<(), String>> {
    let (listing, inventory) = Inventory::with_listing(root)?;
    let sessions = listing.into_sessions(&mut Config::new(root.clone(), programs, None))?;
    Session::check_not_all_skipped(&sessions, "every session")?;
    cargo_insta::list_references(root, &sessions)?;
    let mut orphans: Vec<Checked> = Vec::new();
    if !trials::are_orphans_left_to_cargo_insta(root, &inventory) {
        orphans.extend(inventory.orphaned_goldens().map(|file| Checked::orphan(&file.name)));
    }
    let checker = Checker::new(root, Options::default(), inventory)?;
    let to_run = sessions.iter().filter(|session| !session.is_skipped());
    let engine = Engine::new(root, MostAtOnce::for_jobs(None), to_run)?.for_cargo_test();

    let mut failures = Failures::default();
    let mut warnings = Warnings::default();
    let mut hints: Vec<Hint> = Vec::new();
    let mut write_error = None;
    let total = sessions.len();
    engine.run_each(sessions.into_iter().map(|session| checker.job(session)), |checked| {
        let Some(checked) = checked else { return };
        warnings.add(&checked);
        if let Written::Failed(error) = &checked.written {
            write_error.get_or_insert(error.clone());
        }
        if hint::fails_the_test(root, &checked) {
            failures.add(&checked, presentation);
            hints.extend(Hint::after(root, &checked).filter(|hint| !hints.contains(hint)));
        }
    })?;
    // The warnings are written directly, since libtest hides `eprint!` of a test that passes.
    let _ = std::io::stderr().write_all(warnings.blocks(presentation).concat().as_bytes());
    if let Some(error) = write_error {
        return Err(error);
    }

    let mut summary = format!("{} of {} failed", failures.total(), count(total, "session"));
    for orphan in &orphans {
        failures.add(orphan, presentation);
    }
    if !orphans.is_empty() {
        summary += &format!(", and {} no session", count_with_verb(orphans.len()));
    }
    if failures.total() == 0 {
        return Ok(Ok(()));
    }
    let hints: String = hints.iter().map(|hint| format!("\n{}", hint.text())).collect();
    Ok(Err(format!("{}\n{summary}.{hints}\n", failures.blocks().join("\n"))))
}

fn count_with_verb(goldens: usize) -> String {
    format!("{} {}", count(goldens, "golden"), if goldens == 1 { "has" } else { "have" })
}
