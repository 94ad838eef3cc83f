//! `review`: show each pending change in full, and ask what to do with it.

use std::io::{self, BufRead, IsTerminal};

use super::accept::{confirm, pending_sessions, promote};
use super::app::{App, Console};
use super::select::Filters;
use crate::harness::diff::Limits;
use crate::harness::error::Result;
use crate::harness::outcome::Outcome;
use crate::harness::report::failure;
use crate::harness::report::paint::BOLD;
use crate::harness::snapshot::store::{self, Kind};
use crate::harness::visible::visible;

#[derive(Clone, Copy)]
enum Choice {
    Accept,
    Reject,
    Skip,
    Quit,
}

pub fn run(mut app: App, filters: Filters) -> Result<bool> {
    let pending = pending_sessions(&mut app, &filters)?;
    let (root, console) = (&app.root, app.console);
    if pending.is_empty() {
        console.say("Nothing is pending.\n");
        return Ok(true);
    }
    let engine = app.engine(&pending);
    let (mut accepted, mut rejected, mut all_usable) = (0, 0, true);
    for (index, session) in pending.iter().enumerate() {
        let run = match session.script(root) {
            Ok(script) => Ok(engine.play(session, script)?),
            Err(error) => Err(error),
        };
        let change = run.and_then(|run| {
            let (fresh, stored) =
                (confirm(&app, session, &run)?, store::load(root, &session.name, Kind::Golden)?);
            let mut outcome =
                Outcome::mismatched(session, stored.as_ref(), &run, &fresh, Limits::WHOLE);
            outcome.warnings = run.warnings.iter().cloned().chain(run.failed_unread()).collect();
            Ok((outcome, fresh))
        });
        let Ok((outcome, fresh)) = change.inspect_err(|error| console.complain(error)) else {
            all_usable = false;
            continue;
        };
        console.say(&format!(
            "[{} of {}] {}\n",
            index + 1,
            pending.len(),
            failure::report(&outcome, console.paint)
        ));
        for warning in &outcome.warnings {
            console.say(&(console.paint.warning(&warning.to_string()) + "\n"));
        }
        // Nothing may be accepted unseen.
        console.check_output()?;
        match ask(console) {
            Choice::Accept => promote(root, session, &fresh).map(|()| accepted += 1)?,
            Choice::Reject => store::remove_pending(root, &session.name).map(|()| rejected += 1)?,
            Choice::Skip => {}
            Choice::Quit => break,
        }
    }
    console.say(&format!(
        "{accepted} accepted, {rejected} rejected, {} still pending.\n",
        pending.len() - accepted - rejected
    ));
    Ok(all_usable)
}

/// The end of input quits, and no answer is a default.
fn ask(console: &Console) -> Choice {
    let choices = [
        ("accept", Choice::Accept),
        ("reject", Choice::Reject),
        ("skip", Choice::Skip),
        ("quit", Choice::Quit),
    ];
    loop {
        console.say(&console.paint.text(BOLD, "[a]ccept, [r]eject, [s]kip or [q]uit? "));
        let Some(Ok(line)) = io::stdin().lock().split(b'\n').next() else {
            console.say("\n");
            return Choice::Quit;
        };
        let answer = String::from_utf8_lossy(&line).trim().to_lowercase();
        if !io::stdin().is_terminal() {
            console.say(&(visible(&answer) + "\n"));
        }
        if let Some((_, choice)) =
            choices.iter().find(|(word, _)| !answer.is_empty() && word.starts_with(&answer))
        {
            console.say("\n");
            return *choice;
        }
    }
}
