//! `stop`: end a terminal and its program.

use serde_json::json;

use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::driving::{Remote, Which};
use crate::harness::support::error::Result;

pub fn run(app: &App, which: Which) -> Result<Exit> {
    which.reporting(app, || {
        let mut remote = Remote::reach(app, &which)?;
        let reply = remote.ask(json!({ "op": "finish" }))?;
        remote.conclude(reply)
    })
}
