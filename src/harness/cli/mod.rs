//! The command line: its definition, and the choice of a command.

mod ambiguity;
mod app;
mod commands;
mod driving;
mod invocation;
mod other_program;
mod pending;
mod person;
mod recording;
mod save;
mod search;
mod selection;
mod suggest;
mod tracing;
mod upgrading;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, Parser};

use crate::harness::corpus::Root;
use crate::harness::os::signals::{self, OnSignal};
use crate::harness::program::Program;
use crate::harness::report::Console;
use crate::harness::support::error::Result;
use crate::harness::support::interrupt;
use app::{App, Exit, Options};
use commands::Command;

const USAGE_OR_SET_UP_ERROR: u8 = 2;
const INTERRUPTED: u8 = 130;

/// Types sessions/NAME.in or NAME.keys into a program and compares the screen with snapshots/NAME.snap.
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

/// `default_root` is used where `--root` is not given.
pub fn main(programs: Vec<Program>, default_root: Option<PathBuf>) -> ExitCode {
    let args = with_command_first(std::env::args_os().collect());
    let args = with_missing_program_spelled_out(args);
    let invoked = args[0].to_string_lossy().into_owned();
    let plain_console = console_for(ColorChoice::Auto, &invoked, None);
    if let Err(error) = ambiguity::check(&args, default_root.as_deref(), &plain_console) {
        return status_of(Err(error), &plain_console);
    }
    let Cli { command, mut options } = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(usage) => return print_usage(&usage, &plain_console),
    };
    let console = console_for(options.color, &invoked, options.root.clone());
    options.root = options.root.or(default_root);
    if command.winds_up() {
        signals::catch(OnSignal::WindUp);
    }
    let name = Path::new(&invoked).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let app = App { console: &console, options, programs, name, definition: Cli::command };
    let result = match &app.options.trace {
        Some(file) => tracing::with_trace(file, app.options.root.as_deref(), || command.run(&app)),
        None => command.run(&app),
    };
    status_of(result, &console)
}

fn console_for(colour: ColorChoice, invoked: &str, root: Option<PathBuf>) -> Console {
    let invoked = invoked.to_owned();
    let invocation = move |typed_in: Option<&Root>| {
        if let Some(root) = typed_in {
            return invocation::words_in(root.path(), &invoked);
        }
        let mut words = invocation::words_for(&invoked);
        if let Some(root) = &root {
            words.extend(["--root".to_owned(), root.display().to_string()]);
        }
        words
    };
    Console::new(colour, Box::new(invocation))
}

fn print_usage(usage: &clap::Error, console: &Console) -> ExitCode {
    let printed = usage.print();
    if usage.use_stderr() {
        return USAGE_OR_SET_UP_ERROR.into();
    }
    console.note_result(printed);
    status_of(Ok(Exit::Success), console)
}

fn status_of(result: Result<Exit>, console: &Console) -> ExitCode {
    let finish = || {
        let exit = result?;
        interrupt::check()?;
        console.check_output()?;
        Ok(exit)
    };
    match finish() {
        Ok(Exit::Success) => ExitCode::SUCCESS,
        Ok(Exit::Failure) => ExitCode::FAILURE,
        Ok(Exit::WrongCall) => USAGE_OR_SET_UP_ERROR.into(),
        Err(error) => {
            console.complain(&error);
            ExitCode::from(if interrupt::is_raised() { INTERRUPTED } else { USAGE_OR_SET_UP_ERROR })
        }
    }
}

/// Moves the command to the front, or puts `check` there if the first plain word is none.
fn with_command_first(mut args: Vec<OsString>) -> Vec<OsString> {
    let mut definition = Cli::command();
    definition.build();
    if args.is_empty() {
        args.push("session-runner".into());
    }
    let mut at = 1;
    while let Some(word) = args.get(at).and_then(|word| word.to_str())
        && word.starts_with('-')
        && word != "--"
    {
        if ["-h", "--help", "-V", "--version"].contains(&word) {
            return args;
        }
        at += if takes_a_value(&definition, word) { 2 } else { 1 };
    }
    let is_command = args.get(at).is_some_and(|word| definition.find_subcommand(word).is_some());
    let command = if is_command { args.remove(at) } else { "check".into() };
    args.insert(1, command);
    args
}

/// clap passes over a last `--`, as a shell leaves of `check -- $UNSET`, and the configured program
/// would then be checked in the place of the other. An empty word is refused.
fn with_missing_program_spelled_out(mut args: Vec<OsString>) -> Vec<OsString> {
    if args[1] == "check" && args.iter().position(|word| word == "--") == Some(args.len() - 1) {
        args.push(OsString::new());
    }
    args
}

/// Whether `word` is an option of `check` that the next word belongs to.
fn takes_a_value(definition: &clap::Command, word: &str) -> bool {
    let Some(check) = definition.find_subcommand("check") else { return false };
    check.get_opts().any(|option| {
        word.strip_prefix("--") == option.get_long()
            || option.get_short().is_some_and(|short| word == format!("-{short}"))
    })
}
