//! The commands. Each has a file, and none imports another.

mod accept;
mod check;
mod compare;
mod completions;
mod diff;
mod drive;
mod explore;
mod guide;
mod init;
mod list;
mod look;
mod press;
mod prune;
mod record;
mod review;
mod save;
mod show;
mod start;
mod stop;
mod upgrade;

use clap::Subcommand;

use super::app::{App, Exit};
use super::driving::Which;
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
    /// Run one session and print its fresh golden text, or draw it as a picture
    #[command(
        after_help = "Example:\n  session-runner show basic\n  session-runner show menu --frames\n  session-runner show menu --format svg --out menu.svg"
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
    /// Show how the goldens differ from those of a git revision, running no program
    #[command(
        after_help = "Example:\n  session-runner diff\n  session-runner diff main --format html --out changes.html"
    )]
    Diff(diff::Args),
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
    /// Start a program on a terminal that stays, and print its window
    #[command(
        after_help = "Example:\n  session-runner start --screen 60x20 --set sandbox=true -- nano notes.txt"
    )]
    Start(start::Args),
    /// Do steps on that terminal, and print the window when the program waits again
    #[command(
        after_help = "Example:\n  session-runner press '<Down>' 'milk<Enter>' '<click \"Save\">'"
    )]
    Press(press::Args),
    /// Print the window of that terminal again
    #[command(after_help = "Example:\n  session-runner look --styles")]
    Look(look::Args),
    /// Save the steps so far as a session, and its golden once a replay has matched
    #[command(after_help = "Example:\n  session-runner save first")]
    Save(save::Args),
    /// End that terminal and its program
    #[command(after_help = "Example:\n  session-runner stop")]
    Stop(Which),
    /// Print a page that teaches a coding agent these commands, as a SKILL.md
    #[command(after_help = "Example:\n  session-runner guide > SKILL.md")]
    Guide,
    /// Drive a program by JSON requests on stdin, as the libraries for Python and JavaScript do
    #[command(
        after_help = "Example:\n  echo '{\"op\": \"start\", \"command\": [\"sh\"]}' | session-runner drive"
    )]
    Drive(drive::Args),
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
    /// Whether it catches a Ctrl-C, to report what it has. One that waits for its caller or for
    /// another process must end at once.
    pub fn winds_up(&self) -> bool {
        use Command::{Drive, Look, Press, Record, Review, Save, Start, Stop};
        !matches!(
            self,
            Record(_) | Review(_) | Drive(_) | Start(_) | Press(_) | Look(_) | Save(_) | Stop(_)
        )
    }

    pub fn run(self, app: &App) -> Result<Exit> {
        match self {
            Self::Check(args) => check::run(app, args),
            Self::Show(args) => show::run(app, args),
            Self::List(selection) => list::run(app, selection),
            Self::Review(selection) => review::run(app, selection),
            Self::Accept(selection) => accept::run(app, selection),
            Self::Diff(args) => diff::run(app, args),
            Self::Prune(args) => prune::run(app, args),
            Self::Upgrade => upgrade::run(app),
            Self::Init(args) => init::run(app, args),
            Self::Record(args) => record::run(app, args),
            Self::Start(args) => start::run(app, args),
            Self::Press(args) => press::run(app, args),
            Self::Look(args) => look::run(app, args),
            Self::Save(args) => save::run(app, args),
            Self::Stop(which) => stop::run(app, which),
            Self::Guide => guide::run(app),
            Self::Drive(args) => drive::run(app, args),
            Self::Compare(args) => compare::run(app, args),
            Self::Explore(args) => explore::run(app, args),
            Self::Completions(args) => completions::run(app, args),
        }
    }
}
