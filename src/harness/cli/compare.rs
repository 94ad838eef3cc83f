//! `compare`: run the configured program and another on the same sessions.

use std::path::Path;

use super::app::App;
use super::check::programs_of;
use super::explore::{open_lab, typed_lines};
use super::save;
use super::select::Filters;
use crate::harness::error::{Error, Result};
use crate::harness::explore::compare::{Comparison, Origin};
use crate::harness::explore::lab::script_of;
use crate::harness::interrupt;
use crate::harness::report::failure;
use crate::harness::report::paint::RED;
use crate::harness::visible::visible;
use crate::harness::wording::{command_line, count, some_of};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filters: Filters,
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

pub fn run(mut app: App, args: Args) -> Result<bool> {
    let save_as = args.save.as_deref().map(save::session_name).transpose()?;
    if let Some(file) = save_as.and_then(|name| save::taken_for_found(&app.root, name)) {
        return Err(Error::new(format_args!("{file} exists already"), "give --save another name"));
    }
    let mut lab = open_lab(&mut app, &args.filters, args.seed)?;
    let console = app.console;
    let (corpus_size, ours) = (lab.corpus.len(), programs_of(&lab.corpus).join(", "));
    let theirs = format!("`{}`", command_line(&args.command));

    let progress = console.progress(corpus_size.saturating_add(args.generate), "comparing");
    let mut comparison = Comparison::new(from_working_folder(args.command));
    let searched = comparison.search(&mut lab, args.generate, &progress);
    comparison.shrink(&lab, &progress);
    drop(progress);
    if !interrupt::is_raised() {
        searched?;
    }
    console.warn_of(&lab.warnings);
    let Some(difference) = &comparison.difference else {
        let (corpus, generated) =
            (count(comparison.corpus_compared, "session"), comparison.generated_compared);
        console.say(&visible(&format!(
            "{ours} and {theirs} agree on {corpus} of the corpus and {generated} generated."
        )));
        console.say("\n");
        if comparison.broken_alike > 0 {
            console.warn(&format!(
                "{} broke both programs alike; `explore` shows how",
                count(comparison.broken_alike, "generated session")
            ));
        }
        return Ok(true);
    };

    let found_in = match &comparison.origin {
        Origin::Corpus(names) => format!(
            "in {} of the corpus: {}",
            count(names.len(), "session"),
            some_of(&names[..names.len().min(12)], names.len())
        ),
        Origin::Generated(number) => format!("in generated session {number} of seed {}", args.seed),
    };
    let file = save_as.map_or("the lines above".into(), |name| format!("sessions/{name}.in"));
    let detail =
        difference.detail(&lab, file, [difference.session.settings.describe_target(), theirs]);
    console.say(&format!(
        "{} {}\n",
        console.paint.text(RED.bold(), "The programs differ"),
        visible(&found_in)
    ));
    console.say(&format!(
        "Shrunk to {}:\n{}\n",
        count(difference.lines.len(), "line"),
        typed_lines(&difference.lines)
    ));
    console.say(&failure::body(&detail, console.paint));
    match save_as {
        Some(name) => {
            console.say("\n");
            let session = save::found_session(
                &mut app,
                name,
                &difference.session,
                script_of(&difference.lines).text(),
            )?;
            console.suggest("make its golden", &console.command(&[&session.source()]));
        }
        None => console.say("\nTo keep it as a session, add --save NAME.\n"),
    }
    Ok(false)
}

/// Programs run in the root or a sandbox, but the user named files from the working folder.
fn from_working_folder(command: Vec<String>) -> Vec<String> {
    let resolve = |(index, word): (usize, String)| {
        let is_file =
            Path::new(&word).is_file() && (index > 0 || word.contains(std::path::is_separator));
        std::path::absolute(&word)
            .ok()
            .filter(|_| is_file)
            .map_or(word, |path| path.display().to_string())
    };
    command.into_iter().enumerate().map(resolve).collect()
}
