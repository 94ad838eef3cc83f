//! `explore`: propose sessions that the corpus lacks.

use std::collections::HashSet;

use super::app::App;
use super::check::programs_of;
use super::save;
use super::select::Filters;
use crate::harness::error::Result;
use crate::harness::explore::lab::{Lab, lines_of};
use crate::harness::explore::survey::{Proposal, Survey};
use crate::harness::outcome::Detail;
use crate::harness::report::failure;
use crate::harness::report::paint::{BOLD, GREEN, Paint, RED};
use crate::harness::snapshot::golden::Golden;
use crate::harness::snapshot::store::{self, Kind};
use crate::harness::visible::{excerpt, visible};
use crate::harness::wording::count;
use crate::harness::{corpus, interrupt};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filters: Filters,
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

pub fn run(mut app: App, args: Args) -> Result<bool> {
    let folder = args.save.as_deref().map(save::session_name).transpose()?;
    if let Some(folder) = folder {
        save::session_name(&format!("{folder}/NAME"))?;
    }
    let mut lab = open_lab(&mut app, &args.filters, args.seed)?;
    let console = app.console;
    let progress = console.progress(lab.corpus.len().saturating_add(args.runs), "exploring");
    let mut survey = Survey::default();
    let searched = survey.search(&mut lab, args.runs, &progress);
    let (proposals, left_out) = survey.propose(&mut lab, &progress);
    drop(progress);

    let mut taken = HashSet::new();
    let mut free_name = |proposal: &Proposal| {
        let in_folder = proposal
            .names()
            .map(|name| folder.map_or(name.clone(), |folder| format!("{folder}/{name}")));
        let mut free = in_folder
            .filter(|name| folder.is_none() || save::taken_for_found(&app.root, name).is_none());
        free.find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    let named: Vec<(String, &Proposal)> =
        proposals.iter().map(|proposal| (free_name(proposal), proposal)).collect();
    for (name, proposal) in &named {
        console.say(&describe(name, proposal, console.paint));
    }
    if folder.is_some() {
        for (name, proposal) in &named {
            let session = save::found_session(&mut app, name, &proposal.base, &proposal.run.input)?;
            if proposal.run.broken.is_none() {
                store::save(&app.root, &session, Kind::Pending, &Golden::of(&proposal.run).text)?;
            }
        }
    }
    if !interrupt::is_raised() {
        searched?;
    }
    console.warn_of(&lab.warnings);
    if survey.gave_up() {
        console.warn(
            "stopped early, since so many sessions ran into a limit; mend that and explore again",
        );
    }
    let faults = proposals.iter().filter(|proposal| proposal.fault.is_some()).count();
    let (runs, programs) =
        (count(lab.generated, "session"), visible(&programs_of(&lab.corpus).join(", ")));
    console.say(&format!(
        "Tried {runs} ({programs}; seed {}): {}, {} with new messages.\n",
        args.seed,
        count(faults, "fault"),
        count(proposals.len() - faults, "session")
    ));
    if left_out > 0 {
        console.say(&format!(
            "{} left out; add these sessions and explore again.\n",
            count(left_out, "more finding")
        ));
    }
    match folder {
        _ if proposals.is_empty() => {}
        Some(_) => console.suggest("review their goldens", &console.command(&["review"])),
        None => console.say("To keep them as sessions, add --save FOLDER.\n"),
    }
    Ok(faults == 0)
}

/// The chosen sessions that are not skipped.
pub fn open_lab(app: &mut App, filters: &Filters, seed: u64) -> Result<Lab> {
    let mut sessions = filters.apply(&app.root, corpus::find_sessions(&mut app.config)?)?;
    corpus::check_not_all_skipped(&sessions, "every chosen session")?;
    sessions.retain(|session| session.settings.skip.is_none());
    Ok(Lab::new(&app.root, app.engine(&sessions), sessions, seed))
}

fn describe(name: &str, proposal: &Proposal, paint: Paint) -> String {
    let lines = lines_of(&proposal.run.input);
    let (kind, style) =
        if proposal.fault.is_some() { ("fault", RED) } else { ("new message", GREEN) };
    let mut text = format!(
        "{}: {}\n{}",
        paint.text(style.bold(), kind),
        paint.text(BOLD, visible(name)),
        typed_lines(&lines)
    );
    for (prompt, message) in &proposal.messages {
        text += &format!("  at `{}`: {}\n", excerpt(prompt, 60), excerpt(message, 100));
    }
    if let Some(fault) = &proposal.fault {
        text += &failure::body(
            &Detail::of_ending("the lines above".into(), &proposal.run, fault.clone()),
            paint,
        );
    }
    text + "\n"
}

/// A session's lines, numbered, and quoted so that spaces show.
pub fn typed_lines(lines: &[String]) -> String {
    let numbered = lines
        .iter()
        .zip(1..)
        .map(|(line, number)| format!("  {number:>2} │ `{}`\n", excerpt(line, 100)));
    if lines.is_empty() { "   (nothing is typed)\n".into() } else { numbered.collect() }
}
