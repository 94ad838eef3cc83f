//! `explore`: propose sessions that the corpus lacks.

use crate::harness::check::{judge, secrets};
use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::search::SearchOptions;
use crate::harness::cli::selection::Selection;
use crate::harness::cli::{save, search};
use crate::harness::corpus::config::Config;
use crate::harness::corpus::script::lines_of;
use crate::harness::corpus::{GoldenKind, Root, Session, names};
use crate::harness::diff::Extent;
use crate::harness::explore::coverage::proposal::{Fault, NewMessage, Proposal};
use crate::harness::explore::coverage::{self, Coverage, MessageCoverage, Reach, ScreenCoverage};
use crate::harness::explore::keys::Purpose;
use crate::harness::report::failure::Presentation;
use crate::harness::report::paint::{BOLD, GREEN, RED};
use crate::harness::report::{Console, Explanation, failure, found};
use crate::harness::screen::Leftover;
use crate::harness::store;
use crate::harness::support::edition::Edition;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::interrupt;
use crate::harness::support::visible::{excerpt, visible};
use crate::harness::support::wording::{count, some_of};

/// How many of a proposal's new lines are quoted.
const MOST_MESSAGES: usize = 4;
const USUAL_RUNS: usize = 1000;
const USUAL_RUNS_OF_KEYS: usize = 300;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// How many sessions to generate [default: 1000, or 300 with --keys; with --time, as many as fit]
    #[arg(long, value_name = "N")]
    runs: Option<usize>,
    #[command(flatten)]
    search: SearchOptions,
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
    let options = &args.search;
    let mut corpus = options.corpus(app, &mut config, &args.selection)?;
    let mut keys = options.key_search(&mut config, &corpus, Purpose::Faults)?;
    let mut coverage: Box<dyn Coverage> = Box::new(MessageCoverage::default());
    let mut usual_runs = USUAL_RUNS;
    if let Some(keys) = &mut keys {
        (coverage, usual_runs) = (Box::new(ScreenCoverage::default()), USUAL_RUNS_OF_KEYS);
        // Edition 1 sees neither a crash that was drawn over nor a terminal left broken.
        for session in corpus.iter_mut().chain(&mut keys.stand_ins) {
            if !session.settings.edition.rules().sees_crashes {
                *session = session.with(|settings| settings.edition = Edition::LATEST);
            }
        }
    } else {
        search::say_what_is_passed_over(console, &corpus);
    }
    corpus.retain(|session| session.is_keys() == options.keys);
    let runs = args.runs.unwrap_or(options.time.map_or(usual_runs, |_| usize::MAX));
    let (mut runner, progress) = options.start(app, &config, corpus, keys, runs, "exploring")?;
    let searched = coverage::search(coverage.as_mut(), &mut runner, runs);
    let proposals = coverage.propose(&mut runner);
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
    let gave_up =
        searched.or_else(|error| if interrupt::is_raised() { Ok(false) } else { Err(error) })?;
    search::warn_of_limits(console, &runner, gave_up, "explore");
    if runner.budget.has_cut_search && runner.generated == 0 {
        console.warn("the time was up before any generated session had ended; raise --time");
    }
    if proposals.only_slow > 0 {
        console.warn(&format!(
            "left out {} that a replay with the whole timeout did not show again; the program is only slow there",
            count(proposals.only_slow, "hang")
        ));
    }
    if proposals.unconfirmed > 0 {
        console.warn(&format!(
            "no replay has confirmed {} above. Either the time was up, or the program depends on \
             its timing, which `clock = true` fixes, or on what earlier runs have saved",
            count(proposals.unconfirmed, "fault")
        ));
    }
    let faults = proposals.sessions.iter().filter(|proposal| proposal.fault.is_some()).count();
    let mut extent = String::new();
    if let Some(reach) = coverage.reach() {
        let (steps, screens) = (count(reach.steps, "step"), count(reach.screens(), "screen"));
        extent = format!(" of {steps}, which reached {screens}");
        if faults == 0 && runner.generated > 0 && reach.is_too_short() {
            console.warn(&of_a_short_search(reach, runner.budget.has_cut_search));
        }
    }
    console.say(&format!(
        "Tried {}{extent} ({}; seed {}): {}, {} with new {}.\n",
        count(runner.generated, "session"),
        visible(
            &Session::programs_of(&runner.sessions().cloned().collect::<Vec<Session>>()).join(", ")
        ),
        options.seed,
        count(faults, "fault"),
        count(proposals.sessions.len() - faults, "session"),
        if options.keys { "screens" } else { "messages" }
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

fn of_a_short_search(reach: &Reach, was_cut_short: bool) -> String {
    const MOST_NAMED: usize = 10;
    let keys: Vec<String> = reach.unpressed().map(|key| format!("<{key}>")).collect();
    let unpressed = match some_of(&keys[..keys.len().min(MOST_NAMED)], keys.len()) {
        _ if keys.is_empty() => String::new(),
        named => format!(", and never pressed {named}, which the first screen offers"),
    };
    format!(
        "the search was too short to tell that there is no fault: it took only {}{unpressed}. Raise {}",
        count(reach.steps, "step"),
        if was_cut_short { "--time" } else { "--runs" }
    )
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
    if run.failure().is_none() {
        store::save(config.root(), &session, GoldenKind::Pending, &run.golden_text())?;
    }
    Ok(())
}

fn describe(name: &str, proposal: &Proposal, presentation: &Presentation) -> String {
    let paint = presentation.paint;
    let kind = match proposal.fault {
        Some(_) => paint.text(RED.bold(), "fault"),
        None if proposal.base.is_keys() => paint.text(GREEN.bold(), "new screen"),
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
        Fault::LeftBroken(leftovers) => Error::new(
            format_args!(
                "the program ended, and left the terminal broken: {}",
                Leftover::list(leftovers)
            ),
            "put the terminal back on every way out of the program",
        ),
        Fault::Broken(broken) => broken.explain(),
        Fault::UnknownStatus(status) => Error::new(
            format_args!("the program ended with status {status}, which the corpus never shows"),
            "fix the program, or keep the session if this is right",
        ),
    }
}
