//! The command that starts an executable, with an environment that is the same on every machine.

use std::path::Path;
use std::process::Command;

use crate::harness::corpus::{Root, Session, placeholders};
use crate::harness::os::LOCALE;
use crate::harness::run::{Executable, locate};

/// `TERM=dumb` keeps readline, bash and Node from drawing with escape sequences.
const PINNED: [(&str, &str); 7] = [
    ("TERM", "dumb"),
    ("LANG", LOCALE),
    ("TZ", "UTC"),
    ("NO_COLOR", "1"),
    ("INPUTRC", "/dev/null"),
    ("RUST_BACKTRACE", "0"),
    ("PYTHONHASHSEED", "0"),
];
/// Variables are removed whose names begin like this.
const REMOVED: [&str; 5] =
    ["LC_", "CLICOLOR", "TERM_PROGRAM", "PYTHON_COLORS", "NODE_DISABLE_COLORS"];
const REMOVED_BY_NAME: [&str; 9] = [
    "MANPAGER",
    "RUST_LIB_BACKTRACE",
    "LANGUAGE",
    "COLUMNS",
    "LINES",
    "COLORTERM",
    "FORCE_COLOR",
    "PYTHONIOENCODING",
    "OLDPWD",
];

/// With a screen, these are removed too: programs draw in other ways when they know their terminal,
/// when they are told that they run in CI, or as a user's own options say.
const REMOVED_WITH_SCREEN: [&str; 31] = [
    "CI",
    "CI_NAME",
    "CONTINUOUS_INTEGRATION",
    "GITHUB_ACTIONS",
    "GITLAB_CI",
    "TEAMCITY_VERSION",
    "TF_BUILD",
    "ALACRITTY_WINDOW_ID",
    "COLORFGBG",
    "INSIDE_EMACS",
    "ITERM_SESSION_ID",
    "KITTY_WINDOW_ID",
    "KONSOLE_VERSION",
    "STY",
    "TERMCAP",
    "TERMINAL_EMULATOR",
    "TMUX",
    "TMUX_PANE",
    "VTE_VERSION",
    "WEZTERM_PANE",
    "WT_SESSION",
    "XTERM_VERSION",
    "ESCDELAY",
    "FZF_DEFAULT_COMMAND",
    "FZF_DEFAULT_OPTS",
    "GREP_COLORS",
    "LESS",
    "LS_COLORS",
    "NCURSES_NO_UTF8_ACS",
    "NEWT_COLORS",
    "PROMPT_TOOLKIT_COLOR_DEPTH",
];

pub fn command(
    root: &Root,
    sandbox: Option<&Path>,
    executable: &Executable,
    session: &Session,
) -> Command {
    let settings = &session.settings;
    let words = &executable.words;
    let folder = sandbox.unwrap_or(executable.folder);
    let expand = |text: &String| placeholders::expand(text, root, sandbox);
    let program = expand(&words[0]);
    // Left relative where that works, so that a usage message does not show the root's path.
    let is_in_folder = folder.join(&program).exists();
    let mut command =
        Command::new(if is_in_folder { program.into() } else { locate(&program, root.path()) });
    command.args(words[1..].iter().map(expand));
    let has_own_home = settings.variable("HOME").is_some();
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if is_removed(&text) || (has_own_home && is_xdg_folder(&text)) {
            command.env_remove(name);
        }
    }
    command.current_dir(folder).env("PWD", folder).envs(PINNED);
    // GIT_PAGER is set too, since git's own settings would win over PAGER.
    let pager = settings.variable("PAGER").map_or("cat".into(), |pager| expand(&pager.value));
    command.env("PAGER", &pager).env("GIT_PAGER", &pager);
    if session.screen().is_some() {
        command.env("TERM", "xterm-256color");
        for name in REMOVED_WITH_SCREEN {
            command.env_remove(name);
        }
    }
    if session.has_styles() {
        command.env_remove("NO_COLOR");
    }
    // On several processors, Go runs timers that are due together in a race.
    if settings.clock.is_some() {
        command.env("GOMAXPROCS", "1");
    }
    command.envs(settings.env.iter().map(|variable| (&variable.name, expand(&variable.value))));
    command
}

fn is_removed(variable: &str) -> bool {
    REMOVED_BY_NAME.contains(&variable)
        || variable.ends_with("_PAGER")
        || REMOVED.iter().any(|start| variable.starts_with(start))
}

/// Such a folder would lead a program from its new home back to the user's own files.
fn is_xdg_folder(variable: &str) -> bool {
    variable.starts_with("XDG_")
        && ["_HOME", "_DIR", "_DIRS"].iter().any(|end| variable.ends_with(end))
}
