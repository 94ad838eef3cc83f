//! `check`: run sessions and report on them.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::app::{App, Console};
use super::select::Filters;
use crate::atomic_file;
use crate::harness::corpus::Corpus;
use crate::harness::error::{Error, Result};
use crate::harness::interrupt;
use crate::harness::outcome::{Outcome, Verdict};
use crate::harness::program::build;
use crate::harness::report::summary::{Summary, Totals};
use crate::harness::report::{json, junit};
use crate::harness::session::Session;
use crate::harness::snapshot::store::Kind;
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

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Json,
    Junit,
}

/// A report for machines, as it is gathered.
enum Export {
    Json(Vec<json::Entry>),
    Junit(Vec<quick_junit::TestCase>),
}

impl Export {
    fn add(&mut self, outcome: &Outcome) {
        match self {
            Self::Json(entries) => entries.push(json::entry(outcome)),
            Self::Junit(cases) => cases.push(junit::case(outcome)),
        }
    }

    fn write(self, totals: &Totals, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        match self {
            Self::Json(entries) => json::write(&entries, totals, &mut out),
            Self::Junit(cases) => junit::write(cases, totals, &mut out),
        }?;
        out.flush()
    }

    fn deliver(self, totals: &Totals, file: Option<&PathBuf>) -> Result<()> {
        match file {
            Some(path) => atomic_file::write(path, |file| self.write(totals, file))
                .map_err(|error| Error::io("write", path.display(), &error)),
            None => match self.write(totals, io::stdout().lock()) {
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                    Err(Error::io("write", "the report", &error))
                }
                _ => Ok(()),
            },
        }
    }
}

pub fn run(mut app: App, args: Args) -> Result<bool> {
    let started = Instant::now();
    let suite = Suite {
        jobs: app.jobs,
        repeat: args.repeat,
        fail_fast: args.fail_fast,
        ..Suite::new(&app.root)?
    };
    let Corpus { sessions, mut orphans } = Corpus::find(&mut app.config)?;
    let sessions: Arc<[Session]> = args.filters.apply(&app.root, sessions)?.into();
    let is_full_run = args.filters.filters.is_empty();
    orphans.retain(|(_, kind)| is_full_run && *kind == Kind::Golden);
    let to_run = || sessions.iter().filter(|session| session.settings.skip.is_none());
    if is_full_run && to_run().next().is_none() {
        let cause = format!(
            "{}every session is skipped, so nothing would be checked",
            sessions[0].settings.origin("skip")
        );
        return Err(Error::new(cause, "remove a `skip`"));
    }
    build::all(&app.root, to_run())?;

    let mut summary =
        Summary::new(sessions.len(), programs_of(&sessions), args.quiet, app.console.paint);
    let mut export = args.format.map(|format| match format {
        Format::Json => Export::Json(Vec::new()),
        Format::Junit => Export::Junit(Vec::new()),
    });
    let progress = (!args.quiet)
        .then(|| app.console.progress(sessions.len(), "checking"))
        .filter(|bar| !bar.is_hidden());
    let mut add = |outcome: Outcome| {
        summary.add(&outcome);
        export.iter_mut().for_each(|export| export.add(&outcome));
        progress.iter().for_each(|bar| bar.inc(1));
    };
    match suite.check(sessions, &mut add) {
        Err(error) if !interrupt::is_raised() => return Err(error),
        _ => orphans.iter().for_each(|(name, _)| add(Outcome::orphaned(name))),
    }
    drop(progress);
    summary.totals.time = started.elapsed();

    if export.is_none() || args.out.is_some() {
        app.console.say(&summary.render());
        if summary.write_error.is_none() {
            suggest_next(app.console, &summary);
        }
    }
    export.map_or(Ok(()), |export| export.deliver(&summary.totals, args.out.as_ref()))?;
    summary.write_error.map_or(Ok(summary.totals.is_pass()), Err)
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

fn suggest_next(console: &Console, summary: &Summary) {
    let any = |verdict: Verdict| summary.totals.of(verdict) > 0;
    if summary.pending > 0 {
        console.suggest("review the changes", &console.command(&["review"]));
    } else if any(Verdict::Changed) || any(Verdict::New) {
        console.suggest(
            "write pending goldens for review",
            &format!("INSTA_UPDATE=new {}", console.command(&[])),
        );
    } else if let Some(name) =
        summary.first_failure.as_ref().filter(|_| any(Verdict::Broken) || any(Verdict::Flaky))
    {
        console.suggest("see a session's whole screen", &console.command(&["show", name]));
    } else if any(Verdict::Orphaned) {
        console.suggest("remove the orphaned goldens", &console.command(&["prune"]));
    }
}
