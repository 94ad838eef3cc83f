//! Keeps invented input confined, and tells when that is why a program does not work.

use std::collections::HashSet;

use super::trial::Trial;
use crate::harness::check::leniency::Leniency;
use crate::harness::check::{Outcome, judge};
use crate::harness::corpus::Session;
use crate::harness::render::{FreshGolden, Rendering};
use crate::harness::run::Engine;
use crate::harness::store::{self, Stored};
use crate::harness::support::error::{Error, Result};

/// Which runs of a search are confined, whatever their settings say.
#[derive(Clone, Copy, PartialEq)]
pub enum Confining {
    All,
    /// Nothing is generated, so only what is left of a written session is invented.
    Shrinking,
    Nothing,
}

/// The written sessions that a search has confined.
#[derive(Default)]
pub struct NewlyConfined(HashSet<String>);

pub fn confined(session: &Session) -> Session {
    session.with(|settings| settings.is_confined = true)
}

impl NewlyConfined {
    pub fn add(&mut self, session: &mut Session) {
        if !session.settings.is_confined {
            self.0.insert(session.name.clone());
            *session = confined(session);
        }
    }

    /// Fails if a written session was denied something, and then failed.
    pub fn check(&self, engine: &Engine, Trial { session, run, .. }: &Trial) -> Result<()> {
        match &run.denial {
            Some(denial) if self.0.contains(&session.name) && fails(engine, session, run)? => {
                Err(explained("the session fails", denial).at(&session.source()))
            }
            _ => Ok(()),
        }
    }
}

/// Fails if the other program of a comparison was denied something, and then it alone ended badly.
pub fn check_other_program(ours: &Rendering, theirs: &Rendering) -> Result<()> {
    match &theirs.denial {
        Some(denial) if ends_badly(theirs) && !ends_badly(ours) => {
            Err(explained("the other program fails", denial))
        }
        _ => Ok(()),
    }
}

pub fn explained(failure: &str, denial: &Error) -> Error {
    Error::new(
        format_args!(
            "{failure} when it is confined, as a search must be: it may not {}",
            denial.cause
        ),
        &denial.remedy,
    )
}

fn fails(engine: &Engine, session: &Session, run: &Rendering) -> Result<bool> {
    if run.failure().is_some() {
        return Ok(true);
    }
    let fresh = FreshGolden::of(run);
    let stored = store::read(engine.root(), session, fresh.text());
    // A search for keys runs a session of edition 1 in a later one.
    if let Stored::Other(stored) = &stored
        && let Some(edition) = stored.golden.edition().filter(|edition| *edition != run.edition)
    {
        let session = session.with(|settings| settings.edition = edition);
        return fails(engine, &session, &engine.play(&session, session.script(engine.root())?)?);
    }
    Ok(match judge::against_golden(run, &fresh, &stored, Leniency::default()) {
        Outcome::Passed => false,
        Outcome::Changed(_) => true,
        _ => ends_badly(run),
    })
}

fn ends_badly(run: &Rendering) -> bool {
    run.failure().is_some() || run.ending.status().is_some_and(|status| status != 0)
}
