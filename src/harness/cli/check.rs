//! `check`: run sessions and report on them.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::app::{App, Console};
use super::export::{Export, Format};
use super::select::Filters;
use crate::harness::corpus::{self, Corpus};
use crate::harness::error::Result;
use crate::harness::interrupt;
use crate::harness::outcome::{Outcome, Verdict};
use crate::harness::report::summary::{Summary, Totals};
use crate::harness::session::Session;
use crate::harness::snapshot::store::Kind;
use crate::harness::snapshot::update::Update;
use crate::harness::suite::Suite;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filters: Filters,
    /// Run each session N times, and report those that disagree with themselves as flaky
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Start no more sessions after the first failure
    #[arg(long)]
    fail_fast: bool,
    /// Print only failures and the summary, and no progress
    #[arg(long, short)]
    quiet: bool,
    /// Write a report for machines to stdout, in the place of the usual one
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the --format report to this file, and print the usual one
    #[arg(long, value_name = "FILE", requires = "format")]
    out: Option<PathBuf>,
}

/// `app` may have failed, which a report for machines must tell too.
pub fn run(app: Result<App>, args: Args) -> Result<bool> {
    let begin = |format: Format| Export::begin(format, args.out.as_deref());
    let mut export = args.format.map(begin).transpose()?;
    let mut totals = Totals::default();
    let checked = app.and_then(|app| check(app, &args, export.as_mut(), &mut totals));
    if let Some(export) = export {
        export.deliver(&totals, checked.as_ref().err())?;
    }
    checked.map(|()| totals.is_pass())
}

fn check(
    mut app: App,
    args: &Args,
    mut export: Option<&mut Export>,
    totals: &mut Totals,
) -> Result<()> {
    let started = Instant::now();
    let suite = Arc::new(Suite {
        repeat: args.repeat,
        fail_fast: args.fail_fast,
        ..Suite::new(&app.root)?
    });
    let Corpus { sessions, mut orphans } = Corpus::find(&mut app.config)?;
    let sessions = args.filters.apply(&app.root, sessions)?;
    let is_full_run = args.filters.filters.is_empty();
    orphans.retain(|file| is_full_run && file.kind == Kind::Golden);
    let which = if is_full_run { "every session" } else { "every chosen session" };
    corpus::check_not_all_skipped(&sessions, which)?;

    let engine = app.engine(sessions.iter().filter(|session| session.settings.skip.is_none()));
    let mut summary =
        Summary::new(sessions.len(), programs_of(&sessions), args.quiet, app.console.paint);
    let progress = (!args.quiet)
        .then(|| app.console.progress(sessions.len(), "checking"))
        .filter(|bar| !bar.is_hidden());
    let mut add = |outcome: Outcome| {
        summary.add(&outcome);
        export.iter_mut().for_each(|export| export.add(&outcome));
        progress.iter().for_each(|bar| bar.inc(1));
    };
    let jobs = sessions.into_iter().map(|session| suite.job(session));
    let ran = engine.run_each(jobs, |outcome| outcome.into_iter().for_each(&mut add));
    let has_verdicts = ran.is_ok() || interrupt::is_raised();
    if has_verdicts {
        orphans.iter().for_each(|file| add(Outcome::orphaned(&file.name)));
    }
    drop(progress);
    summary.totals.time = started.elapsed();

    if has_verdicts && (args.format.is_none() || args.out.is_some()) {
        app.console.say(&summary.render());
        if summary.write_error.is_none() {
            suggest_next(app.console, &summary, suite.update);
        }
    }
    *totals = summary.totals;
    ran?;
    interrupt::check()?;
    app.console.check_output()?;
    summary.write_error.map_or(Ok(()), Err)
}

/// The different programs of the sessions, in the words of a report.
pub fn programs_of(sessions: &[Session]) -> Vec<String> {
    let mut seen = HashSet::new();
    let distinct = sessions.iter().filter(|session| seen.insert(Arc::as_ptr(&session.settings)));
    distinct
        .map(|session| session.settings.describe_target())
        .collect::<BTreeSet<String>>()
        .into_iter()
        .collect()
}

fn suggest_next(console: &Console, summary: &Summary, update: Update) {
    let any = |verdict: Verdict| summary.totals.of(verdict) > 0;
    if summary.pending > 0 {
        console.suggest("review the changes", &console.command(&["review"]));
    } else if update == Update::Nothing && (any(Verdict::Changed) || any(Verdict::New)) {
        console.suggest(
            "write pending goldens for review",
            &format!("INSTA_UPDATE=new {}", console.command(&[])),
        );
    } else if let Some(file) = &summary.first_unsound {
        console.suggest("see a session's whole screen", &console.command(&["show", file]));
    } else if any(Verdict::Orphaned) {
        console.suggest("remove the orphaned goldens", &console.command(&["prune"]));
    }
}
