//! `record`: a person uses the program, and that becomes a session and its golden.

use std::io::{self, IsTerminal};

use crate::harness::check::portability;
use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::person::{self, KeyRecorder, LineRecorder};
use crate::harness::cli::recording::Recording;
use crate::harness::cli::save;
use crate::harness::corpus::{GoldenKind, Session, names};
use crate::harness::os::{raw_terminal, signals};
use crate::harness::render::Rendering;
use crate::harness::report::Console;
use crate::harness::report::paint::CYAN;
use crate::harness::run::Engine;
use crate::harness::screen::Size;
use crate::harness::store::ownership::{claim_golden, claim_input};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::interrupt;
use crate::harness::support::visible::visible;
use crate::harness::transcript::{Form, OF_ITS_OWN_WORLD};

#[derive(clap::Args)]
pub struct Args {
    /// The new session's name, such as `first-game` or `errors/bad-size`; with `.keys` at its end, it is saved as keys
    name: String,
    /// Replace a session or golden of that name, once the new recording has succeeded
    #[arg(long)]
    force: bool,
    /// Save even a run that ends with an error before it has read a line
    #[arg(long)]
    allow_failure: bool,
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let root = app.root()?;
    let name = save::session_name(&args.name)?;
    let replaces = save::check_is_free(&root, name, args.force)?;
    let mut config = app.config(&root);
    config.plan(name);
    let settings = config.settings_of(name)?;
    let old_extension = root.extension_of(name);
    let of_kind = |kind: &'static str| {
        let extension = old_extension.filter(|old| old.eq_ignore_ascii_case(kind)).unwrap_or(kind);
        Session { name: name.to_owned(), extension, settings: settings.clone() }
    };
    let as_lines = of_kind(names::USUAL_EXTENSION);
    let as_keys = of_kind(names::KEYS_EXTENSION);
    // Refused now, before anything is typed in vain.
    claim_input(&root, &as_lines.source())?;
    claim_input(&root, &as_keys.source())?;
    claim_golden(&root, name, GoldenKind::Accepted)?;

    let is_named_as_keys = args.name.ends_with(as_keys.extension) && args.name != name
        || (settings.screen.is_none() && old_extension == Some(as_keys.extension));
    let named = if is_named_as_keys { &as_keys } else { &as_lines };
    let engine = app.engine(&root, [named])?;
    let run = let_the_person_type(app.console, &engine, named)?;
    let session = if run.form == Form::Frames { as_keys } else { as_lines };
    app.console.warn_of(run.warnings.iter().chain(&run.warning_of_crash()));
    if let Some(status) = run.status_if_failed_unread()
        && !args.allow_failure
    {
        app.console.complain(&Error::new(
            format_args!(
                "the program ended with status {status} without reading a line, so nothing was saved"
            ),
            "mend the program or its `command`; to test this very failure, add --allow-failure",
        ));
        if session.settings.is_executable() {
            app.console.say_on_stderr(|presentation| {
                format!("  {}: {OF_ITS_OWN_WORLD}\n", presentation.paint.text(CYAN, "help"))
            });
        }
        return Ok(Exit::Failure);
    }
    app.console.warn_of(&portability::warnings_of_caller(&run, &root));
    Recording { console: app.console, engine, session, replaces, run }.conclude()
}

fn let_the_person_type(console: &Console, engine: &Engine, session: &Session) -> Result<Rendering> {
    let is_at_terminal = person::can_press_keys() && io::stdout().is_terminal();
    let size = session.screen().filter(|_| is_at_terminal && session.settings.is_executable());
    if session.is_keys() && size.is_none() {
        return Err(Error::new(
            format_args!(
                "{} can only be recorded from an executable, at a terminal",
                session.source()
            ),
            "write the file by hand, or record a .in session under another name",
        ));
    }
    engine.prepare(session)?;
    let program = visible(&session.settings.describe_target());
    let run = if let Some(size) = size {
        console.say(&format!("Recording {program}. Quit it, or press Ctrl-] to stop it.\n\n"));
        let is_too_small = |own: &Size| own.rows < size.rows || own.columns < size.columns;
        if let Some(own) = raw_terminal::size().filter(is_too_small) {
            console.warn(&format!(
                "this terminal is {own} and the session's screen is {size}, so you will not see all of it"
            ));
        }
        engine.play(&session.for_recording(), KeyRecorder::new(session, size)?)
    } else {
        let keys = "Ctrl-D ends the input; Ctrl-C saves nothing.";
        console.say(&format!("Recording {program}. {keys}\n\n"));
        engine.play(session, LineRecorder::new())
    };
    interrupt::check().map_err(|error| Error::new(error.cause, "nothing was saved"))?;
    signals::wind_up_from_now_on();
    let run = run?;
    console.say("\n");
    Ok(run)
}
