//! What a search asks of whatever invents its input, be that lines or steps of keys.

mod keys;
mod lines;

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::generate::Model;
use super::keys::Walk;
use super::trial::Trial;
use crate::harness::corpus::{Root, Session};
use crate::harness::run::Job;
use crate::harness::support::error::Result;
pub use keys::KeyGenerator;
pub use lines::LineGenerator;

/// A run that is likely to hang gets this timeout, or so many times the program's usual run.
const HURRIED: Duration = Duration::from_secs(2);
const HURRIED_TO_USUAL: u32 = 5;

/// A *base* is a session that generated ones run like. Each is known by its number in the search.
pub trait Generator {
    /// The sessions of a round all see the model as it was before the round, so that the seed alone
    /// fixes the result. Rounds begin small, while there is most to learn.
    fn size_of_round(&self, generated: usize) -> usize;

    /// Each session that runs into a limit takes seconds, so a search ends after so many.
    fn most_slow(&self) -> usize;

    /// These are the bases if the corpus has none.
    fn stand_ins(&mut self) -> &mut [Session] {
        &mut []
    }

    /// Whether a run of the corpus shows that its session can be a base.
    fn can_build_on(&self, trial: &Trial) -> bool;

    /// Whether a search may run variants of this walk of the corpus.
    fn may_vary(&self, _walk: &Walk) -> bool {
        true
    }

    /// Takes in a run of the corpus that belongs to a base.
    fn learn_written(&mut self, _base: usize, _trial: &Trial) {}

    /// Gives the runs that must come before the first generated one.
    fn first_runs(&self, root: &Root, bases: &[Session]) -> Result<Vec<Job<Trial>>>;

    /// Fails if those runs show that there is nothing to generate for.
    fn check_first_runs(&mut self, _runs: &[Trial]) -> Result<()> {
        Ok(())
    }

    fn job(&mut self, base: usize, session: &Session, model: &Arc<Model>, rng: Rng) -> Job<Trial>;

    /// Takes in a run that it has generated.
    fn learn(&mut self, base: usize, trial: &mut Trial, model: &mut Arc<Model>);

    /// Notes how long any run of the search has taken.
    fn note_length(&mut self, _took: Duration) {}

    /// Tells how long a short run of the program takes, once that is known.
    fn usual_length(&self) -> Option<Duration>;

    /// Gives `session` a short timeout, for a run that may well hang.
    fn hurried(&self, session: &Session) -> Session {
        let usual = self.usual_length().unwrap_or(Duration::MAX);
        let enough = HURRIED.max(usual.saturating_mul(HURRIED_TO_USUAL));
        session.with(|settings| settings.timeout = settings.timeout.min(enough))
    }
}
