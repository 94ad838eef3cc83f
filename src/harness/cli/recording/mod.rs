//! A finished recording: it is replayed, and tidied and saved if the replay matches.

mod joining;
mod tidying;

use super::app::Exit;
use super::suggest;
use crate::harness::check::{Breakdown, Disagreement, Verdict, judge};
use crate::harness::corpus::{GoldenKind, Root, Script, Session, script};
use crate::harness::diff::Extent;
use crate::harness::render::{FreshGolden, Rendering};
use crate::harness::report::{Console, Evidence, Explanation, Sides, failure};
use crate::harness::run::Engine;
use crate::harness::store;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::{interrupt, text_file};
use crate::harness::transcript::Form;
use tidying::Tidier;

const REMEDY_FOR_KEYS: &str = "if the program showed something by itself while you paused, set \
    `clock = true` in session.toml and record again, or add <wait \"text\"> for it to the keys; \
    hide what varies with `filters`";

pub struct Recording<'a> {
    pub console: &'a Console,
    pub engine: Engine,
    pub session: Session,
    /// Whether a session or golden of this name was there before.
    pub replaces: bool,
    /// The session's earlier file, if that is of the other kind.
    pub outdated_file: Option<String>,
    pub run: Rendering,
}

/// Why a recording cannot become a golden.
enum Fault {
    Broken(Breakdown),
    ReplayDisagrees { how: Box<Disagreement>, suggested_filters: Option<String> },
}

impl Recording<'_> {
    /// Saves the session and its golden. If that cannot be, the typed lines are kept.
    pub fn conclude(&self) -> Result<Exit> {
        let fault = match self.save_if_sound() {
            Ok(None) => return Ok(Exit::Success),
            Ok(Some(fault)) => Ok(fault),
            Err(error) => Err(error),
        };
        self.warn_of_secrets(|index| index + 1);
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
        let lines = text_file::text_of(
            run.actions.input().as_bytes(),
            &session.source(),
            Script::MAX_SIZE,
        )?;
        let script = session.script_of(self.engine.root(), &lines)?;
        let replay = self.engine.play(session, script.clone())?;
        if let Some(how) = disagreement(run, &replay) {
            // The person saw colours, and lines are replayed with NO_COLOR. That may be all.
            let lacks_colour = run.form == Form::Scrollback
                && session.settings.is_executable()
                && session.settings.styles.is_none();
            let agrees = |one: &Rendering, session: &Session| -> Result<bool> {
                let again = self.engine.play(session, script.clone())?;
                Ok(one.failure().is_none() && disagreement(one, &again).is_none())
            };
            if !(lacks_colour
                && agrees(run, &session.for_recording())?
                && agrees(&replay, session)?)
            {
                let suggested_filters = suggest::filters_for(run, &replay);
                return Ok(Some(Fault::ReplayDisagrees { how: Box::new(how), suggested_filters }));
            }
        }
        if run.form != Form::Frames {
            self.warn_of_secrets(|index| index + 1);
            return self.save(run.actions.input(), &replay).map(|()| None);
        }
        let lines = script::lines_of(run.actions.input());
        let mut tidier = Tidier::new(&self.engine, session, &lines, replay)?;
        tidier.write_clicks_by_text(&run.actions.clicks_by_text)?;
        if session.settings.clock.is_some() && !tidier.drop_waits()? {
            interrupt::take_as_heeded();
            self.console
                .tell("Not every wait has been tried, so some that are left may be needless.");
        }
        self.warn_of_secrets(|index| tidier.line_of(index));
        self.save(&script::text_of(&tidier.lines()), &tidier.replay).map(|()| None)
    }

    /// `line_of` tells in which line of the file the action with an index comes to stand.
    fn warn_of_secrets(&self, line_of: impl Fn(usize) -> usize) {
        let Self { console, session, run, .. } = self;
        let remedy = if session.is_keys() { ", but write <env NAME> in its place" } else { "" };
        for index in (0..run.actions.typed().len()).filter(|&index| run.is_secret(index)) {
            console.warn(&format!(
                "{}:{} was typed with echo off, and will be stored as plain text; never commit a real secret{remedy}",
                session.source(),
                line_of(index)
            ));
        }
    }

    fn save(&self, input: &str, replay: &Rendering) -> Result<()> {
        let Self { console, session, .. } = self;
        let root = self.engine.root();
        // Both are written before either takes its place.
        let lines = root.draft(&session.source(), &[input])?;
        let golden = store::draft(root, session, GoldenKind::Accepted, &replay.golden_text())?;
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
        console.tell(&format!(
            "The replay matches. Saved {} and {}.",
            session.source(),
            session.golden_file()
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
                    } else if self.session.is_keys() && self.session.settings.clock.is_none() {
                        explanation.remedy = Some(REMEDY_FOR_KEYS.into());
                    }
                }
                (Verdict::Flaky, explanation)
            }
        };
        let presentation = self.console.presentation();
        let heading = failure::heading(verdict, &self.session.name, presentation.paint);
        format!("{heading}{}\n", failure::body(&explanation, &presentation, Extent::Short))
    }

    fn remedy_with(&self, filters: &str) -> String {
        let how = match self.session.settings.place_of("filters") {
            Some(place) => format!("add to the `filters` of {place}:\n    {filters}"),
            None => {
                format!("add at the top of {}:\n    filters = [{filters}]", Root::config_file(""))
            }
        };
        let settings = &self.session.settings;
        match (settings.is_executable(), settings.clock) {
            (true, Some(_)) => how,
            (true, None) => {
                format!("fix its time and random numbers with `clock = true`, or {how}")
            }
            (false, _) => format!("fix the program's seed or clock, or {how}"),
        }
    }

    /// Writes the typed lines, if there are any, to a file that is not there yet.
    fn keep_lines(&self) -> Result<Option<String>> {
        let lines = self.run.actions.input();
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
                console.tell(&format!("Kept the typed lines in {file}, but saved no golden."));
                let command = console.command(&[&console.path(&source)]);
                console.suggest("make the golden once that is mended", &command);
            }
            Some(file) => console.tell(&format!(
                "Kept the typed lines in {file}, and replaced nothing. To use them, rename it to {source}."
            )),
        }
    }
}

/// A person's pace may tell a secret that a replay does not, so headings have no say.
fn disagreement(run: &Rendering, replay: &Rendering) -> Option<Disagreement> {
    judge::disagreement(run, replay, 2).filter(|_| !shows_the_same(run, replay))
}

/// Whether `other` has not failed, and differs from `run` in its headings at most.
fn shows_the_same(run: &Rendering, other: &Rendering) -> bool {
    let without_headings = |run: &Rendering| -> Vec<String> {
        let golden = FreshGolden::of(run).golden;
        golden
            .lines()
            .map(|line| if line.keys().is_some() { "" } else { line.text }.into())
            .collect()
    };
    run.form == Form::Frames
        && other.failure().is_none()
        && without_headings(run) == without_headings(other)
}
