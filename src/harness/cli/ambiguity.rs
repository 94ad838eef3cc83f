//! Refuses a word that could be a command or a session. Without a command the runner checks the
//! sessions that are named, so a script may mean either.

use std::ffi::OsString;
use std::path::Path;

use clap::Parser;

use super::app::Options;
use super::selection;
use crate::harness::corpus::Root;
use crate::harness::report::Console;
use crate::harness::support::error::{Error, Result};

/// A release has taken each of these for a filter.
const LATER_COMMANDS: [&str; 8] =
    ["diff", "drive", "start", "press", "look", "save", "stop", "guide"];

#[derive(Parser)]
struct Alone {
    #[command(flatten)]
    options: Options,
}

/// `args` have the command first. A `--` says that it is one.
pub fn check(args: &[OsString], default_root: Option<&Path>, console: &Console) -> Result<()> {
    let Some(word) = LATER_COMMANDS.into_iter().find(|word| args[1] == *word) else {
        return Ok(());
    };
    if !args.iter().any(|arg| arg == "--")
        && let Ok(Alone { options }) = Alone::try_parse_from(&args[1..])
        && let Ok(root) = Root::find(options.root.as_deref().or(default_root))
        && selection::names_exactly(&root, word)
    {
        let [as_session, as_command] =
            [console.command(&["check", word]), console.command(&[word]) + " --"];
        return Err(Error::new(
            format_args!("`{word}` is the name of a session and of a command"),
            format_args!("for the session, run `{as_session}`; for the command, `{as_command}`"),
        ));
    }
    Ok(())
}
