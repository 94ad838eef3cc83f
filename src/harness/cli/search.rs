//! What `compare` and `explore` share: the sessions that they start from.

use super::app::App;
use super::selection::Selection;
use crate::harness::corpus::config::Config;
use crate::harness::corpus::{Session, discover};
use crate::harness::explore::trials::TrialRunner;
use crate::harness::report::Console;
use crate::harness::support::error::Result;
use crate::harness::support::wording::count;

/// A runner that learns from the chosen sessions, less those that are skipped.
pub fn trial_runner(
    app: &App,
    config: &mut Config,
    selection: &Selection,
    seed: u64,
) -> Result<TrialRunner> {
    let all = discover::all_sessions(config)?;
    let mut sessions = selection.apply(app, config.root(), all)?;
    Session::check_not_all_skipped(&sessions, "every chosen session")?;
    sessions.retain(|session| !session.is_skipped());
    Ok(TrialRunner::new(app.engine(config.root(), &sessions)?, sessions, seed))
}

/// Says that the generator will not learn from the sessions of keys, if there are any.
pub fn say_what_is_passed_over(console: &Console, sessions: &[Session]) {
    let number = sessions.iter().filter(|session| session.is_keys()).count();
    if number > 0 {
        let sessions = count(number, ".keys session");
        console.say_on_stderr(|_| {
            format!("The generator only types lines, so it passes over {sessions}.\n")
        });
    }
}
