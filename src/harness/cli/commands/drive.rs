//! `drive`: the protocol, on the standard streams. The commands for a shell start it on a socket.

use std::path::PathBuf;
use std::time::Duration;

use crate::harness::cli::app::{App, Exit, length_of_time};
use crate::harness::cli::driving;
use crate::harness::support::error::Result;

/// Only the runner itself gives these.
#[derive(clap::Args)]
pub struct Args {
    #[arg(long, hide = true, requires = "idle")]
    listen: Option<PathBuf>,
    #[arg(long, hide = true, value_parser = length_of_time)]
    idle: Option<Duration>,
    #[arg(long, hide = true)]
    sweep: Option<Option<PathBuf>>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    match (args.sweep, args.listen.zip(args.idle)) {
        (Some(socket), _) => driving::sweep(socket),
        (None, Some((folder, idle))) => driving::serve_socket(app, folder, idle),
        (None, None) => driving::serve_streams(app)?,
    }
    Ok(Exit::Success)
}
