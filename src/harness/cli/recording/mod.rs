//! A finished recording: it is replayed, and tidied and saved if the replay matches.

mod fault;
mod joining;
mod tidying;

use super::app::Exit;
use super::save::SessionDraft;
use crate::harness::corpus::{Script, Session, script};
use crate::harness::render::Rendering;
use crate::harness::report::Console;
use crate::harness::run::Engine;
use crate::harness::support::error::Result;
use crate::harness::support::{interrupt, text_file};
use crate::harness::transcript::Form;
pub use fault::Fault;
use tidying::Tidier;

pub struct Recording<'a> {
    pub console: &'a Console,
    pub engine: Engine,
    pub session: Session,
    /// Whether a session or golden of this name was there before.
    pub replaces: bool,
    pub run: Rendering,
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
            self.console.say(&fault.report(&self.session, file, &self.console.presentation()));
        }
        self.say_what_was_kept(kept_in);
        fault.and(Ok(Exit::Failure))
    }

    fn save_if_sound(&self) -> Result<Option<Fault>> {
        let Self { session, run, .. } = self;
        if let Some(fault) = Fault::of_run(run) {
            return Ok(Some(fault));
        }
        // The replay types what `check` will read from the file.
        let lines = text_file::text_of(
            run.actions.input().as_bytes(),
            &session.source(),
            Script::MAX_SIZE,
        )?;
        let script = session.script_of(self.engine.root(), &lines)?;
        let replay = self.engine.play(session, script.clone())?;
        if let Some(fault) = Fault::of_replay(run, &replay) {
            // The person saw colours, and lines are replayed with NO_COLOR. That may be all.
            let lacks_colour = run.form == Form::Scrollback
                && session.settings.is_executable()
                && session.settings.styles.is_none();
            let agrees = |one: &Rendering, session: &Session| -> Result<bool> {
                let again = self.engine.play(session, script.clone())?;
                Ok(one.failure().is_none() && Fault::of_replay(one, &again).is_none())
            };
            if !(lacks_colour
                && agrees(run, &session.for_recording())?
                && agrees(&replay, session)?)
            {
                return Ok(Some(fault));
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
        SessionDraft::new(root, session, input, Some(&replay.golden_text()))?
            .put_in_place(self.replaces)?;
        console.tell(&format!(
            "The replay matches. Saved {} and {}.",
            session.source(),
            session.golden_file()
        ));
        console.suggest("check all sessions", &console.command(&[]));
        Ok(())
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
