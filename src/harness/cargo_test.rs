//! Sessions as cargo tests: one for each, and one for orphaned goldens.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};

use libtest_mimic::{Arguments, ColorSetting, Completion, Failed, Trial};

use super::config::Config;
use super::corpus::{self, Corpus, StoredFile};
use super::engine::{self, Engine};
use super::error::{Error, Result};
use super::outcome::{Outcome, Verdict};
use super::report::failure;
use super::report::paint::Paint;
use super::session::{self, Session};
use super::snapshot::cargo_insta;
use super::snapshot::store::Kind;
use super::snapshot::update::Update;
use super::suite::Suite;
use super::test_args::TestArgs;
use super::visible::visible;

// No session can have these names, since hidden files are passed over.
const ORPHANS_TEST: &str = ".no-orphaned-goldens";
const ALL_SKIPPED_TEST: &str = ".not-all-sessions-skipped";
const FILTERED_OUT: &str = ".filtered-out";
/// libtest's status for a failed test or a usage error.
const FAILED: u8 = 101;

const REVIEW: &str = "To review the changes, run: cargo insta review";
const WRITE_PENDING: &str =
    "No pending golden was written. To review the changes, run: cargo insta test --review";
const OUT_OF_SIGHT: &str = "cargo-insta may not find these changes: it searches only the package's \
    own folder, less links and hidden, ignored or `target` folders, and with INSTA_PENDING_DIR \
    only there. To accept them as shown, run the same tests with INSTA_UPDATE=always";

/// What the tests of one run share.
struct Run {
    suite: Arc<Suite>,
    engine: Engine,
    paint: Paint,
    hints: Mutex<BTreeSet<&'static str>>,
}

pub fn main(config: Result<Config>) -> ExitCode {
    let sessions = config.as_ref().map(|config| config.root().join("sessions"));
    let is_session = |name: &str| {
        sessions.as_ref().is_ok_and(|folder| session::find_extension(folder, name).is_some())
    };
    let args = match TestArgs::from_env(is_session) {
        Ok(args) if are_for_an_enclosing_test(&args) => TestArgs::default(),
        Ok(args) => args,
        Err(_) if !is_main_thread() => TestArgs::default(),
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { FAILED.into() } else { ExitCode::SUCCESS };
        }
    };
    let colour = match args.options.color.unwrap_or(ColorSetting::Auto) {
        ColorSetting::Auto => {
            anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
        }
        choice => choice == ColorSetting::Always,
    };
    let paint = Paint { colour };
    config.and_then(|config| run_tests(args, config, paint)).unwrap_or_else(|error| {
        eprint!("{}", paint.error(&error));
        ExitCode::from(2)
    })
}

fn is_main_thread() -> bool {
    std::thread::current().name() == Some("main")
}

/// Inside a `#[test]`, the arguments chose that test, whose name libtest gives to its thread.
fn are_for_an_enclosing_test(args: &TestArgs) -> bool {
    let thread = std::thread::current();
    !is_main_thread() && !args.options.list && thread.name().is_some_and(|name| args.selects(name))
}

fn run_tests(mut args: TestArgs, mut config: Config, paint: Paint) -> Result<ExitCode> {
    let Corpus { mut sessions, orphans } = find(&args, &mut config)?;
    let root = config.root().to_owned();
    cargo_insta::list_references(&root, &sessions)?;
    let is_chosen = |session: &Session, args: &TestArgs| {
        let options = &args.options;
        let is_wanted =
            options.include_ignored || options.ignored == session.settings.skip.is_some();
        is_wanted && args.selects(&visible(&session.name))
    };
    // A thread that a `#[test]` has started shows only in that the arguments fit no session.
    if !is_main_thread()
        && !args.options.list
        && !args.selects(ORPHANS_TEST)
        && !sessions.iter().any(|session| is_chosen(session, &args))
    {
        args = TestArgs::default();
    }
    let chosen = sessions.iter().filter(|session| is_chosen(session, &args));
    let run = Arc::new(Run {
        suite: Arc::new(Suite::new(&root)?),
        engine: Engine::new(&root, 1, chosen).for_cargo_test(),
        paint,
        hints: Mutex::default(),
    });
    let nothing_to_check = corpus::check_not_all_skipped(&sessions, "every session").err();

    sessions.sort_by_key(|session| run.engine.turn_of(session));
    let mut trials: Vec<Trial> = sessions.into_iter().map(|session| run.trial(session)).collect();
    trials.push(Trial::ignorable_test(ORPHANS_TEST, move || no_orphans(&root, &orphans, paint)));
    if let Some(error) = nothing_to_check
        && !args.options.include_ignored
    {
        trials.push(Trial::test(ALL_SKIPPED_TEST, move || Err(paint.error(&error).into())));
    }
    let status = run_selected(&args, trials);
    for hint in run.hints.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        println!("{hint}\n");
    }
    Ok(status)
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
        test_threads: Some(engine::workers_for(args.options.test_threads)),
        ..args.options.clone()
    };
    libtest_mimic::run(&options, trials).exit_code()
}

/// nextest starts a process for each test, so one asked for by name must not cost a walk.
fn find(args: &TestArgs, config: &mut Config) -> Result<Corpus> {
    if let Some(name) = args.only_name()
        && !cargo_insta::are_references_wanted()
        && let Some(session) = corpus::find_one(config, name)?
    {
        return Ok(Corpus { sessions: vec![session], orphans: Vec::new() });
    }
    Corpus::find(config)
}

impl Run {
    fn trial(self: &Arc<Self>, mut session: Session) -> Trial {
        // libtest decides whether a skipped session runs, so that --ignored works.
        let is_skipped = session.settings.skip.is_some();
        if is_skipped {
            Arc::make_mut(&mut session.settings).skip = None;
        }
        let run = Arc::clone(self);
        Trial::test(visible(&session.name), move || run.test(session)).with_ignored_flag(is_skipped)
    }

    fn test(&self, session: Session) -> Result<(), Failed> {
        let outcome = self.engine.run_one(self.suite.job(session));
        let outcome = outcome.and_then(|outcome| outcome.ok_or_else(Error::bug));
        let outcome = outcome.map_err(|error| self.paint.error(&error))?;
        for warning in &outcome.warnings {
            eprint!("{}", self.paint.warning(&format!("{}: {warning}", outcome.name)));
        }
        if let Some(error) = &outcome.write_error {
            return Err((failure::report(&outcome, self.paint) + &self.paint.error(error)).into());
        }
        if !outcome.verdict.is_failure() {
            return Ok(());
        }
        let hint = self.hint_for(&outcome);
        if hint == Some(REVIEW) && cargo_insta::is_pass_forced() {
            return Ok(());
        }
        self.hints.lock().unwrap_or_else(PoisonError::into_inner).extend(hint);
        Err(failure::report(&outcome, self.paint).into())
    }

    /// How a failure's change can be accepted, if it can.
    fn hint_for(&self, outcome: &Outcome) -> Option<&'static str> {
        let is_change = matches!(outcome.verdict, Verdict::Changed | Verdict::New);
        let pending_file = self.suite.root.join(Kind::Pending.path(&outcome.name));
        if outcome.pending {
            Some(if cargo_insta::finds_pending(&pending_file) { REVIEW } else { OUT_OF_SIGHT })
        } else if is_change && self.suite.update == Update::Nothing {
            Some(WRITE_PENDING)
        } else {
            None
        }
    }
}

fn no_orphans(root: &Path, orphans: &[StoredFile], paint: Paint) -> Result<Completion, Failed> {
    let goldens: Vec<&StoredFile> =
        orphans.iter().filter(|file| file.kind == Kind::Golden).collect();
    // cargo-insta rejects or deletes unreferenced goldens only after a run with no failure.
    if cargo_insta::are_references_wanted()
        && goldens.iter().all(|file| cargo_insta::finds(&root.join(file.path())))
    {
        return Ok(Completion::ignored_with("left to cargo insta --unreferenced"));
    }
    if goldens.is_empty() {
        return Ok(Completion::Completed);
    }
    let reports: String =
        goldens.iter().map(|file| failure::report(&Outcome::orphaned(&file.name), paint)).collect();
    let remedy = "bring the session back, or delete its golden, as `session-runner prune` does";
    Err(format!("{reports}  help: {remedy}\n").into())
}
