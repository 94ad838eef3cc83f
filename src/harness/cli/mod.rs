//! The command line: its definition, and the choice of a subcommand.

mod accept;
mod app;
mod check;
mod compare;
mod explore;
mod export;
mod init;
mod list;
mod prune;
mod record;
mod recorder;
mod review;
mod save;
mod select;
mod show;
mod suggest;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::error::Result;
use super::{Runner, config, interrupt};
use app::{App, Console};

const HARM: &str = "Warning: this types invented input into a real program. Do not point it at one that \
    can do harm, such as a shell. `sandbox = true` gives it a fresh folder, but confines nothing.";

/// Types sessions/NAME.in into a program and compares the screen with snapshots/NAME.snap.
///
/// Without a command, it runs `check`.
#[derive(Parser)]
#[command(
    version,
    after_help = "\
Status:\n  0 all passed; 1 a session is changed, new, flaky, broken or orphaned; 2 usage or set-up error\n\n\
Example:\n  session-runner init -- python3 game.py\n  session-runner record first-game\n  session-runner"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
struct Options {
    /// The folder holding sessions/ and snapshots/ [default: the nearest one upward]
    #[arg(long, global = true, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    root: Option<PathBuf>,
    /// How long a program may go without asking for a line or ending [default: 10, or session.toml's]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// How many sessions run at once [default: the number of cores]
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// When to use colour; auto follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value_t)]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    /// Run sessions and compare each screen with its golden (the default)
    #[command(
        after_help = "Example:\n  session-runner check basic sessions/errors/ --format junit --out report.xml"
    )]
    Check(check::Args),
    /// Run one session and print its fresh golden text
    #[command(after_help = "Example:\n  session-runner show basic")]
    Show(show::Args),
    /// Print the names of the sessions
    #[command(after_help = "Example:\n  session-runner list errors/")]
    List(select::Filters),
    /// Walk through the pending changes: accept, reject, skip or quit
    #[command(after_help = "Example:\n  session-runner review")]
    Review(select::Filters),
    /// Make pending goldens the goldens, if their sessions still give them
    #[command(after_help = "Example:\n  session-runner accept basic")]
    Accept(select::Filters),
    /// List the goldens that have no session, and remove them
    #[command(after_help = "Example:\n  session-runner prune --dry-run")]
    Prune(prune::Args),
    /// Set up a folder for testing an executable, overwriting nothing
    #[command(after_help = "Example:\n  session-runner init -- python3 game.py")]
    Init(init::Args),
    /// Use the program yourself, and save that as a session and its golden
    #[command(
        after_help = "Ctrl-D ends the input; Ctrl-C gives up and saves nothing.\n\nExample:\n  session-runner record first-game"
    )]
    Record(record::Args),
    /// Find a session on which another program behaves differently
    #[command(after_help = format!("{HARM}\n\nExample:\n  session-runner compare --generate 500 --save differs -- ./rewrite"))]
    Compare(compare::Args),
    /// Find sessions that break the program or show what the corpus never does
    #[command(after_help = format!("{HARM}\n\nExample:\n  session-runner explore --runs 2000 --save explored"))]
    Explore(explore::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(session-runner completions bash)")]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

fn seconds(text: &str) -> Result<Duration, String> {
    config::timeout_of(text.parse().unwrap_or(0.0)).map_err(|kind| format!("give {kind}"))
}

pub fn main(runner: Runner) -> ExitCode {
    let args = with_command_first(std::env::args_os().collect());
    let invoked = args[0].to_string_lossy().into_owned();
    let Cli { command, options } = match Cli::command()
        .try_get_matches_from(args)
        .and_then(|matches| Cli::from_arg_matches(&matches))
    {
        Ok(cli) => cli,
        Err(usage) => {
            let printed = usage.print();
            if usage.use_stderr() {
                return 2.into();
            }
            let console = Console::new(ColorChoice::Auto, &invoked, None);
            console.note_result(printed);
            return status_of(Ok(true), &console);
        }
    };
    let console = Console::new(options.color, &invoked, options.root.as_deref());
    let root = options.root.clone().or(runner.root);
    // `record` and `review` wait for a person, whose Ctrl-C must work at once.
    if !matches!(command, Command::Record(_) | Command::Review(_)) {
        interrupt::catch_signals(interrupt::OnSignal::WindUp);
    }
    let app = || App::new(&console, root.as_deref(), runner.programs, &options);
    let passed = match command {
        Command::Check(args) => check::run(app(), args),
        Command::Show(args) => app().and_then(|app| show::run(app, args)),
        Command::List(filters) => app().and_then(|app| list::run(app, filters)),
        Command::Review(filters) => app().and_then(|app| review::run(app, filters)),
        Command::Accept(filters) => app().and_then(|app| accept::run(app, filters)),
        Command::Prune(args) => app().and_then(|app| prune::run(app, args)),
        Command::Record(args) => app().and_then(|app| record::run(app, args)),
        Command::Compare(args) => app().and_then(|app| compare::run(app, args)),
        Command::Explore(args) => app().and_then(|app| explore::run(app, args)),
        Command::Init(args) => init::run(&console, root.as_deref().unwrap_or(Path::new(".")), args),
        Command::Completions { shell } => {
            let (mut script, name) =
                (Vec::new(), Path::new(&invoked).file_stem().unwrap_or_default());
            clap_complete::generate(
                shell,
                &mut Cli::command(),
                name.to_string_lossy(),
                &mut script,
            );
            console.say(&String::from_utf8_lossy(&script));
            Ok(true)
        }
    };
    status_of(passed, &console)
}

fn status_of(passed: Result<bool>, console: &Console) -> ExitCode {
    let passed = passed.and_then(|passed| interrupt::check().map(|()| passed));
    let passed = passed.and_then(|passed| console.check_output().map(|()| passed));
    ExitCode::from(passed.map(|passed| u8::from(!passed)).unwrap_or_else(|error| {
        console.complain(&error);
        if interrupt::is_raised() { 130 } else { 2 }
    }))
}

/// Moves the subcommand to the front, or puts `check` there if the first plain word is none.
fn with_command_first(mut args: Vec<OsString>) -> Vec<OsString> {
    let mut definition = Cli::command();
    definition.build();
    let check_options =
        || definition.find_subcommand("check").into_iter().flat_map(clap::Command::get_opts);
    let takes_value = |word: &str| {
        let is = |option: &clap::Arg| {
            word.strip_prefix("--") == option.get_long()
                || option.get_short().is_some_and(|short| word == format!("-{short}"))
        };
        check_options().any(is)
    };
    args.resize(args.len().max(1), "session-runner".into());
    let mut at = 1;
    while let Some(word) = args
        .get(at)
        .and_then(|word| word.to_str())
        .filter(|word| word.starts_with('-') && *word != "--")
    {
        if ["-h", "--help", "-V", "--version"].contains(&word) {
            return args;
        }
        at += 1 + usize::from(takes_value(word));
    }
    let is_command = args.get(at).is_some_and(|word| definition.find_subcommand(word).is_some());
    let command = if is_command { args.remove(at) } else { "check".into() };
    args.insert(1, command);
    args
}
