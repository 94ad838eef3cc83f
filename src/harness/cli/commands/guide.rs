//! `guide`: print the page that teaches a coding agent to drive a program and save tests.

use crate::harness::cli::app::{App, Exit};
use crate::harness::support::error::Result;

pub fn run(app: &App) -> Result<Exit> {
    app.console.say(include_str!("../../../../docs/SKILL.md"));
    Ok(Exit::Success)
}
