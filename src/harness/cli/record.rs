//! `record`: a person uses the program, and that becomes a session and its golden.

use super::app::App;
use super::recorder::Recorder;
use super::{save, suggest};
use crate::harness::error::{Error, Result};
use crate::harness::outcome::Outcome;
use crate::harness::program::build;
use crate::harness::report::{GUESSED, failure};
use crate::harness::session::{self, Session};
use crate::harness::snapshot::golden::Golden;
use crate::harness::snapshot::store::{self, Kind};
use crate::harness::transcript::Transcript;
use crate::harness::visible::visible;
use crate::harness::{batch, interrupt, suite, text_file};

#[derive(clap::Args)]
pub struct Args {
    /// The new session's name, such as `first-game` or `errors/bad-size`
    name: String,
    /// Replace a session or golden of that name
    #[arg(long)]
    force: bool,
}

pub fn run(mut app: App, args: Args) -> Result<bool> {
    let name = save::session_name(&args.name)?;
    if let Some(file) = save::taken_by(&app.root, name).filter(|_| !args.force) {
        return Err(Error::new(
            format_args!("{file} exists already"),
            "choose another name, or add --force to replace it",
        ));
    }
    app.config.plan(name);
    let extension = session::find_extension(&app.root.join("sessions"), name).unwrap_or("in");
    let session = Session {
        name: name.to_owned(),
        extension,
        settings: app.config.settings_of(name)?,
        may_have_pending: true,
    };
    let (root, console, source) = (&app.root, app.console, session.source());
    build::all(root, [&session])?;

    let program = visible(&session.settings.describe_target());
    console.say(&format!("Recording {program}. Ctrl-D ends the input; Ctrl-C saves nothing.\n\n"));
    let recorded = batch::run_one(root, &session, Recorder::new());
    interrupt::check().map_err(|error| Error::new(error.cause, "nothing was saved"))?;
    let recorded = recorded?;
    console.say("\n");
    for index in (0..recorded.typed.len()).filter(|&index| recorded.is_secret(index)) {
        let line = index + 1;
        console.warn(&format!("{source}:{line} was typed with echo off, and will be stored as plain text; never commit a real secret"));
    }
    if recorded.timing_guessed {
        console.warn(GUESSED);
    }
    // Saved first, so that nothing typed is lost and the replay reads what `check` will read.
    text_file::write(root, &source, &recorded.input)?;
    store::remove(root, name, Kind::Pending)?;
    if let Some(outcome) = fault_in(&app, &session, &recorded)? {
        console.say(&failure::report(&outcome, console.paint));
        console.say(&format!(
            "\nKept the typed lines in {}, but saved no golden.\n",
            visible(&source)
        ));
        console.suggest("make the golden once that is mended", &console.command(&[&source]));
        return Ok(false);
    }
    store::save(root, &session, Kind::Golden, &Golden::of(&recorded).text)?;
    console.say(&format!(
        "The replay matches. Saved {} and {}.\n",
        visible(&source),
        visible(&Kind::Golden.path(name))
    ));
    console.suggest("check all sessions", &console.command(&[]));
    Ok(true)
}

/// Why the recording cannot be a golden: it is broken, or a replay differs.
fn fault_in(app: &App, session: &Session, recorded: &Transcript) -> Result<Option<Outcome>> {
    if let Some(broken) = &recorded.broken {
        return Ok(Some(Outcome::broken(session, recorded, broken)));
    }
    let replayed = batch::run_one(&app.root, session, session.script(&app.root)?)?;
    let mut fault = suite::disagreement(session, recorded, &replayed, 2);
    if let Some(detail) =
        fault.as_mut().and_then(|fault| fault.detail.as_mut()).filter(|_| replayed.broken.is_none())
    {
        detail.sides = Some(["the recording".into(), "its replay".into()]);
        if let Some(filter) =
            suggest::filter_for(&Golden::of(recorded).text, &Golden::of(&replayed).text)
        {
            detail.remedy = Some(format!(
                "fix the program's seed or clock, or add to sessions/session.toml:\n    filters = [{filter}]"
            ));
        }
    }
    Ok(fault)
}
