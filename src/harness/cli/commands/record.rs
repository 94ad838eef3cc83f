//! `record`: a person uses the program, and that becomes a session and its golden.

use std::io::{self, IsTerminal};

use crate::harness::check::{Breakdown, Disagreement, Verdict, judge};
use crate::harness::cli::app::{App, Exit};
use crate::harness::cli::person::{self, LineRecorder};
use crate::harness::cli::{save, suggest};
use crate::harness::corpus::{GoldenKind, Root, Script, Session, names};
use crate::harness::diff::Extent;
use crate::harness::golden::ownership::{claim_golden, claim_input};
use crate::harness::golden::{GoldenText, store};
use crate::harness::render::{Form, Rendering};
use crate::harness::report::{Console, Evidence, Explanation, Sides, failure};
use crate::harness::run::Engine;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::visible;
use crate::harness::support::{interrupt, text_file};
use crate::harness::transcript::Size;

const REMEDY_FOR_KEYS: &str = "if the program showed something by itself while you paused, add \
    <wait \"text\"> for it to the keys; hide what varies with `filters` in session.toml";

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

struct Recording<'a> {
    console: &'a Console,
    engine: Engine,
    session: Session,
    /// Whether a session or golden of this name was there before.
    replaces: bool,
    /// The session's earlier file, if that is of the other kind.
    outdated_file: Option<String>,
    run: Rendering,
}

/// Why a recording cannot become a golden.
enum Fault {
    Broken(Breakdown),
    ReplayDisagrees { how: Disagreement, suggested_filters: Option<String> },
}

pub fn run(app: &App, args: Args) -> Result<Exit> {
    let root = app.root()?;
    let name = save::session_name(&args.name)?;
    let taken_by = save::taken_by(&root, name);
    if let Some(file) = &taken_by
        && !args.force
    {
        return Err(Error::new(
            format_args!("{file} exists already"),
            "choose another name, or add --force to replace it",
        ));
    }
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
    let engine = app.engine(&root, [named]);
    let run = let_the_person_type(app.console, &engine, named)?;
    let session = if run.form == Form::Frames { as_keys } else { as_lines };
    warn_of(app.console, &session, &run);
    if let Some(status) = run.status_if_failed_unread()
        && !args.allow_failure
    {
        app.console.complain(&Error::new(
            format_args!(
                "the program ended with status {status} without reading a line, so nothing was saved"
            ),
            "mend the program or its `command`; to test this very failure, add --allow-failure",
        ));
        return Ok(Exit::Failure);
    }
    let outdated = old_extension.filter(|old| *old != session.extension);
    let outdated_file = outdated.map(|extension| Root::session_file(name, extension));
    let replaces = taken_by.is_some();
    Recording { console: app.console, engine, session, replaces, outdated_file, run }.conclude()
}

fn let_the_person_type(console: &Console, engine: &Engine, session: &Session) -> Result<Rendering> {
    let is_at_terminal = person::has_capable_terminal() && io::stdout().is_terminal();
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
        pass_keys_through(console, engine, session, size)
    } else {
        let keys = "Ctrl-D ends the input; Ctrl-C saves nothing.";
        console.say(&format!("Recording {program}. {keys}\n\n"));
        engine.play(session, LineRecorder::new())
    };
    interrupt::check().map_err(|error| Error::new(error.cause, "nothing was saved"))?;
    let run = run?;
    console.say("\n");
    Ok(run)
}

#[cfg(unix)]
fn pass_keys_through(
    console: &Console,
    engine: &Engine,
    session: &Session,
    size: Size,
) -> Result<Rendering> {
    use crate::harness::transcript::Driver;
    use person::KeyRecorder;

    if let Some(own) = KeyRecorder::size_if_under(size) {
        console.warn(&format!(
            "this terminal is {own} and the session's screen is {size}, so you will not see all of it"
        ));
    }
    let person = KeyRecorder::new(session, size)?;
    engine.play(&in_colour(session), Driver::Person(Box::new(person)))
}

/// The engine says that no executable runs here.
#[cfg(not(unix))]
fn pass_keys_through(
    _: &Console,
    engine: &Engine,
    session: &Session,
    _: Size,
) -> Result<Rendering> {
    engine.play(session, LineRecorder::new())
}

/// The session as a person gets it. What is typed may turn out to be keys, which have styles.
fn in_colour(session: &Session) -> Session {
    Session { extension: names::KEYS_EXTENSION, ..session.clone() }
}

fn warn_of(console: &Console, session: &Session, run: &Rendering) {
    for index in (0..run.actions.lines.len()).filter(|&index| run.is_secret(index)) {
        console.warn(&format!(
            "{}:{} was typed with echo off, and will be stored as plain text; never commit a real secret",
            session.source(),
            index + 1
        ));
    }
    console.warn_of(&run.warnings);
}

impl Recording<'_> {
    /// Saves the session and its golden. If that cannot be, the typed lines are kept.
    fn conclude(&self) -> Result<Exit> {
        let fault = match self.save_if_sound() {
            Ok(None) => return Ok(Exit::Success),
            Ok(Some(fault)) => Ok(fault),
            Err(error) => Err(error),
        };
        let kept_in = self.keep_lines()?;
        if let Ok(fault) = &fault {
            let file = kept_in.clone().unwrap_or_else(|| self.session.source());
            self.console.say(&self.describe(fault, file));
        }
        self.say_what_was_kept(kept_in);
        fault.and(Ok(Exit::Failure))
    }

    fn save_if_sound(&self) -> Result<Option<Fault>> {
        let Self { session, run, .. } = self;
        if let Some(breakdown) = judge::breakdown(run) {
            return Ok(Some(Fault::Broken(breakdown)));
        }
        // The replay types what `check` will read from the file.
        let lines =
            text_file::text_of(run.actions.input.as_bytes(), &session.source(), Script::MAX_SIZE)?;
        let typing = session.typing_of(&lines)?;
        let replay = self.engine.play(session, typing.clone())?;
        if let Some(how) = judge::disagreement(run, &replay, 2) {
            // The person saw colours, and lines are replayed with NO_COLOR. That may be all.
            let lacks_colour = run.form == Form::Scrollback
                && session.settings.is_executable()
                && session.settings.styles.is_none();
            let agrees = |one: &Rendering, session: &Session| -> Result<bool> {
                let again = self.engine.play(session, typing.clone())?;
                Ok(one.broken().is_none() && judge::disagreement(one, &again, 2).is_none())
            };
            if !(lacks_colour && agrees(run, &in_colour(session))? && agrees(&replay, session)?) {
                let suggested_filters = suggest::filters_for(run, &replay);
                return Ok(Some(Fault::ReplayDisagrees { how, suggested_filters }));
            }
        }
        self.save(&replay)?;
        Ok(None)
    }

    fn save(&self, replay: &Rendering) -> Result<()> {
        let Self { console, session, run, .. } = self;
        let root = self.engine.root();
        // Both are written before either takes its place.
        let lines = root.draft(&session.source(), &[&run.actions.input])?;
        let golden =
            store::draft(root, session, GoldenKind::Accepted, &GoldenText::of(replay).text)?;
        if self.replaces {
            lines.replace()?;
        } else {
            lines.create()?;
        }
        golden.replace()?;
        if let Some(file) = &self.outdated_file {
            std::fs::remove_file(root.join(file))
                .map_err(|error| Error::io("remove", file, &error))?;
        }
        store::remove_pending(root, &session.name)?;
        console.say(&format!(
            "The replay matches. Saved {} and {}.\n",
            visible(&session.source()),
            visible(&session.golden_file())
        ));
        console.suggest("check all sessions", &console.command(&[]));
        Ok(())
    }

    fn describe(&self, fault: &Fault, file: String) -> String {
        let (verdict, explanation) = match fault {
            Fault::Broken(breakdown) => {
                (Verdict::Broken, Explanation::of_breakdown(file, breakdown))
            }
            Fault::ReplayDisagrees { how, suggested_filters } => {
                let mut explanation = Explanation::of_disagreement(file, how);
                if let Evidence::Diff(sides, _) = &mut explanation.evidence {
                    *sides = Sides { old: "the recording".into(), new: "its replay".into() };
                    if let Some(filters) = suggested_filters {
                        explanation.remedy = Some(self.remedy_with(filters));
                    } else if self.session.is_keys() {
                        explanation.remedy = Some(REMEDY_FOR_KEYS.into());
                    }
                }
                (Verdict::Flaky, explanation)
            }
        };
        let paint = self.console.paint;
        let heading = failure::heading(verdict, &self.session.name, paint);
        format!("{heading}{}\n", failure::body(&explanation, paint, Extent::Short))
    }

    fn remedy_with(&self, filters: &str) -> String {
        let how = match self.session.settings.place_of("filters") {
            Some(place) => format!("add to the `filters` of {place}:\n    {filters}"),
            None => {
                format!("add at the top of {}:\n    filters = [{filters}]", Root::config_file(""))
            }
        };
        format!("fix the program's seed or clock, or {how}")
    }

    /// Writes the typed lines, if there are any, to a file that is not there yet.
    fn keep_lines(&self) -> Result<Option<String>> {
        let lines = &self.run.actions.input;
        if lines.is_empty() {
            return Ok(None);
        }
        let root = self.engine.root();
        let source = self.session.source();
        let mut file = source.clone();
        if self.replaces || root.has(&file) {
            file = format!("{source}.new");
        }
        let mut number = 1;
        while root.has(&file) {
            number += 1;
            file = format!("{source}.new{number}");
        }
        root.draft(&file, &[lines])?.create()?;
        Ok(Some(file))
    }

    fn say_what_was_kept(&self, kept_in: Option<String>) {
        let console = self.console;
        let source = self.session.source();
        match kept_in {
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
    }
}
