//! Runs an executable on a pseudo-terminal, typing each line when it is waiting.

mod dialogue;
mod patience;
mod pty;
mod sandbox;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod waiting;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod waiting {
    //! This system does not say what a process is waiting for.

    pub struct Probe;

    impl Probe {
        pub fn new(_keeper: u32, _terminal: u64) -> Self {
            Self
        }

        pub fn look(&mut self) -> super::patience::State {
            super::patience::State::Unknown
        }
    }
}

use std::io;
use std::path::Path;
use std::process::Command;

use super::keeper::Keeper;
use super::{Tape, locate};
use crate::harness::config::{Settings, expand_root};
use crate::harness::error::{Error, Result, SHORTAGE, is_shortage};
use crate::harness::session::Session;
use crate::harness::transcript::{Broken, Transcript};
use dialogue::Dialogue;
use pty::Pty;
use sandbox::Sandbox;

const LOCALE: &str = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };
/// `TERM=dumb` keeps readline, bash and Node from drawing with escape sequences.
const PINNED: [(&str, &str); 5] = [
    ("TERM", "dumb"),
    ("LANG", LOCALE),
    ("TZ", "UTC"),
    ("NO_COLOR", "1"),
    ("INPUTRC", "/dev/null"),
];
/// Variables are removed whose names begin like this.
const REMOVED: [&str; 5] =
    ["LC_", "CLICOLOR", "TERM_PROGRAM", "PYTHON_COLORS", "NODE_DISABLE_COLORS"];
const REMOVED_BY_NAME: [&str; 7] =
    ["LANGUAGE", "COLUMNS", "LINES", "COLORTERM", "FORCE_COLOR", "PYTHONIOENCODING", "OLDPWD"];

pub(super) fn run(
    root: &Path,
    session: &Session,
    words: &[String],
    mut tape: Tape,
) -> Result<Transcript> {
    let settings = &session.settings;
    let sandbox =
        match settings.sandbox.then(|| Sandbox::new(root, &session.files_folder())).transpose() {
            Ok(sandbox) => sandbox,
            Err(error) => return Ok(tape.finish(Err(Broken::Refused(error)))),
        };
    let command = command(root, sandbox.as_ref().map_or(root, Sandbox::path), words, settings);
    let pty = Pty::open().map_err(|error| {
        let remedy = if is_shortage(&error) {
            SHORTAGE
        } else {
            "check that /dev/pts is mounted, or lower --jobs"
        };
        Error::new(format_args!("cannot open a pseudo-terminal: {error}"), remedy)
    })?;
    let keeper = Keeper::spawn_on_terminal(command, &pty.slave)
        .map_err(|error| cannot_start(settings, &words[0], &error))?;
    let ending = Dialogue::new(session, &pty, keeper, &mut tape).hold()?;
    let mut transcript = tape.finish(ending);
    if let Some(sandbox) = sandbox {
        sandbox.collect(settings, &mut transcript);
    }
    Ok(transcript)
}

fn command(root: &Path, folder: &Path, words: &[String], settings: &Settings) -> Command {
    let program = expand_root(&words[0], root);
    // Left relative where that works, so that a usage message does not show the root's path.
    let is_in_folder = folder.join(&program).exists();
    let mut command =
        Command::new(if is_in_folder { program.into() } else { locate(&program, root) });
    command.args(words[1..].iter().chain(settings.args.iter()).map(|word| expand_root(word, root)));
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if REMOVED_BY_NAME.contains(&&*text) || REMOVED.iter().any(|start| text.starts_with(start))
        {
            command.env_remove(name);
        }
    }
    command.current_dir(folder).env("PWD", folder).envs(PINNED);
    command.envs(settings.env.iter().map(|(name, value)| (name, expand_root(value, root))));
    command
}

fn cannot_start(settings: &Settings, program: &str, error: &io::Error) -> Error {
    let remedy = match error.kind() {
        _ if is_shortage(error) => SHORTAGE,
        io::ErrorKind::ArgumentListTooLong => "shorten `args` or `env`",
        io::ErrorKind::InvalidInput => "take the NUL character out of `command`, `args` or `env`",
        io::ErrorKind::ExecutableFileBusy => "wait until nothing is writing the file",
        io::ErrorKind::PermissionDenied => {
            "make it executable with chmod +x, or name its interpreter first"
        }
        _ if program.contains(' ') => r#"give each word apart, like ["python3", "game.py"]"#,
        _ if program.contains('/') => {
            "correct the path or the script's #! line, or set `build` to make the file"
        }
        _ => "install it, or write ./ before the name of a file that is not on PATH",
    };
    Error::new(
        format_args!("{}cannot run `{program}`: {error}", settings.origin("command")),
        remedy,
    )
}
