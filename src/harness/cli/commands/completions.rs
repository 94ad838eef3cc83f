//! `completions`: print a completion script for a shell.

use crate::harness::cli::app::{App, Exit};
use crate::harness::support::error::Result;

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut (app.definition)(), &app.name, &mut script);
    app.console.say(&String::from_utf8_lossy(&script));
    Ok(Exit::Success)
}
