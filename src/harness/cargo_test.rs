//! Sessions as cargo tests: one for each, and one for orphaned goldens.

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use libtest_mimic::{Arguments, ColorSetting, Completion, Failed, Trial};

use super::config::Config;
use super::corpus::{self, Corpus};
use super::error::Result;
use super::outcome::{Outcome, Verdict};
use super::program::build;
use super::report::paint::Paint;
use super::report::{GUESSED, failure};
use super::session::Session;
use super::snapshot::store::{self, Kind};
use super::snapshot::update;
use super::suite::Suite;
use super::visible::visible;

/// No session can have this name, since hidden files are passed over.
const ORPHANS_TEST: &str = ".no-orphaned-goldens";

/// What the tests of one run share.
struct Run {
    suite: Suite,
    paint: Paint,
    /// The sessions that are going to run, and the result of their builds.
    chosen: OnceLock<Vec<Session>>,
    built: OnceLock<Result<()>>,
    left_pending: AtomicBool,
    wrote_nothing: AtomicBool,
}

pub fn main(config: Result<Config>) -> ExitCode {
    let args = Arguments::from_args();
    let colour = match args.color.unwrap_or(ColorSetting::Auto) {
        ColorSetting::Auto => {
            anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
        }
        choice => choice == ColorSetting::Always,
    };
    let paint = Paint { colour };
    config.and_then(|config| run_tests(&args, config, paint)).unwrap_or_else(|error| {
        eprint!("{}", paint.error(&error));
        ExitCode::from(2)
    })
}

fn run_tests(args: &Arguments, mut config: Config, paint: Paint) -> Result<ExitCode> {
    let corpus = find(args, &mut config)?;
    store::list_references(config.root(), &corpus.sessions)?;
    let run = Arc::new(Run {
        suite: Suite::new(config.root())?,
        paint,
        chosen: OnceLock::new(),
        built: OnceLock::new(),
        left_pending: AtomicBool::new(false),
        wrote_nothing: AtomicBool::new(false),
    });

    let (mut trials, mut chosen) = (Vec::new(), Vec::new());
    for mut session in corpus.sessions {
        // libtest decides whether a skipped session runs, so that --ignored works.
        let is_skipped = session.settings.skip.is_some();
        if is_skipped {
            Arc::make_mut(&mut session.settings).skip = None;
        }
        let (run, its_session) = (Arc::clone(&run), session.clone());
        let trial = Trial::test(visible(&session.name), move || run.test(its_session))
            .with_ignored_flag(is_skipped);
        if !args.is_filtered_out(&trial) && !args.is_ignored(&trial) {
            chosen.push(session);
        }
        trials.push(trial);
    }
    run.chosen.get_or_init(|| chosen);
    trials.push(Trial::ignorable_test(ORPHANS_TEST, move || no_orphans(&corpus.orphans, paint)));

    let conclusion = libtest_mimic::run(args, trials);
    if run.left_pending.load(Ordering::Relaxed) {
        println!("To review the changes, run: cargo insta review\n");
    } else if run.wrote_nothing.load(Ordering::Relaxed) {
        println!(
            "No pending golden was written. To review the changes, run: cargo insta test --review\n"
        );
    }
    Ok(conclusion.exit_code())
}

/// nextest starts a process for each test, so one asked for by name must not cost a walk.
fn find(args: &Arguments, config: &mut Config) -> Result<Corpus> {
    if let Some(name) = args.filter.as_ref().filter(|_| args.exact)
        && !store::are_references_wanted()
        && let Some(session) = corpus::find_one(config, name)?
    {
        return Ok(Corpus { sessions: vec![session], orphans: Vec::new() });
    }
    Corpus::find(config)
}

impl Run {
    fn test(&self, session: Session) -> std::result::Result<(), Failed> {
        let outcome = self.outcome_of(session).map_err(|error| self.paint.error(&error))?;
        if outcome.timing_guessed {
            eprint!("{}", self.paint.warning(&format!("{}: {GUESSED}", outcome.name)));
        }
        if let Some(error) = &outcome.write_error {
            return Err((failure::report(&outcome, self.paint) + &self.paint.error(error)).into());
        }
        if !outcome.verdict.is_failure() || (outcome.pending && update::is_pass_forced()) {
            return Ok(());
        }
        if matches!(outcome.verdict, Verdict::Changed | Verdict::New) {
            let flag = if outcome.pending { &self.left_pending } else { &self.wrote_nothing };
            flag.store(true, Ordering::Relaxed);
        }
        Err(failure::report(&outcome, self.paint).into())
    }

    fn outcome_of(&self, session: Session) -> Result<Outcome> {
        self.built.get_or_init(|| build::all(&self.suite.root, self.chosen.wait())).clone()?;
        // It stays broken unless the suite says otherwise.
        let mut outcome = Outcome::new(&session.name, Verdict::Broken, None);
        self.suite.check(Arc::new([session]), |checked| outcome = checked)?;
        Ok(outcome)
    }
}

fn no_orphans(orphans: &[(String, Kind)], paint: Paint) -> std::result::Result<Completion, Failed> {
    // cargo-insta rejects or deletes unreferenced goldens only after a run with no failure.
    if store::are_references_wanted() {
        return Ok(Completion::ignored_with("left to cargo insta --unreferenced"));
    }
    let goldens = orphans.iter().filter(|(_, kind)| *kind == Kind::Golden);
    let reports: String =
        goldens.map(|(name, _)| failure::report(&Outcome::orphaned(name), paint)).collect();
    match reports.is_empty() {
        true => Ok(Completion::Completed),
        false => Err((reports + "  help: bring the session back, or delete its golden, as `session-runner prune` does\n").into()),
    }
}
