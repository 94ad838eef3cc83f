//! `start`: start a program on a terminal that stays for later commands.

use std::time::Duration;

use crate::harness::cli::app::{App, Exit, length_of_time};
use crate::harness::cli::driving::{Json, Remote, Which, fields_of_settings};
use crate::harness::support::error::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: Which,
    /// The size of the window [default: 80x24]
    #[arg(long, value_name = "COLUMNSxROWS")]
    screen: Option<String>,
    /// Set a key of session.toml, like --set sandbox=true or --set env.EDITOR=nano
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// End the terminal when no command has come for this long
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = length_of_time)]
    idle: Duration,
    /// The program and its arguments [default: that of sessions/session.toml]
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    args.which.reporting(app, || {
        let mut request = fields_of_settings(&args.set)?;
        let mut add = |key: &str, value: Json| request.insert(key.into(), value);
        add("op", Json::Text("start".into()));
        add("frame", Json::Flag(!args.which.json));
        args.screen.iter().for_each(|size| _ = add("screen", Json::Text(size.clone())));
        if !args.command.is_empty() {
            add("command", Json::List(args.command.iter().cloned().map(Json::Text).collect()));
        }
        let request = serde_json::to_string(&request).or(Err(Error::bug()))?;
        let mut remote = Remote::open(app, &args.which, args.idle)?;
        let reply = remote.ask_in_text(&request)?;
        remote.conclude(reply)
    })
}
