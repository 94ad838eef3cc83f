//! Pending goldens, for `accept` and `review`. Each session is run again first, so that a stale
//! one is never promoted.

use super::app::App;
use super::selection::Selection;
use crate::harness::corpus::{GoldenKind, Root, Session};
use crate::harness::render::{FreshGolden, Rendering};
use crate::harness::run::{Job, Stage};
use crate::harness::store::inventory::Inventory;
use crate::harness::store::ownership::claim_golden;
use crate::harness::store::{self, Moves};
use crate::harness::support::error::{Error, Result};

/// A session that was run again, or the reason why its file cannot be typed.
pub struct Rerun {
    pub session: Session,
    run: Result<Rendering>,
}

/// A run that still gives its pending golden.
pub struct Confirmed<'a> {
    session: &'a Session,
    pub run: &'a Rendering,
    pub golden: FreshGolden,
}

/// The chosen sessions that have a pending golden, and the goldens that they may have left behind.
pub fn sessions(app: &App, root: &Root, selection: &Selection) -> Result<(Vec<Session>, Moves)> {
    let (listing, inventory) = Inventory::with_listing(root)?;
    let mut sessions = selection.apply(app, root, listing.into_sessions(&mut app.config(root))?)?;
    sessions.retain(|session| inventory.pending.may_have(&session.name));
    Ok((sessions, Moves::among(&inventory)))
}

pub fn rerun_job(root: &Root, session: &Session) -> Job<Rerun> {
    let root = root.clone();
    let done = |session: &Session, run| Stage::Done(Rerun { session: session.clone(), run });
    Job::new(session.clone(), move |session| match session.script(&root) {
        Ok(script) => Stage::run(script, move |session, run| done(session, Ok(run))),
        Err(error) => done(session, Err(error)),
    })
}

impl Rerun {
    /// Fails unless the run gives what is pending, and the golden is ours to replace.
    pub fn confirm(&self, app: &App, root: &Root) -> Result<Confirmed<'_>> {
        let session = &self.session;
        let run = self.run.as_ref().map_err(Error::clone)?;
        for kind in GoldenKind::ALL {
            claim_golden(root, &session.name, kind)?;
        }
        if let Some(pending) = store::load(root, &session.name, GoldenKind::Pending)?
            && run.failure().is_none()
        {
            let golden = FreshGolden::of(run);
            if golden.text() == pending.golden.text() {
                return Ok(Confirmed { session, run, golden });
            }
        }
        let file = Root::golden_file(&session.name, GoldenKind::Pending);
        let command = app.console.command(&["--repeat", "2", &app.console.path(&session.source())]);
        Err(Error::new(
            format_args!("{file} is stale: {} no longer gives that screen", session.source()),
            format_args!("to renew it, or to see whether the session is flaky, run: {command}"),
        ))
    }
}

impl Confirmed<'_> {
    /// Writes the text that was confirmed, whatever another run has made of the pending file since.
    /// The golden of a renamed session is moved, and its old place is returned.
    pub fn promote(&self, root: &Root, moves: &Moves) -> Result<Option<String>> {
        let is_new = !root.has(&self.session.golden_file());
        store::save(root, self.session, GoldenKind::Accepted, self.golden.text())?;
        store::remove_pending(root, &self.session.name)?;
        if is_new { moves.remove_orphan_with(root, self.golden.text()) } else { Ok(None) }
    }
}
