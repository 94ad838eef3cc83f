//! `record`: a person uses the program, and that becomes a session and its golden.

use super::app::App;
use super::recorder::Recorder;
use super::{save, suggest};
use crate::harness::engine::Engine;
use crate::harness::error::{Error, Result};
use crate::harness::job::{Job, Step};
use crate::harness::outcome::Outcome;
use crate::harness::ownership::{claim_golden, claim_input};
use crate::harness::report::failure;
use crate::harness::session::{self, Script, Session};
use crate::harness::snapshot::golden::Golden;
use crate::harness::snapshot::store::{self, Kind};
use crate::harness::text_file::{self, Draft};
use crate::harness::transcript::Transcript;
use crate::harness::visible::visible;
use crate::harness::{interrupt, suite};

#[derive(clap::Args)]
pub struct Args {
    /// The new session's name, such as `first-game` or `errors/bad-size`
    name: String,
    /// Replace a session or golden of that name, once the new recording has succeeded
    #[arg(long)]
    force: bool,
    /// Save even a run that ends with an error before it has read a line
    #[arg(long)]
    allow_failure: bool,
}

struct Recording<'a> {
    app: &'a App<'a>,
    engine: Engine,
    session: Session,
    /// Whether a session or golden of this name was there before.
    replaces: bool,
    run: Transcript,
}

pub fn run(mut app: App, args: Args) -> Result<bool> {
    let name = save::session_name(&args.name)?;
    let taken_by = save::taken_by(&app.root, name);
    if let Some(file) = &taken_by
        && !args.force
    {
        return Err(Error::new(
            format_args!("{file} exists already"),
            "choose another name, or add --force to replace it",
        ));
    }
    app.config.plan(name);
    let session = Session {
        name: name.to_owned(),
        extension: session::find_extension(&app.root.join("sessions"), name).unwrap_or("in"),
        settings: app.config.settings_of(name)?,
        may_have_pending: true,
    };
    // Refused now, before anything is typed in vain.
    claim_input(&app.root, &session.source())?;
    claim_golden(&app.root, name, Kind::Golden)?;

    let engine = app.engine([&session]);
    let run = let_the_person_type(&app, &engine, &session)?;
    if run.failed_unread().is_some() && !args.allow_failure {
        app.console.complain(&Error::new(
            format_args!(
                "the program ended with status {} without reading a line, so nothing was saved",
                run.status
            ),
            "mend the program or its `command`; to test this very failure, add --allow-failure",
        ));
        return Ok(false);
    }
    Recording { app: &app, engine, session, replaces: taken_by.is_some(), run }.conclude()
}

fn let_the_person_type(app: &App, engine: &Engine, session: &Session) -> Result<Transcript> {
    let console = app.console;
    // A job that runs nothing, so that the build is over before the person is asked to type.
    engine.run_one(Job::new(session.clone(), |_| Step::Done(())))?;
    let program = visible(&session.settings.describe_target());
    console.say(&format!("Recording {program}. Ctrl-D ends the input; Ctrl-C saves nothing.\n\n"));
    let run = engine.play(session, Recorder::new());
    interrupt::check().map_err(|error| Error::new(error.cause, "nothing was saved"))?;
    let run = run?;
    console.say("\n");
    for index in (0..run.typed.len()).filter(|&index| run.is_secret(index)) {
        console.warn(&format!(
            "{}:{} was typed with echo off, and will be stored as plain text; never commit a real secret",
            session.source(),
            index + 1
        ));
    }
    console.warn_of(&run.warnings);
    Ok(run)
}

impl Recording<'_> {
    /// Saves the session and its golden. If that cannot be, the typed lines are kept.
    fn conclude(&self) -> Result<bool> {
        let fault = self.fault().and_then(|fault| match fault {
            Some(outcome) => Ok(Some(outcome)),
            None => self.save().map(|()| None),
        });
        let Some(fault) = fault.transpose() else { return Ok(true) };
        let kept = self.keep_lines();
        let console = self.app.console;
        let result = fault.map(|mut outcome| {
            if let (Some(detail), Ok(Some(file))) = (&mut outcome.detail, &kept) {
                detail.file.clone_from(file);
            }
            console.say(&(failure::report(&outcome, console.paint) + "\n"));
            false
        });
        let source = self.session.source();
        match kept? {
            None => console.say("Nothing was saved.\n"),
            Some(file) if file == source => {
                let file = visible(&file);
                console.say(&format!("Kept the typed lines in {file}, but saved no golden.\n"));
                console
                    .suggest("make the golden once that is mended", &console.command(&[&source]));
            }
            Some(file) => console.say(&format!(
                "Kept the typed lines in {}, and replaced nothing. To use them, rename it to {}.\n",
                visible(&file),
                visible(&source)
            )),
        }
        result
    }

    /// Why the recording cannot be a golden: it is broken, or a replay differs.
    fn fault(&self) -> Result<Option<Outcome>> {
        let Self { session, run, .. } = self;
        if let Some(broken) = &run.broken {
            return Ok(Some(Outcome::broken(session, run, broken)));
        }
        // The replay types what `check` will read from the file.
        let lines =
            text_file::text_of(run.input.clone().into(), &session.source(), session::MAX_SIZE)?;
        let replay = self.engine.play(session, Script::new(lines))?;
        let Some(mut outcome) = suite::disagreement(session, run, &replay, 2) else {
            return Ok(None);
        };
        if let Some(detail) = &mut outcome.detail
            && replay.broken.is_none()
        {
            detail.sides = Some(["the recording".into(), "its replay".into()]);
            if let Some(filters) = suggest::filters_for(run, &replay) {
                let how = match session.settings.origin("filters").as_str() {
                    "" => format!(
                        "add at the top of sessions/session.toml:\n    filters = [{filters}]"
                    ),
                    place => format!("add to the `filters` of {}\n    {filters}", place.trim_end()),
                };
                detail.remedy = Some(format!("fix the program's seed or clock, or {how}"));
            }
        }
        Ok(Some(outcome))
    }

    fn save(&self) -> Result<()> {
        let Self { app, session, run, .. } = self;
        let source = session.source();
        // Both are written before either takes its place.
        let lines = Draft::new(&app.root, &source, &[&run.input])?;
        let golden = store::draft(&app.root, session, Kind::Golden, &Golden::of(run).text)?;
        if self.replaces {
            lines.replace()?;
        } else {
            lines.create()?;
        }
        golden.replace()?;
        store::remove_pending(&app.root, &session.name)?;
        app.console.say(&format!(
            "The replay matches. Saved {} and {}.\n",
            visible(&source),
            visible(&Kind::Golden.path(&session.name))
        ));
        app.console.suggest("check all sessions", &app.console.command(&[]));
        Ok(())
    }

    /// Writes the typed lines, if there are any, to a file that is not there yet.
    fn keep_lines(&self) -> Result<Option<String>> {
        if self.run.input.is_empty() {
            return Ok(None);
        }
        let source = self.session.source();
        let mut file = source.clone();
        let mut number = 0;
        while (number == 0 && self.replaces) || self.app.root.join(&file).symlink_metadata().is_ok()
        {
            number += 1;
            file =
                if number == 1 { format!("{source}.new") } else { format!("{source}.new{number}") };
        }
        Draft::new(&self.app.root, &file, &[&self.run.input])?.create()?;
        Ok(Some(file))
    }
}
