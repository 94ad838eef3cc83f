//! `init`: set up a folder for testing an executable.

use std::path::Path;

use super::app::Console;
use crate::harness::error::{Error, Result};
use crate::harness::text_file::{self, Draft};

#[derive(clap::Args)]
pub struct Args {
    /// The program to test, and its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<String>,
}

const CONFIG_PATH: &str = "sessions/session.toml";
const OTHER_KEYS: &str = r#"
# build = ["make"]       # runs before the sessions
# env = { SEED = "1" }
# sandbox = true         # a fresh folder for each session; name your files like "{root}/game.py"
# filters = [{ pattern = '\d+ ms', replace = '[time]' }]
"#;
const GIT_ATTRIBUTES: &str =
    "# Every byte is part of a test.\n*.in -text -whitespace\n*.snap -text -whitespace\n";
const EDITOR_CONFIG: &str =
    "# Trailing spaces are part of a test.\n[*.{in,snap}]\ntrim_trailing_whitespace = false\n";

pub fn run(console: &Console, root: &Path, args: Args) -> Result<bool> {
    let command = format!("command = {}", toml::Value::from(args.command));
    let config = format!("{command}\n{OTHER_KEYS}");
    let path = root.join(CONFIG_PATH);
    let is_the_same = text_file::read_bytes(&path, config.len(), config.len() + 1)
        .is_ok_and(|existing| existing == config.as_bytes());
    if path.symlink_metadata().is_ok() && !is_the_same {
        return Err(Error::new(
            format_args!("{CONFIG_PATH} exists already, and was left as it is"),
            format_args!("to change the program, edit that file to say: {command}"),
        ));
    }
    for (path, contents) in [
        (CONFIG_PATH, config.as_str()),
        ("sessions/.gitattributes", GIT_ATTRIBUTES),
        ("sessions/.editorconfig", EDITOR_CONFIG),
        ("snapshots/.gitattributes", GIT_ATTRIBUTES),
        ("snapshots/.editorconfig", EDITOR_CONFIG),
        ("snapshots/.gitignore", "*.snap.new\n"),
    ] {
        let is_new = root.join(path).symlink_metadata().is_err();
        if is_new {
            Draft::new(root, path, &[contents])?.create()?;
        }
        console.say(&format!("{} {path}\n", if is_new { "created" } else { "   kept" }));
    }
    console.suggest("record a first session", &console.command(&["record", "first"]));
    Ok(true)
}
