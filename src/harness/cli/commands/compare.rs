//! `compare`: run the configured program and another on the same sessions.

use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::other_program::{self, Ignore};
use crate::harness::cli::search::SearchOptions;
use crate::harness::cli::selection::Selection;
use crate::harness::cli::{save, search};
use crate::harness::corpus::config::Config;
use crate::harness::corpus::{Session, script};
use crate::harness::explore::compare::Comparison;
use crate::harness::explore::compare::finding::{Discrepancy, Finding};
use crate::harness::explore::confining::Confining;
use crate::harness::explore::keys::Purpose;
use crate::harness::explore::trials::TrialRunner;
use crate::harness::os::confinement::Confinement;
use crate::harness::report::Console;
use crate::harness::report::comparison::{Compared, Entry};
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
    #[command(flatten)]
    search: SearchOptions,
    /// Save the first difference as the session NAME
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
        seed: args.search.seed,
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
    let options = &args.search;
    let mut generate = args.generate;
    if options.keys && generate == 0 {
        return Err(Error::new(
            "--keys has no effect, since nothing is generated",
            "add --generate 100",
        ));
    }
    let corpus = options.corpus(app, &mut config, &args.selection)?;
    other_program::warn_of_sandboxes(app.console, &other, &corpus);
    let keys = options.key_search(&mut config, &corpus, Purpose::Differences)?;
    let stand_ins = keys.as_ref().map(|keys| &keys.stand_ins).filter(|_| corpus.is_empty());
    compared.ours = Session::programs_of(stand_ins.unwrap_or(&corpus));
    if generate > 0 && !options.keys {
        search::say_what_is_passed_over(app.console, &corpus);
        if corpus.iter().all(Session::is_keys) {
            generate = 0;
        }
    }

    let (mut runner, progress) =
        options.start(app, &config, corpus, keys, generate, "comparing")?;
    let mut comparison = Comparison::new(other, args.ignore.leniency());
    let searched = comparison.search(&mut runner, generate);
    // An interrupted search still reports what it has.
    if !interrupt::is_raised() {
        searched?;
    }
    if comparison.corpus_compared + comparison.generated_compared == 0 && !interrupt::is_raised() {
        return Err(Error::new("the time was up before any session was compared", "raise --time"));
    }
    let mut shrinks = !args.no_shrink;
    if shrinks
        && runner.confining == Confining::Shrinking
        && !comparison.differing_in_corpus.is_empty()
        && let Err(error) = Confinement::check_possible()
    {
        app.console.warn(&format!("nothing is shrunk without --unconfined, since {}", error.cause));
        shrinks = false;
    }
    let findings = comparison.conclude(&mut runner, shrinks);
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
    let is_ours_flaky =
        matches!(finding.discrepancy, Discrepancy::Screens(_)) && finding.is_ours_flaky(runner);
    Entry { finding, is_ours_flaky, saved_as: None }
}

fn save_entry(
    config: &mut Config,
    runner: &TrialRunner,
    name: &str,
    entry: &mut Entry,
) -> Result<Vec<String>> {
    let lines = script::text_of(&entry.finding.lines);
    let mut base = entry.finding.base(runner);
    if runner.confining == Confining::Shrinking {
        // A written session is shrunk only to lines that are denied nothing.
        let is_confined = config.settings_of(&base.name)?.is_confined;
        base = base.with(|settings| settings.is_confined = is_confined);
    }
    let (saved, notes) = save::found_session(config, name, &base, &lines)?;
    entry.saved_as = Some(saved.source());
    Ok(notes)
}

fn warn_of(console: &Console, runner: &TrialRunner, comparison: &Comparison) {
    search::warn_of_limits(console, runner, comparison.gave_up(runner), "compare");
    if runner.budget.has_cut_search {
        let sessions = count(comparison.generated_compared, "generated session");
        console.warn(&format!("the time for searching was up after {sessions}"));
    }
    if let Some(Error { cause, remedy }) = &comparison.bar_to_shrinking {
        console.warn(&format!("a session may be longer than it needs to be, since shrinking is confined and did not let the program {cause}. To allow it: {remedy}"));
    }
    if comparison.broken_alike > 0 {
        let sessions = count(comparison.broken_alike, "generated session");
        console.warn(&format!("{sessions} broke both programs alike; `explore` shows how"));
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
        Some(first) if !first.finding.is_a_whole_file() => {
            console.say("To keep difference 1 as a session, add --save NAME.\n");
        }
        _ => {}
    }
}
