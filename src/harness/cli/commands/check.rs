//! `check`: run sessions and report on them.

use std::path::PathBuf;

use crate::harness::check::{Checked, Checker, Options, Subject};
use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::other_program::{self, Ignore};
use crate::harness::cli::selection::{self, Selection};
use crate::harness::corpus::{OtherProgram, Root, Session};
use crate::harness::report::events::{Broadcast, Reporter};
use crate::harness::report::{Destination, Format, Listing, ProgressReporter, TextReporter};
use crate::harness::store::inventory::Inventory;
use crate::harness::support::error::{Error, Result};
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
    /// Write a report in this format to stdout, in the place of the usual one
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the --format report to this file, and print the usual one
    #[arg(long, value_name = "FILE", requires = "format")]
    out: Option<PathBuf>,
    #[command(flatten)]
    ignore: Ignore,
    /// Check this program against the same goldens, in the place of the configured one, and write none
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

pub fn run(app: &App, mut args: Args) -> Result<Exit> {
    let mut broadcast = Broadcast::to(reporters(app, &args)?);
    let result = check(app, &mut args, &mut broadcast);
    let totals = broadcast.end(result)?;
    Ok(Exit::success_if(totals.is_pass()))
}

/// The reporters come in the order in which they are to end: the bar goes before anything is printed,
/// and a report for machines comes last, to tell of a failure to print.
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
        let destination = Destination::new(args.out.as_deref(), app.root().ok().as_ref())?;
        reporters.push(format.open(destination, app.console)?);
    }
    Ok(reporters)
}

fn check(app: &App, args: &mut Args, broadcast: &mut Broadcast) -> Result<()> {
    let root = app.root()?;
    if args.ignore.leniency().is_exact() && are_filters(&root, &args.command)? {
        args.selection.add(std::mem::take(&mut args.command));
    }
    let mut config = app.config(&root);
    let mut subject = Subject::Own;
    let mut other = None;
    if !args.command.is_empty() {
        config.replace_programs(other.insert(other_program::target_of(&args.command)?).clone());
        subject = Subject::Other(args.ignore.leniency());
    }
    let (listing, inventory) = Inventory::with_listing(&root)?;
    let sessions = args.selection.apply(app, &root, listing.into_sessions(&mut config)?)?;
    let is_everything = args.selection.is_everything();
    let which = if is_everything { "every session" } else { "every chosen session" };
    Session::check_not_all_skipped(&sessions, which)?;
    let mut orphans = Vec::new();
    // An orphan says nothing about another program.
    if is_everything && args.command.is_empty() {
        orphans.extend(inventory.orphaned_goldens().map(|file| Checked::orphan(&file.name)));
    }
    let options = Options {
        repeat: args.repeat,
        fail_fast: args.fail_fast,
        subject,
        keeps_screens: args.format == Some(Format::Html),
    };
    let checker = Checker::new(&root, options, inventory)?;
    let engine = app.engine(&root, sessions.iter().filter(|session| !session.is_skipped()))?;

    let programs = match &other {
        None => Session::programs_of(&sessions),
        Some(other) => {
            other_program::warn_of_sandboxes(app.console, other, &sessions);
            vec![other.describe()]
        }
    };
    broadcast.start(sessions.len(), programs, subject);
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

/// `--` is also the way to give a filter that begins with a dash, and scripts put it before names.
/// Only a whole name will do, or a missing program could pass for a part of one.
fn are_filters(root: &Root, words: &[String]) -> Result<bool> {
    let Some(first) = words.first() else { return Ok(false) };
    if first.starts_with('-') {
        return Ok(true);
    }
    let program = OtherProgram::typed_here(words)?;
    let are_names = words.iter().all(|word| selection::names_exactly(root, word));
    if are_names && program.on_users_path().is_some() {
        return Err(Error::new(
            format_args!("`{first}` is the name of a session and of a program"),
            "for the session, leave out the `--`; for the program, give its whole path",
        ));
    }
    Ok(are_names)
}
