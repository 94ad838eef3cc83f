//! `compare`: run the configured program and another on the same sessions.

use std::path::Path;

use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::selection::Selection;
use crate::harness::cli::{save, search};
use crate::harness::corpus::{Root, Script, Session, names};
use crate::harness::diff::Extent;
use crate::harness::explore::compare::{Comparison, Discrepancy, Pair};
use crate::harness::report::failure::Look;
use crate::harness::report::paint::RED;
use crate::harness::report::{Console, Explanation, Sides, failure, progress_bar};
use crate::harness::run::Engine;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::interrupt;
use crate::harness::support::visible::visible;
use crate::harness::support::wording::{command_line, count, some_of};

const MOST_NAMES: usize = 12;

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
    /// Save a difference, shrunk, as sessions/NAME.in
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
    /// The other program. It gets each session's args, env, sandbox and filters
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<String>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let root = app.root()?;
    let console = app.console;
    let save_as = args.save.as_deref().map(save::session_name).transpose()?;
    if let Some(file) = save_as.and_then(|name| save::taken_for_found(&root, name)) {
        return Err(Error::new(format_args!("{file} exists already"), "give --save another name"));
    }
    let mut config = app.config(&root);
    let mut runner = search::trial_runner(app, &mut config, &args.selection, args.seed)?;
    let theirs = format!("`{}`", command_line(&args.command));

    let mut generate = args.generate;
    if generate > 0 {
        search::say_what_is_passed_over(console, &runner.corpus);
        if runner.corpus.iter().all(Session::is_keys) {
            generate = 0;
        }
    }

    let progress = progress_bar(runner.corpus.len().saturating_add(generate), "comparing");
    let mut comparison = Comparison::new(from_working_folder(args.command));
    let searched = comparison.search(&mut runner, generate, &progress);
    comparison.shrink(&runner.engine, &progress);
    drop(progress);
    // An interrupted search still reports what it has.
    if !interrupt::is_raised() {
        searched?;
    }
    console.warn_of(&runner.warnings);
    let Some(pair) = &comparison.difference else {
        let ours = Session::programs_of(&runner.corpus).join(", ");
        say_that_they_agree(console, &comparison, &format!("{ours} and {theirs}"));
        return Ok(Exit::Success);
    };

    let heading = console.paint.text(RED.bold(), "The programs differ");
    console.say(&format!("{heading} {}\n", visible(&where_found(&comparison, args.seed))));
    let mut file = pair.session.source();
    if !pair.session.is_keys() {
        let length = count(pair.lines.len(), "line");
        console.say(&format!("Shrunk to {length}:\n{}\n", search::numbered(&pair.lines)));
        file = match save_as {
            Some(name) => Root::session_file(name, names::USUAL_EXTENSION),
            None => search::UNSAVED.to_owned(),
        };
    }
    console.say(&describe(pair, file, theirs, &runner.engine, &console.look()));
    console.say("\n");
    match save_as {
        Some(name) => {
            let lines = Script::of_lines(&pair.lines);
            let saved =
                save::found_session(console, &mut config, name, &pair.session, lines.text())?;
            console.suggest("make its golden", &console.command(&[&console.path(&saved.source())]));
        }
        None if pair.session.is_keys() => {}
        None => console.say("To keep it as a session, add --save NAME.\n"),
    }
    Ok(Exit::Failure)
}

fn say_that_they_agree(console: &Console, comparison: &Comparison, both: &str) {
    console.say(&format!(
        "{} agree on {} of the corpus and {} generated.\n",
        visible(both),
        count(comparison.corpus_compared, "session"),
        comparison.generated_compared
    ));
    if comparison.broken_alike > 0 {
        let sessions = count(comparison.broken_alike, "generated session");
        console.warn(&format!("{sessions} broke both programs alike; `explore` shows how"));
    }
}

fn where_found(comparison: &Comparison, seed: u64) -> String {
    let names = &comparison.differing_in_corpus;
    if names.is_empty() {
        return format!("in generated session {} of seed {seed}", comparison.generated_compared);
    }
    let first = some_of(&names[..names.len().min(MOST_NAMES)], names.len());
    format!("in {} of the corpus: {first}", count(names.len(), "session"))
}

/// The usual report of a failure, with the two programs as its sides.
fn describe(pair: &Pair, file: String, theirs: String, engine: &Engine, look: &Look) -> String {
    let ours = pair.session.settings.describe_target();
    let Some(discrepancy) = pair.discrepancy() else { return String::new() };
    let explanation = match &discrepancy {
        Discrepancy::TheirsBroke(breakdown) => Explanation::of_last_screen(
            file,
            &breakdown.last,
            breakdown.cause.explain().at(&theirs),
        ),
        Discrepancy::OursBroke(breakdown) => {
            Explanation::of_last_screen(file, &breakdown.last, breakdown.cause.explain().at(&ours))
        }
        Discrepancy::Screens(mismatch) => {
            let mut explanation =
                Explanation::of_mismatch(file, Sides { old: ours, new: theirs }, mismatch);
            if pair.is_ours_flaky(engine) {
                let remedy = "the configured program also differs from itself here; fix its seed or add `filters`";
                explanation.remedy = Some(remedy.into());
            }
            explanation
        }
    };
    failure::body(&explanation, look, Extent::Short)
}

/// Programs run in the root or a sandbox, but the user named files from the working folder.
fn from_working_folder(mut command: Vec<String>) -> Vec<String> {
    for (index, word) in command.iter_mut().enumerate() {
        let is_left_to_path = index == 0 && !word.contains(std::path::is_separator);
        if !is_left_to_path
            && Path::new(word).is_file()
            && let Ok(path) = std::path::absolute(&word)
        {
            *word = path.display().to_string();
        }
    }
    command
}
