//! `explore`: propose sessions that the corpus lacks.

use crate::harness::check::{judge, secrets};
use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::selection::Selection;
use crate::harness::cli::{save, search};
use crate::harness::corpus::config::Config;
use crate::harness::corpus::script::lines_of;
use crate::harness::corpus::{GoldenKind, Root, Session, names};
use crate::harness::diff::Extent;
use crate::harness::explore::coverage::Coverage;
use crate::harness::explore::coverage::proposal::{Fault, NewMessage, Proposal};
use crate::harness::report::failure::Presentation;
use crate::harness::report::paint::{BOLD, GREEN, RED};
use crate::harness::report::{Console, Explanation, failure, found, progress_bar};
use crate::harness::store;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::interrupt;
use crate::harness::support::visible::{excerpt, visible};
use crate::harness::support::wording::count;

/// How many of a proposal's new lines are quoted.
const MOST_MESSAGES: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// How many sessions to generate
    #[arg(long, value_name = "N", default_value_t = 1000)]
    runs: usize,
    /// The same seed generates the same sessions
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Save the proposals under sessions/FOLDER, with pending goldens to review
    #[arg(long, value_name = "FOLDER")]
    save: Option<String>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let root = app.root()?;
    let console = app.console;
    let folder = args.save.as_deref().map(save::session_name).transpose()?;
    if let Some(folder) = folder {
        save::session_name(&names::in_folder(folder, "NAME"))?;
    }
    let mut config = app.config(&root);
    let mut runner = search::trial_runner(app, &mut config, &args.selection, args.seed)?;
    search::say_what_is_passed_over(console, &runner.corpus);
    runner.corpus.retain(|session| !session.is_keys());
    let progress = progress_bar(runner.corpus.len().saturating_add(args.runs), "exploring");
    let mut coverage = Coverage::default();
    let searched = coverage.search(&mut runner, args.runs, &progress);
    let proposals = coverage.propose(&mut runner, &progress);
    drop(progress);

    let names = free_names(&proposals.sessions, &root, folder);
    for (name, proposal) in names.iter().zip(&proposals.sessions) {
        console.say(&describe(name, proposal, &console.presentation()));
    }
    if folder.is_some() {
        for (name, proposal) in names.iter().zip(&proposals.sessions) {
            save_proposal(console, &mut config, name, proposal)?;
        }
    }
    // An interrupted search still reports what it has.
    if !interrupt::is_raised() {
        searched?;
    }
    console.warn_of(&runner.warnings);
    if coverage.gave_up() {
        console.warn(
            "stopped early, since so many sessions ran into a limit; mend that and explore again",
        );
    }
    let faults = proposals.sessions.iter().filter(|proposal| proposal.fault.is_some()).count();
    console.say(&format!(
        "Tried {} ({}; seed {}): {}, {} with new messages.\n",
        count(runner.generated, "session"),
        visible(&Session::programs_of(&runner.corpus).join(", ")),
        args.seed,
        count(faults, "fault"),
        count(proposals.sessions.len() - faults, "session")
    ));
    if proposals.left_out > 0 {
        let findings = count(proposals.left_out, "more finding");
        console.say(&format!("{findings} left out; add these sessions and explore again.\n"));
    }
    match folder {
        _ if proposals.sessions.is_empty() => {}
        Some(_) => console.suggest("review their goldens", &console.command(&["review"])),
        None => console.say("To keep them as sessions, add --save FOLDER.\n"),
    }
    Ok(Exit::success_if(faults == 0))
}

/// A name for each proposal that no other has, nor any file of the `folder` that they go to.
fn free_names(proposals: &[Proposal], root: &Root, folder: Option<&str>) -> Vec<String> {
    let mut given: Vec<String> = Vec::new();
    for proposal in proposals {
        let is_free = |name: &String| {
            !given.contains(name)
                && (folder.is_none() || save::taken_for_found(root, name).is_none())
        };
        let mut candidates =
            proposal.names().map(|name| names::in_folder(folder.unwrap_or_default(), &name));
        given.extend(candidates.find(is_free));
    }
    given
}

fn save_proposal(
    console: &Console,
    config: &mut Config,
    name: &str,
    proposal: &Proposal,
) -> Result<()> {
    let Proposal { base, run, .. } = proposal;
    let (session, notes) = save::found_session(config, name, base, run.actions.input())?;
    for note in notes {
        console.tell(&note);
    }
    if judge::unfitness(run).is_none() {
        store::save(config.root(), &session, GoldenKind::Pending, &run.golden_text())?;
    }
    Ok(())
}

fn describe(name: &str, proposal: &Proposal, presentation: &Presentation) -> String {
    let paint = presentation.paint;
    let kind = match proposal.fault {
        Some(_) => paint.text(RED.bold(), "fault"),
        None => paint.text(GREEN.bold(), "new message"),
    };
    let mut report = format!("{kind}: {}\n", paint.text(BOLD, visible(name)));
    let lines = lines_of(proposal.run.actions.input());
    report += &found::numbered(&secrets::hide_lines(&lines, &[&proposal.run]));
    for NewMessage { prompt, text } in proposal.messages.iter().take(MOST_MESSAGES) {
        let place =
            if prompt.is_empty() { "then".into() } else { format!("at `{}`", excerpt(prompt, 60)) };
        report += &format!("  {place}: {}\n", excerpt(text, 100));
    }
    if proposal.messages.len() > MOST_MESSAGES {
        report +=
            &format!("  and {}\n", count(proposal.messages.len() - MOST_MESSAGES, "more new line"));
    }
    if let Some(fault) = &proposal.fault {
        let last = judge::last_screen(&proposal.run);
        let explanation = Explanation::of_last_screen(found::UNSAVED.into(), &last, explain(fault));
        report += &failure::body(&explanation, presentation, Extent::Short);
    }
    report + "\n"
}

fn explain(fault: &Fault) -> Error {
    match fault {
        Fault::Crash(message) => Error::new(
            format_args!("the program crashed: {message}"),
            "fix the program, and keep the session to see that it stays fixed",
        ),
        Fault::Broken(broken) => broken.explain(),
        Fault::UnknownStatus(status) => Error::new(
            format_args!("the program ended with status {status}, which the corpus never shows"),
            "fix the program, or keep the session if this is right",
        ),
    }
}
