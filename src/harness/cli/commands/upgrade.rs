//! `upgrade`: move a root to the latest edition.
//!
//! It keeps no record of its progress. The goldens are written before the keys, and a session
//! counts as passing with a golden of either edition, so a run that was killed is simply run again.

use std::collections::{BTreeMap, BTreeSet};

use crate::harness::check::{Outcome, Subject};
use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::upgrading::{self, GoldenMove, Prospect, Tried};
use crate::harness::corpus::{GoldenKind, Root, Session, discover, names};
use crate::harness::report::events::Broadcast;
use crate::harness::report::{Console, Listing, TextReporter};
use crate::harness::store;
use crate::harness::support::edition::Edition;
use crate::harness::support::error::Result;
use crate::harness::support::interrupt;
use crate::harness::support::text_file::Draft;
use crate::harness::support::wording::count;

pub fn run(app: &App) -> Result<Exit> {
    let root = app.root()?;
    let mut config = app.config(&root);
    let sessions = discover::all_sessions(&mut config)?;
    let mut broadcast =
        Broadcast::to(vec![Box::new(TextReporter::new(app.console, Listing::Unwanted))]);
    broadcast.start(sessions.len(), Session::programs_of(&sessions), Subject::Own);
    let mut all = upgrading::try_all(&app.engine(&root, &sessions)?, sessions)?;

    let reasons = reasons_to_stay(&all);
    let staying: BTreeSet<&str> = reasons.keys().map(String::as_str).collect();
    for tried in all.iter_mut().filter(|tried| move_of(tried, &staying).is_some()) {
        tried.checked.outcome = Outcome::Passed;
    }
    if all.iter().any(|tried| tried.checked.outcome.verdict().is_failure()) {
        all.iter().for_each(|tried| broadcast.add(&tried.checked));
        broadcast.end(Ok(()))?;
        app.console.say("Nothing was changed: every session must pass before an upgrade.\n");
        return Ok(Exit::Failure);
    }

    let settings = upgrading::changed_settings(&mut config, &all, &staying)?;
    // The settings are made ready first, so that no golden moves whose key cannot follow.
    let drafts = settings.iter().map(|(file, text)| root.draft(file, &[text]));
    let drafts = drafts.collect::<Result<Vec<Draft>>>()?;
    let moves: Vec<(&Session, &GoldenMove)> =
        all.iter().filter_map(|it| Some((&it.session, move_of(it, &staying)?))).collect();
    for (session, found) in &moves {
        interrupt::check()?;
        store::remove_pending(&root, &session.name)?;
        if let Some(text) = &found.text {
            store::save(
                &root,
                &upgrading::in_edition(session, Edition::LATEST),
                GoldenKind::Accepted,
                text,
            )?;
        }
    }
    drafts.into_iter().try_for_each(Draft::replace)?;

    settings.iter().rev().for_each(|(file, _)| app.console.tell(&format!("updated {file}")));
    tell_of(app.console, &moves, &reasons);
    Ok(Exit::Success)
}

fn folder_of(tried: &Tried) -> &str {
    names::split_folder(&tried.session.name).0
}

/// Tells where each folder that cannot move stays, and why.
fn reasons_to_stay(all: &[Tried]) -> BTreeMap<String, String> {
    let mut reasons = BTreeMap::new();
    for tried in all {
        if let Some(Prospect::Stays(reason)) = &tried.prospect {
            let Session { name, settings, .. } = &tried.session;
            reasons
                .entry(folder_of(tried).into())
                .or_insert_with(|| format!("at {}: `{name}` {reason}", settings.edition));
        }
    }
    reasons
}

fn move_of<'a>(tried: &'a Tried, staying: &BTreeSet<&str>) -> Option<&'a GoldenMove> {
    match &tried.prospect {
        Some(Prospect::Moves(found)) if !staying.contains(folder_of(tried)) => Some(found),
        _ => None,
    }
}

fn tell_of(
    console: &Console,
    moves: &[(&Session, &GoldenMove)],
    reasons: &BTreeMap<String, String>,
) {
    if moves.iter().any(|(_, found)| !found.news.is_empty()) {
        console.say("\nThe new goldens show what the old ones could not:\n");
        for (session, found) in moves {
            found.news.iter().for_each(|news| console.tell(&format!("  {}: {news}", session.name)));
        }
        console.say("\n");
    }
    for (folder, reason) in reasons {
        let folder = Root::under_sessions(&names::in_folder(folder, ""));
        console.tell(&format!("{folder} stays {reason}."));
    }
    let written = moves.iter().filter(|(_, found)| found.text.is_some()).count();
    console.tell(&match moves.len() {
        0 if reasons.is_empty() => format!("Every session is at {} already.", Edition::LATEST),
        moved => format!(
            "Moved {} to {}, and wrote {} anew.",
            count(moved, "session"),
            Edition::LATEST,
            count(written, "golden")
        ),
    });
}
