//! Lists and checks the sessions of a root one by one, for a test framework of another language.

use std::sync::Arc;

use serde_json::json;

use super::answer::Answer;
use crate::harness::check::{Checked, Checker, Options, Written};
use crate::harness::cli::app::App;
use crate::harness::corpus::{Root, Session, discover};
use crate::harness::diff::Extent;
use crate::harness::live::{Failure, FailureKind};
use crate::harness::report::NextStep;
use crate::harness::report::failure::{self, Presentation};
use crate::harness::report::paint::Paint;
use crate::harness::run::Engine;
use crate::harness::store::inventory::Inventory;
use crate::harness::support::error::{Error, OrBug, Result};

pub struct Corpus {
    root: Root,
    /// They are in the order of their names.
    sessions: Vec<Session>,
    orphans: Vec<Checked>,
    checker: Arc<Checker>,
    /// It is made for the first check, and then runs each build only once.
    engine: Option<Engine>,
}

impl Corpus {
    /// A folder without sessions may be another tool's, so its settings are not read.
    pub fn read(app: &App) -> Result<Self> {
        let root = app.root()?;
        let (sessions, inventory) = if discover::has_sessions(&root)? {
            let (listing, inventory) = Inventory::with_listing(&root)?;
            (listing.into_sessions(&mut app.config(&root))?, inventory)
        } else {
            (Vec::new(), Inventory::not_taken())
        };
        let orphans = inventory.orphaned_goldens().map(|it| Checked::orphan(&it.name)).collect();
        let checker = Checker::new(&root, Options::default(), inventory)?;
        Ok(Self { root, sessions, orphans, checker, engine: None })
    }

    pub fn list(&self) -> Answer {
        let entry_of = |session: &Session| {
            let skip = session.settings.skip.as_deref();
            json!({ "name": session.name, "file": session.source(), "skip": skip })
        };
        Answer::of(Ok(())).with(Root::SESSIONS, Vec::from_iter(self.sessions.iter().map(entry_of)))
    }

    /// Without a name, it checks what only a run of all sessions would.
    pub fn check(
        &mut self,
        app: &App,
        name: Option<&str>,
        run: Option<String>,
    ) -> Result<Answer, Failure> {
        let refused = |error: Error| FailureKind::Refused.with(error);
        let Some(name) = name else {
            Session::check_not_all_skipped(&self.sessions, "every session").map_err(refused)?;
            return Ok(answer_for(&self.orphans, app));
        };
        let index = self.sessions.binary_search_by(|session| session.name.as_str().cmp(name));
        let index = index.map_err(|_| {
            Error::new(format_args!("there is no session `{name}`"), "`list` gives their names")
        })?;
        let job = self.checker.job(self.sessions[index].clone());
        let checked = self.engine(app, run).and_then(|engine| engine.run_one(job)?.or_bug());
        let checked = checked.map_err(refused)?;
        match &checked.written {
            Written::Failed(error) => Err(refused(error.clone())),
            _ => Ok(answer_for(&[checked], app)),
        }
    }

    fn engine(&mut self, app: &App, run: Option<String>) -> Result<&Engine> {
        let has_builds = || self.sessions.iter().any(|it| !it.settings.build.is_empty());
        let engine = match self.engine.take() {
            Some(engine) => engine,
            None => {
                let to_run = self.sessions.iter().filter(|session| !session.is_skipped());
                let run = run.filter(|_| has_builds());
                app.engine(&self.root, to_run)?.sharing_builds_with(run.map(Into::into))
            }
        };
        Ok(self.engine.insert(engine))
    }
}

fn answer_for(all: &[Checked], app: &App) -> Answer {
    let presentation = Presentation { paint: Paint::Plain, ..app.console.presentation() };
    let failures = || all.iter().filter(|checked| checked.outcome.verdict().is_failure());
    let report: String =
        failures().map(|checked| failure::report(checked, &presentation, Extent::Short)).collect();
    let next_step = failures().find_map(NextStep::after).map(|step| step.in_words(app.console));
    let help = next_step.map(|(purpose, command)| format!("to {purpose}, run: {command}"));
    let error = Error::new(report.trim_end(), help.unwrap_or_default());
    let mut answer =
        Answer::of(if report.is_empty() { Ok(()) } else { Err(FailureKind::Unmet.with(error)) });
    answer.warnings.extend(all.iter().flat_map(|it| &it.warnings).map(ToString::to_string));
    answer
}
