//! `save`: keep the steps of a terminal as a session and its golden.

use serde_json::json;

use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::driving::{Remote, Which};
use crate::harness::support::error::Result;

#[derive(clap::Args)]
pub struct Args {
    /// The new session's name, such as `first-game` or `errors/bad-size`
    session: String,
    /// Replace a session or golden of that name, once a replay has matched
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    which: Which,
}

pub fn run(app: &App, Args { session, force, which }: Args) -> Result<Exit> {
    which.reporting(app, || {
        let mut remote = Remote::reach(app, &which)?;
        let reply = remote.ask(json!({ "op": "save", "name": session, "force": force }))?;
        remote.conclude(reply)
    })
}
