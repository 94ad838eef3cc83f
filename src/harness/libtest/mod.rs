//! Sessions under `cargo test`: a test for each, all in one test, or one run that a test asks for.

mod args;
mod hint;
pub mod single;
mod trials;
pub mod whole;

use std::process::ExitCode;

use clap::ColorChoice;
use libtest_mimic::{Arguments, Trial};

use crate::harness::corpus::config::Config;
use crate::harness::corpus::{Root, Session, discover};
use crate::harness::program::Program;
use crate::harness::report::Viewpoint;
use crate::harness::report::failure::Presentation;
use crate::harness::report::paint::Paint;
use crate::harness::run::MostAtOnce;
use crate::harness::store::cargo_insta;
use crate::harness::store::inventory::Inventory;
use crate::harness::support::error::Result;
use args::TestArgs;
use trials::{ORPHANS_TEST, SessionTests};

/// No session can have this name, since hidden files are passed over.
const FILTERED_OUT: &str = ".filtered-out";
/// libtest's status for a failed test or a usage error.
const FAILED: u8 = 101;
const SET_UP_ERROR: u8 = 2;

pub fn main(root: Result<Root>, programs: Vec<Program>) -> ExitCode {
    let is_session = |name: &str| root.as_ref().is_ok_and(|root| root.extension_of(name).is_some());
    let args = match TestArgs::from_env(is_session) {
        Ok(args) => args,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { FAILED.into() } else { ExitCode::SUCCESS };
        }
    };
    let presentation = presentation_for(args.colour(), root.as_ref().ok());
    match root.and_then(|root| run_tests(args, &root, programs, &presentation)) {
        Ok(status) => status,
        Err(error) => {
            eprint!("{}", presentation.error(&error));
            SET_UP_ERROR.into()
        }
    }
}

pub fn presentation_for(colour: ColorChoice, root: Option<&Root>) -> Presentation {
    Presentation {
        paint: Paint::for_stream(colour, &std::io::stdout()),
        viewpoint: root.map(Viewpoint::of_cargo_test).unwrap_or_default(),
    }
}

fn run_tests(
    mut args: TestArgs,
    root: &Root,
    programs: Vec<Program>,
    presentation: &Presentation,
) -> Result<ExitCode> {
    let (sessions, inventory) = find(&args, &mut Config::new(root.clone(), programs, None))?;
    cargo_insta::list_references(root, &sessions)?;
    // A thread that a `#[test]` has started shows only in that the arguments fit no session.
    if args.may_be_for_an_enclosing_test()
        && !args.selects(ORPHANS_TEST)
        && !sessions.iter().any(|session| args.runs(session))
    {
        args = TestArgs::default();
    }
    let mut own_tests = vec![trials::no_orphans(root, &inventory, presentation)];
    if !args.options.include_ignored {
        own_tests.extend(trials::not_all_skipped(&sessions, presentation));
    }
    let chosen = sessions.iter().filter(|session| args.runs(session));
    let session_tests = SessionTests::new(root, chosen, inventory, presentation)?;
    let mut trials = session_tests.trials(sessions);
    trials.extend(own_tests);

    let status = run_selected(&args, trials);
    session_tests.print_hints();
    Ok(status)
}

/// nextest starts a process for each test, so one asked for by name must not cost a walk.
fn find(args: &TestArgs, config: &mut Config) -> Result<(Vec<Session>, Inventory)> {
    if let Some(name) = args.only_name()
        && !cargo_insta::are_references_wanted()
        && let Some(session) = discover::one_session(config, name)?
    {
        return Ok((vec![session], Inventory::not_taken()));
    }
    let (listing, inventory) = Inventory::with_listing(config.root())?;
    Ok((listing.into_sessions(config)?, inventory))
}

/// Tests that the filters leave out are handed over under one skipped name, to be counted.
fn run_selected(args: &TestArgs, mut trials: Vec<Trial>) -> ExitCode {
    for trial in &mut trials {
        if !args.selects(trial.name()) {
            *trial = Trial::test(FILTERED_OUT, || Ok(()));
        }
    }
    let options = Arguments {
        exact: true,
        skip: vec![FILTERED_OUT.to_owned()],
        test_threads: Some(MostAtOnce::for_jobs(args.options.test_threads).awake),
        ..args.options.clone()
    };
    libtest_mimic::run(&options, trials).exit_code()
}
