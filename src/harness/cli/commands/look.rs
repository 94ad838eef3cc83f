//! `look`: print the window of a terminal again.

use serde_json::json;

use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::driving::{Remote, Which};
use crate::harness::support::error::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: Which,
    /// Print every style, as a golden has them; with --json, those of each cell
    #[arg(long)]
    styles: bool,
}

pub fn run(app: &App, Args { which, styles }: Args) -> Result<Exit> {
    which.reporting(app, || {
        let mut remote = Remote::reach(app, &which)?;
        let reply = remote.ask(json!({ "op": "look", "cells": styles && which.json }))?;
        remote.conclude(if styles { reply.with_every_style() } else { reply })
    })
}
