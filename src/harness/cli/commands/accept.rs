//! `accept`: promote pending goldens.

use crate::harness::check::portability;
use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::pending::{self, Rerun};
use crate::harness::cli::selection::Selection;
use crate::harness::corpus::Root;
use crate::harness::store::Moves;
use crate::harness::support::error::Result;
use crate::harness::support::visible::visible;
use crate::harness::support::wording::count;

pub fn run(app: &App, selection: Selection) -> Result<Exit> {
    let root = app.root()?;
    let (sessions, moves) = pending::sessions(app, &root, &selection)?;
    let jobs = sessions.iter().map(|session| pending::rerun_job(&root, session));
    let mut accepted = 0;
    let mut written = Ok(());
    app.engine(&root, &sessions)?.run_each(jobs, |rerun| {
        if written.is_ok() {
            written = accept(app, &root, &moves, &rerun, &mut accepted);
        }
    })?;
    written?;
    app.console
        .say(&format!("Accepted {accepted} of {}.\n", count(sessions.len(), "pending golden")));
    Ok(Exit::success_if(accepted == sessions.len()))
}

/// A pending golden that cannot be confirmed is only complained of; one that cannot be written fails.
fn accept(
    app: &App,
    root: &Root,
    moves: &Moves,
    rerun: &Rerun,
    accepted: &mut usize,
) -> Result<()> {
    let name = &rerun.session.name;
    match rerun.confirm(app, root) {
        Ok(confirmed) => {
            let moved_from = confirmed.promote(root, moves)?;
            *accepted += 1;
            app.console.say(&format!("accepted {}\n", visible(name)));
            if let Some(old) = moved_from {
                app.console.tell(&format!("  moved {old} to {}", rerun.session.golden_file()));
            }
            for warning in portability::warnings_as_golden(confirmed.run, root) {
                app.console.warn(&format!("in {name}, {warning}"));
            }
        }
        Err(error) => app.console.complain(&error),
    }
    Ok(())
}
