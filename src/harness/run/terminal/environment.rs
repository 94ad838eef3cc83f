//! The command that starts an executable, with an environment that is the same on every machine.

use std::path::Path;
use std::process::Command;

use crate::harness::corpus::Root;
use crate::harness::corpus::config::Settings;
use crate::harness::run::locate;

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

/// The command for `words`, to run in `folder`.
pub fn command(root: &Root, folder: &Path, words: &[String], settings: &Settings) -> Command {
    let program = root.expand(&words[0]);
    // Left relative where that works, so that a usage message does not show the root's path.
    let is_in_folder = folder.join(&program).exists();
    let mut command =
        Command::new(if is_in_folder { program.into() } else { locate(&program, root.path()) });
    command.args(words[1..].iter().chain(settings.args.iter()).map(|word| root.expand(word)));
    for (name, _) in std::env::vars_os() {
        if is_removed(&name.to_string_lossy()) {
            command.env_remove(name);
        }
    }
    command.current_dir(folder).env("PWD", folder).envs(PINNED);
    command.envs(settings.env.iter().map(|(name, value)| (name, root.expand(value))));
    command
}

fn is_removed(variable: &str) -> bool {
    REMOVED_BY_NAME.contains(&variable) || REMOVED.iter().any(|start| variable.starts_with(start))
}
