//! `init`: set up a folder for testing an executable.

use std::path::Path;

use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::save::files_of_a_root;
use crate::harness::corpus::config::MAX_SIZE;
use crate::harness::corpus::config::keys::{Keys, TextOrFlag};
use crate::harness::corpus::{Root, Script, Session, names};
use crate::harness::support::cargo;
use crate::harness::support::edition::Edition;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::text_file::{self, Draft};
use crate::harness::support::visible::{visible, visible_lines};

#[derive(clap::Args)]
pub struct Args {
    /// The program to test, and its arguments
    #[arg(last = true, required_unless_present = "bin", value_name = "COMMAND")]
    command: Vec<String>,
    /// Test this binary of the cargo package, always freshly built
    #[arg(long, value_name = "NAME", conflicts_with = "command")]
    bin: Option<String>,
    /// Leave the program its real time and random numbers
    #[arg(long, conflicts_with = "clock")]
    no_clock: bool,
    /// Turn the clock on even if it does not work on this machine
    #[arg(long)]
    clock: bool,
}

const SCREEN: &str =
    r#"screen = "80x24"         # goldens show what a person sees; false keeps every byte"#;
const CLOCK: &str = "clock = true";
const OF_CLOCK: &str = "# makes timers, spinners and random numbers exact, on Linux";
const OTHER_KEYS: &str = r#"
# build = ["make"]       # runs before the sessions
# env = { SEED = "1" }
# pass_env = ["AWS_*"]   # the program gets few of your variables, unless you name them
# home = "fixtures/home" # what its fresh home starts with
# sandbox = true         # a fresh folder for each session; name your files like "{root}/game.py"
# filters = [{ pattern = '\d+ ms', replace = '[time]' }]
"#;

pub fn run(app: &App, args: Args) -> Result<Exit> {
    // It is no root yet, and need not even exist.
    let folder = app.options.root.as_deref().unwrap_or(Path::new("."));
    let command = match &args.bin {
        Some(name) => {
            check_bin(folder, name)?;
            format!("bin = {}", toml::Value::from(name.as_str()))
        }
        None => format!("command = {}", toml::Value::from(args.command)),
    };
    let screen = if cfg!(feature = "screen") { format!("{SCREEN}\n") } else { String::new() };
    let config_file = Root::config_file("");
    let path = folder.join(&config_file);
    let is_new = path.symlink_metadata().is_err();
    let refusal = (is_new && !args.clock && !args.no_clock).then(|| try_clock(app).err()).flatten();
    let clock =
        if args.no_clock || refusal.is_some() { format!("# {CLOCK}") } else { CLOCK.into() };
    let edition = format!("edition = {}", Edition::LATEST.number());
    let config = format!(
        "{command}\n{edition:<25}# of the format of goldens\n{screen}{clock:<25}{OF_CLOCK}\n{OTHER_KEYS}"
    );
    let and_clock = if args.clock { CLOCK } else { "" };
    if !is_new && !has_keys(&path, &format!("{command}\n{and_clock}")) {
        let and_clock = if args.clock { ", and clock = true" } else { "" };
        return Err(Error::new(
            format_args!("{config_file} exists already, and was left as it is"),
            format_args!("to change the program, edit that file to say: {command}{and_clock}"),
        ));
    }
    for (shown, contents) in [(config_file, config.as_str())].into_iter().chain(files_of_a_root()) {
        let path = folder.join(&shown);
        let shown = visible(&path.strip_prefix(".").unwrap_or(&path).to_string_lossy());
        if path.symlink_metadata().is_ok() {
            app.console.say(&format!("   kept {shown}\n"));
        } else {
            Draft::new(&path, &shown, &[contents])?.create()?;
            app.console.say(&format!("created {shown}\n"));
        }
    }
    if let Some(Error { cause, remedy }) = refusal {
        app.console.warn(&format!("the clock is left off, since {cause}. To have it, {remedy}"));
    }
    if args.bin.is_some() {
        app.console.say(&lines_for_cargo_test(folder));
    }
    app.console.suggest("record a first session", &app.console.command(&["record", "first"]));
    Ok(Exit::Success)
}

/// Runs a program that does nothing under the clock.
fn try_clock(app: &App) -> Result<()> {
    let root = Root::find_or_take(Some(".".as_ref()))?;
    let command = Some(["/bin/sh", "-c", ":"].map(String::from).into());
    let keys = Keys { command, clock: Some(TextOrFlag::Flag(true)), ..Keys::default() };
    let settings = app.config(&root).settings_in_code(keys)?;
    let name = Session::NAME_WITHOUT_A_FILE.to_owned();
    let session = Session { name, extension: names::USUAL_EXTENSION, settings };
    let run = app.engine(&root, [&session])?.play(&session, Script::of_text(""))?;
    run.broken().map_or(Ok(()), |broken| Err(broken.explain()))
}

fn check_bin(folder: &Path, name: &str) -> Result<()> {
    let folder =
        std::path::absolute(folder).map_err(|error| Error::io("open", folder.display(), &error))?;
    let nearest =
        folder.ancestors().find_map(|above| above.canonicalize().ok()).unwrap_or_default();
    cargo::binary(&cargo::workspace_around(&nearest)?, &nearest, name)?;
    Ok(())
}

fn lines_for_cargo_test(folder: &Path) -> String {
    // A package must not hold its builder's path, and pip removes what it has built from.
    const CHECKOUT: Option<&str> = match option_env!("SESSION_RUNNER_IS_PACKAGED") {
        Some(_) => None,
        None => Some(env!("CARGO_MANIFEST_DIR")),
    };
    let checkout = CHECKOUT.filter(|folder| Path::new(folder).is_dir());
    let source = toml::Value::from(checkout.unwrap_or("PATH-OF-A-CHECKOUT"));
    let root = if folder == Path::new(".") { String::new() } else { format!(".root({folder:?})") };
    let lines = format!(
        r#"
To check the sessions with `cargo test` too, add to Cargo.toml:

    [dev-dependencies]
    session-runner = {{ path = {source}, default-features = false, features = ["screen"] }}

and write tests/sessions.rs:

    #[test]
    fn sessions() {{
        session_runner::Runner::default(){root}.check();
    }}

"#
    );
    visible_lines(&lines)
}

/// Whether a file of settings has all that `wanted` has, so that running `init` again is no mistake.
fn has_keys(path: &Path, wanted: &str) -> bool {
    let existing = text_file::read(path, "", MAX_SIZE).unwrap_or_default();
    let [existing, wanted] =
        [&existing, wanted].map(|text| text.parse::<toml::Table>().unwrap_or_default());
    wanted.iter().all(|(key, value)| existing.get(key) == Some(value))
}
