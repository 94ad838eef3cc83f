//! `compare`: run the configured program and another on the same sessions.

use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::other_program::{self, Ignore};
use crate::harness::cli::selection::Selection;
use crate::harness::cli::{save, search};
use crate::harness::corpus::config::Config;
use crate::harness::corpus::{Session, script};
use crate::harness::explore::compare::Comparison;
use crate::harness::explore::compare::finding::{Discrepancy, Finding};
use crate::harness::explore::trials::TrialRunner;
use crate::harness::report::comparison::{Compared, Entry};
use crate::harness::report::{Console, progress_bar};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::interrupt;
use crate::harness::support::wording::{command_line, count};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Also try N sessions generated from the corpus
    #[arg(long, value_name = "N", default_value_t = 0)]
    generate: usize,
    /// The same seed generates the same sessions
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Save the first difference as sessions/NAME.in
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
    /// Show each difference with the whole session that it was found in
    #[arg(long)]
    no_shrink: bool,
    #[command(flatten)]
    ignore: Ignore,
    /// Write a report for machines to stdout, in the place of the usual one
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The other program. It gets each session's args, env, sandbox and filters
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Json,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let mut compared = Compared {
        theirs: format!("`{}`", command_line(&args.command)),
        ignored: args.ignore.leniency().words(),
        seed: args.seed,
        ..Compared::default()
    };
    let result = compare(app, &args, &mut compared);
    match args.format {
        Some(Format::Json) => {
            compared.print_json(result.clone().and(interrupt::check()).err().as_ref())?
        }
        None if result.is_ok() || !compared.entries.is_empty() => {
            app.console.say(&compared.text(&app.console.presentation()));
            if let Ok(notes) = &result {
                say_what_is_next(app.console, &compared, notes);
            }
        }
        None => {}
    }
    result?;
    Ok(Exit::success_if(compared.entries.is_empty()))
}

/// The sentences say what was saved.
fn compare(app: &App, args: &Args, compared: &mut Compared) -> Result<Vec<String>> {
    let root = app.root()?;
    let save_as = args.save.as_deref().map(save::session_name).transpose()?;
    if let Some(file) = save_as.and_then(|name| save::taken_for_found(&root, name)) {
        return Err(Error::new(format_args!("{file} exists already"), "give --save another name"));
    }
    let other = other_program::target_of(&args.command)?;
    let mut config = app.config(&root);
    let mut runner = search::trial_runner(app, &mut config, &args.selection, args.seed)?;
    compared.ours = Session::programs_of(&runner.corpus);
    other_program::warn_of_sandboxes(app.console, &other, &runner.corpus);
    let mut generate = args.generate;
    if generate > 0 {
        search::say_what_is_passed_over(app.console, &runner.corpus);
        if runner.corpus.iter().all(Session::is_keys) {
            generate = 0;
        }
    }

    let progress = progress_bar(runner.corpus.len().saturating_add(generate), "comparing");
    let mut comparison = Comparison::new(other, args.ignore.leniency());
    let searched = comparison.search(&mut runner, generate, &progress);
    // An interrupted search still reports what it has.
    if !interrupt::is_raised() {
        searched?;
    }
    let findings = comparison.conclude((!args.no_shrink).then_some(&runner.engine), &progress);
    compared.has_more = findings.has_more;
    compared.has_followers = findings.has_followers;
    compared.entries = findings.reported.into_iter().map(|it| entry_of(it, &runner)).collect();
    drop(progress);
    warn_of(app.console, &runner, &comparison);
    compared.corpus_sessions = comparison.corpus_compared;
    compared.generated_sessions = comparison.generated_compared;
    compared.differing_in_corpus = comparison.differing_in_corpus;

    match (save_as, compared.entries.first_mut()) {
        (Some(name), Some(first)) => save_entry(&mut config, &runner, name, first),
        _ => Ok(Vec::new()),
    }
}

fn entry_of(finding: Finding, runner: &TrialRunner) -> Entry {
    let is_ours_flaky = matches!(finding.discrepancy, Discrepancy::Screens(_))
        && finding.is_ours_flaky(&runner.engine);
    Entry { finding, is_ours_flaky, saved_as: None }
}

fn save_entry(
    config: &mut Config,
    runner: &TrialRunner,
    name: &str,
    entry: &mut Entry,
) -> Result<Vec<String>> {
    let lines = script::text_of(&entry.finding.lines);
    let (saved, notes) = save::found_session(config, name, &entry.finding.base(runner), &lines)?;
    entry.saved_as = Some(saved.source());
    Ok(notes)
}

fn warn_of(console: &Console, runner: &TrialRunner, comparison: &Comparison) {
    console.warn_of(&runner.warnings);
    if comparison.broken_alike > 0 {
        let sessions = count(comparison.broken_alike, "generated session");
        console.warn(&format!("{sessions} broke both programs alike; `explore` shows how"));
    }
    if comparison.gave_up() {
        console.warn(
            "stopped early, since so many sessions ran into a limit; mend that and compare again",
        );
    }
}

fn say_what_is_next(console: &Console, compared: &Compared, notes: &[String]) {
    for note in notes {
        console.tell(note);
    }
    match compared.entries.first() {
        Some(Entry { saved_as: Some(file), .. }) => {
            console.suggest("make its golden", &console.command(&[&console.path(file)]));
        }
        Some(first) if !first.finding.session.is_keys() => {
            console.say("To keep difference 1 as a session, add --save NAME.\n");
        }
        _ => {}
    }
}
