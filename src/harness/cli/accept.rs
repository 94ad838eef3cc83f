//! `accept`: promote pending goldens. Each session is run again first, so a stale one never is.

use std::path::Path;

use super::app::App;
use super::select::Filters;
use crate::harness::corpus::Corpus;
use crate::harness::error::{Error, Result};
use crate::harness::job::Job;
use crate::harness::ownership::claim_golden;
use crate::harness::session::Session;
use crate::harness::snapshot::golden::Golden;
use crate::harness::snapshot::store::{self, Kind};
use crate::harness::transcript::Transcript;
use crate::harness::visible::visible;
use crate::harness::wording::count;

pub fn run(mut app: App, filters: Filters) -> Result<bool> {
    let pending = pending_sessions(&mut app, &filters)?;
    let (mut jobs, mut runnable, mut accepted): (Vec<Job<Transcript>>, Vec<&Session>, usize) =
        (Vec::new(), Vec::new(), 0);
    for session in &pending {
        match session.script(&app.root) {
            Ok(script) => {
                jobs.push(Job::typing(session.clone(), script));
                runnable.push(session);
            }
            Err(error) => app.console.complain(&error),
        }
    }
    let (mut runnable, mut written) = (runnable.into_iter(), Ok(()));
    app.engine(&pending).run_each(jobs, |run| {
        let Some(session) = runnable.next().filter(|_| written.is_ok()) else { return };
        match confirm(&app, session, &run) {
            Ok(golden) => {
                written = promote(&app.root, session, &golden).map(|()| {
                    accepted += 1;
                    app.console.say(&format!("accepted {}\n", visible(&session.name)));
                    for warning in run.warnings.iter().chain(&run.failed_unread()) {
                        app.console.warn(&format!("in {}, {warning}", session.name));
                    }
                });
            }
            Err(stale) => app.console.complain(&stale),
        }
    })?;
    written?;
    app.console
        .say(&format!("Accepted {accepted} of {}.\n", count(pending.len(), "pending golden")));
    Ok(accepted == pending.len())
}

/// The chosen sessions that have a pending golden.
pub fn pending_sessions(app: &mut App, filters: &Filters) -> Result<Vec<Session>> {
    let mut sessions = filters.apply(&app.root, Corpus::find(&mut app.config)?.sessions)?;
    sessions.retain(|session| session.may_have_pending);
    Ok(sessions)
}

/// The golden text of a fresh run, if that is still what is pending.
pub fn confirm(app: &App, session: &Session, run: &Transcript) -> Result<Golden> {
    for kind in Kind::ALL {
        claim_golden(&app.root, &session.name, kind)?;
    }
    let pending = store::load(&app.root, &session.name, Kind::Pending)?;
    let fresh = run.broken.is_none().then(|| Golden::of(run));
    fresh.filter(|fresh| pending.is_some_and(|pending| pending.text == fresh.text)).ok_or_else(
        || {
            Error::new(
                format_args!(
                    "{} is stale: {} no longer gives that screen",
                    Kind::Pending.path(&session.name),
                    session.source()
                ),
                format_args!(
                    "to renew it, or to see whether the session is flaky, run: {}",
                    app.console.command(&["--repeat", "2", &session.source()])
                ),
            )
        },
    )
}

/// Writes the text that was confirmed, whatever another run has made of the pending file since.
pub fn promote(root: &Path, session: &Session, golden: &Golden) -> Result<()> {
    store::save(root, session, Kind::Golden, &golden.text)?;
    store::remove_pending(root, &session.name)
}
