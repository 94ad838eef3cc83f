//! What `compare` and `explore` share: their start, and how they show a found session.

use super::app::App;
use super::selection::Selection;
use crate::harness::corpus::config::Config;
use crate::harness::corpus::{Session, discover};
use crate::harness::explore::trials::TrialRunner;
use crate::harness::support::error::Result;
use crate::harness::support::visible::excerpt;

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
