//! `list`: print the names of the sessions.

use super::app::App;
use super::select::Filters;
use crate::harness::config::Config;
use crate::harness::corpus;
use crate::harness::error::Result;
use crate::harness::visible::visible;

pub fn run(app: App, filters: Filters) -> Result<bool> {
    let sessions =
        filters.apply(&app.root, corpus::find_sessions(&mut Config::unread(app.root.clone()))?)?;
    app.console
        .say(&sessions.iter().map(|session| visible(&session.name) + "\n").collect::<String>());
    Ok(true)
}
