//! What `compare` and `explore` share: their start, and how they show a found session.

use super::app::App;
use super::selection::Selection;
use crate::harness::corpus::config::Config;
use crate::harness::corpus::{Session, discover};
use crate::harness::explore::trials::TrialRunner;
use crate::harness::report::Console;
use crate::harness::support::error::Result;
use crate::harness::support::visible::excerpt;
use crate::harness::support::wording::count;

/// What stands for the file in the report of a session that has none.
pub const UNSAVED: &str = "the lines above";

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
    Ok(TrialRunner::new(app.engine(config.root(), &sessions), sessions, seed))
}

/// Says that the generator will not learn from the sessions of keys, if there are any.
pub fn say_what_is_passed_over(console: &Console, sessions: &[Session]) {
    let number = sessions.iter().filter(|session| session.is_keys()).count();
    if number > 0 {
        let sessions = count(number, ".keys session");
        console.say(&format!("The generator only types lines, so it passes over {sessions}.\n"));
    }
}

/// A session's lines, numbered, and quoted so that spaces show.
pub fn numbered(lines: &[String]) -> String {
    if lines.is_empty() {
        return "   (nothing is typed)\n".into();
    }
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        text += &format!("  {:>2} │ `{}`\n", index + 1, excerpt(line, 100));
    }
    text
}
