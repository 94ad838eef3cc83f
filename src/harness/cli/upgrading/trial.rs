//! Runs sessions as they are and in the latest edition, and writes nothing.

use super::news;
use crate::harness::check::leniency::Leniency;
use crate::harness::check::{Checked, Oddity, Outcome, judge};
use crate::harness::corpus::{GoldenKind, Root, Script, Session};
use crate::harness::render::{FreshGolden, Rendering};
use crate::harness::run::{Engine, Job, Stage};
use crate::harness::store::ownership::claim_golden;
use crate::harness::store::{self, Stored};
use crate::harness::support::edition::Edition;
use crate::harness::support::error::Result;

pub struct Tried {
    pub session: Session,
    /// Against the golden that it has.
    pub checked: Checked,
    /// This is `None` if the session has no need to move, or fails.
    pub prospect: Option<Prospect>,
}

pub enum Prospect {
    Moves(GoldenMove),
    /// The text is the reason, which follows the session's name.
    Stays(String),
}

pub struct GoldenMove {
    /// This is `None` if the golden has that text already.
    pub text: Option<String>,
    pub needs_expect_crash: bool,
    /// What its new golden shows that the old one could not.
    pub news: Vec<String>,
}

pub fn try_all(engine: &Engine, sessions: Vec<Session>) -> Result<Vec<Tried>> {
    let root = engine.root();
    let all_checked =
        engine.run_all(sessions.iter().map(|session| check(root, session.clone())))?;
    let pairs = sessions.into_iter().zip(all_checked);
    let mut all: Vec<Tried> =
        pairs.map(|(session, checked)| Tried { session, checked, prospect: None }).collect();

    // Its key is ahead of its golden, as when a person has set it.
    let mut early: Vec<&mut Tried> = Vec::new();
    for tried in &mut all {
        if let Some(edition) = tried.earlier_edition_of_golden() {
            tried.session = in_edition(&tried.session, edition);
            early.push(tried);
        }
    }
    let jobs = early.iter().map(|it| check(root, it.session.clone()));
    for (checked, tried) in engine.run_all(jobs)?.into_iter().zip(&mut early) {
        tried.checked = checked;
    }

    let mut old: Vec<&mut Tried> =
        all.iter_mut().filter(|it| it.session.settings.edition < Edition::LATEST).collect();
    let jobs = old.iter().map(|it| prospect(root, &it.session, &it.checked.outcome));
    for (prospect, tried) in engine.run_all(jobs)?.into_iter().zip(&mut old) {
        tried.prospect = prospect;
    }
    Ok(all)
}

impl Tried {
    fn earlier_edition_of_golden(&self) -> Option<Edition> {
        let Outcome::Changed(mismatch) = &self.checked.outcome else { return None };
        match mismatch.oddity {
            Some(Oddity::OtherEdition { of_golden, of_session }) if of_golden < of_session => {
                Some(of_golden)
            }
            _ => None,
        }
    }
}

/// Gives the session the edition, as if a key had set it.
pub fn in_edition(session: &Session, edition: Edition) -> Session {
    session.with(|settings| (settings.edition, settings.records_edition) = (edition, false))
}

fn check(root: &Root, session: Session) -> Job<Checked> {
    let root = root.clone();
    Job::new(session, |session| match (&session.settings.skip, session.script(&root)) {
        (Some(reason), _) => {
            Stage::Done(Checked::new(session, Outcome::Skipped { reason: reason.to_string() }))
        }
        (None, Err(error)) => Stage::Done(Checked::new(session, Outcome::UnusableSession(error))),
        (None, Ok(script)) => Stage::run(script, move |session, run| {
            let outcome = match judge::breakdown(&run) {
                Some(breakdown) => Outcome::Broken(Box::new(breakdown)),
                None => outcome_of(&root, session, &run, &FreshGolden::of(&run)),
            };
            Stage::Done(Checked::new(session, outcome))
        }),
    })
}

fn outcome_of(root: &Root, session: &Session, run: &Rendering, fresh: &FreshGolden) -> Outcome {
    judge::against_golden(
        run,
        fresh,
        &store::read(root, session, fresh.text()),
        Leniency::default(),
    )
}

/// `outcome` is that of its present edition. A golden that fails there may be one that an interrupted
/// upgrade has written.
fn prospect(root: &Root, session: &Session, outcome: &Outcome) -> Job<Option<Prospect>> {
    let root = root.clone();
    let has_passed = matches!(outcome, Outcome::Passed);
    let is_worth_a_run = has_passed || matches!(outcome, Outcome::Changed(_));
    let present = session.settings.edition;
    Job::new(in_edition(session, Edition::LATEST), move |session| match session.script(&root) {
        _ if session.is_skipped() => stays("is skipped here".into()),
        Ok(script) if is_worth_a_run => Stage::run(script.clone(), move |session, run| {
            after_first_run(&root, session, script, run, present, has_passed)
        }),
        _ => Stage::Done(None),
    })
}

fn after_first_run(
    root: &Root,
    session: &Session,
    script: Script,
    run: Rendering,
    present: Edition,
    has_passed: bool,
) -> Stage<Option<Prospect>> {
    let fresh = FreshGolden::of(&run);
    let is_stored = run.broken().is_none()
        && matches!(outcome_of(root, session, &run, &fresh), Outcome::Passed);
    if !has_passed && !is_stored {
        return Stage::Done(None);
    }
    if let Some(broken) = run.broken() {
        return stays(format!("breaks in {}: {}", run.edition, broken.explain().cause));
    }
    if !present.rules().spares_notes
        && let Some(filter) = news::filter_on_notes(&session.settings, &fresh.golden)
    {
        return stays(format!(
            "has a filter on notes, at {}, and {} filters only text",
            filter.place, run.edition
        ));
    }
    let mut news = news::of(&run, &fresh, present.rules());
    if session.settings.clock.is_some()
        && let Stored::Other(old) = store::read(root, session, fresh.text())
    {
        news.extend(news::of_other_times(&old.golden, &fresh.golden, present.rules()));
    }
    let found = GoldenMove {
        text: (!is_stored).then(|| fresh.text().to_owned()),
        needs_expect_crash: run.unexpected_trace().is_some(),
        news,
    };
    if is_stored {
        return Stage::Done(Some(Prospect::Moves(found)));
    }
    if let Err(refusal) = claim_golden(root, &session.name, GoldenKind::Accepted) {
        return stays(format!("cannot get a new golden: {}", refusal.cause));
    }
    // No golden vouches for what only the new edition sees, such as a title with the time in it.
    Stage::run(script, move |_, again| {
        if again.broken().is_some() || again.golden_text() != fresh.text() {
            return stays(format!(
                "differs from run to run in what {} sees; a filter can hide that",
                again.edition
            ));
        }
        Stage::Done(Some(Prospect::Moves(found)))
    })
}

fn stays(reason: String) -> Stage<Option<Prospect>> {
    Stage::Done(Some(Prospect::Stays(reason)))
}
