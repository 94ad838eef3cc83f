//! The commands. Each has a file, and none imports another.

mod accept;
mod check;
mod compare;
mod completions;
mod explore;
mod init;
mod list;
mod prune;
mod record;
mod review;
mod show;
mod upgrade;

use clap::Subcommand;

use super::app::{App, Exit};
use super::selection::Selection;
use crate::harness::support::error::Result;

const OF_CONFINEMENT: &str = "Invented input is confined: it cannot change your files, signal your \
    processes or reach a server that the session did not start.";

#[derive(Subcommand)]
pub enum Command {
    /// Run sessions and compare each screen with its golden (the default)
    #[command(
        after_help = "Example:\n  session-runner check basic sessions/errors/ --format junit --out report.xml\n  session-runner check --ignore space,case -- python3 port.py"
    )]
    Check(check::Args),
    /// Run one session and print its fresh golden text
    #[command(
        after_help = "Example:\n  session-runner show basic\n  session-runner show menu --frames"
    )]
    Show(show::Args),
    /// Print the names of the sessions
    #[command(after_help = "Example:\n  session-runner list errors/")]
    List(Selection),
    /// Walk through the pending changes: accept, reject, skip or quit
    #[command(after_help = "Example:\n  session-runner review")]
    Review(Selection),
    /// Make pending goldens the goldens, if their sessions still give them
    #[command(after_help = "Example:\n  session-runner accept basic")]
    Accept(Selection),
    /// List the goldens that have no session, and remove them
    #[command(after_help = "Example:\n  session-runner prune --dry-run")]
    Prune(prune::Args),
    /// Move the sessions and their goldens to the latest edition of the format
    #[command(after_help = "Example:\n  session-runner upgrade")]
    Upgrade,
    /// Set up a folder for testing an executable, overwriting nothing
    #[command(
        after_help = "Example:\n  session-runner init -- python3 game.py\n  session-runner init --bin guess"
    )]
    Init(init::Args),
    /// Use the program yourself, and save that as a session and its golden
    #[command(
        after_help = "With a `screen`, every key goes to the program, and Ctrl-] stops it and saves.\nWithout one, Ctrl-D ends the input, and Ctrl-C gives up and saves nothing.\n\nExample:\n  session-runner record first-game"
    )]
    Record(record::Args),
    /// Find the ways in which another program behaves differently
    #[command(after_help = format!("{OF_CONFINEMENT}\n\nExample:\n  session-runner compare --generate 500 --save differs -- ./rewrite"))]
    Compare(compare::Args),
    /// Find sessions that break the program or show what the corpus never does
    #[command(after_help = format!("{OF_CONFINEMENT}\n\nExample:\n  session-runner explore --runs 2000 --save explored"))]
    Explore(explore::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(session-runner completions bash)")]
    Completions(completions::Args),
}

impl Command {
    /// A person's Ctrl-C must work at once, so such a command does not catch it.
    pub fn waits_for_a_person(&self) -> bool {
        matches!(self, Self::Record(_) | Self::Review(_))
    }

    pub fn run(self, app: &App) -> Result<Exit> {
        match self {
            Self::Check(args) => check::run(app, args),
            Self::Show(args) => show::run(app, args),
            Self::List(selection) => list::run(app, selection),
            Self::Review(selection) => review::run(app, selection),
            Self::Accept(selection) => accept::run(app, selection),
            Self::Prune(args) => prune::run(app, args),
            Self::Upgrade => upgrade::run(app),
            Self::Init(args) => init::run(app, args),
            Self::Record(args) => record::run(app, args),
            Self::Compare(args) => compare::run(app, args),
            Self::Explore(args) => explore::run(app, args),
            Self::Completions(args) => completions::run(app, args),
        }
    }
}
