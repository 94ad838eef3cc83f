//! `check`: run sessions and report on them.

use std::path::PathBuf;

use crate::harness::check::{Checked, Checker, Options};
use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::selection::Selection;
use crate::harness::corpus::Session;
use crate::harness::golden::inventory::Inventory;
use crate::harness::report::events::{Broadcast, Reporter};
use crate::harness::report::{Format, Listing, ProgressReporter, TextReporter};
use crate::harness::support::error::Result;
use crate::harness::support::interrupt;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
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

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let mut broadcast = Broadcast::to(reporters(app, &args)?);
    let result = check(app, &args, &mut broadcast);
    let totals = broadcast.end(result)?;
    Ok(Exit::success_if(totals.is_pass()))
}

/// In the order in which they are to end: the bar goes before anything is printed, and a report
/// for machines comes last, to tell of a failure to print.
fn reporters<'a>(app: &App<'a>, args: &Args) -> Result<Vec<Box<dyn Reporter + 'a>>> {
    let mut reporters: Vec<Box<dyn Reporter>> = Vec::new();
    if !args.quiet {
        reporters.push(Box::new(ProgressReporter::default()));
    }
    if args.format.is_none() || args.out.is_some() {
        let listing = if args.quiet { Listing::Unwanted } else { Listing::Wanted };
        reporters.push(Box::new(TextReporter::new(app.console, listing)));
    }
    if let Some(format) = args.format {
        reporters.push(format.open(args.out.as_deref())?);
    }
    Ok(reporters)
}

fn check(app: &App, args: &Args, broadcast: &mut Broadcast) -> Result<()> {
    let root = app.root()?;
    let (listing, inventory) = Inventory::with_listing(&root)?;
    let sessions = listing.into_sessions(&mut app.config(&root))?;
    let sessions = args.selection.apply(app, &root, sessions)?;
    let mut orphans = Vec::new();
    if args.selection.is_everything() {
        Session::check_not_all_skipped(&sessions, "every session")?;
        orphans.extend(inventory.orphaned_goldens().map(|file| Checked::orphan(&file.name)));
    } else {
        Session::check_not_all_skipped(&sessions, "every chosen session")?;
    }
    let options = Options { repeat: args.repeat, fail_fast: args.fail_fast };
    let checker = Checker::new(&root, options, inventory)?;
    let engine = app.engine(&root, sessions.iter().filter(|session| !session.is_skipped()));

    broadcast.start(sessions.len(), Session::programs_of(&sessions));
    let jobs = sessions.into_iter().map(|session| checker.job(session));
    let result = engine.run_each(jobs, |checked| {
        if let Some(checked) = checked {
            broadcast.add(&checked);
        }
    });
    for orphan in &orphans {
        broadcast.add(orphan);
    }
    result.and(interrupt::check())
}
