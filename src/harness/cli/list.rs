//! `list`: print the names of the sessions.

use super::app::App;
use super::select::Filters;
use crate::harness::corpus;
use crate::harness::error::Result;
use crate::harness::visible::visible;

pub fn run(mut app: App, filters: Filters) -> Result<bool> {
    let sessions = filters.apply(&app.root, corpus::find_sessions(&mut app.config)?)?;
    app.console
        .say(&sessions.iter().map(|session| visible(&session.name) + "\n").collect::<String>());
    Ok(true)
}
