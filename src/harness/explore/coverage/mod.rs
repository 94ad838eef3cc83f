//! Looks for what a corpus never shows, and boils that down to a few short sessions.

mod key_fault;
mod messages;
pub mod proposal;
mod reach;
mod screens;

pub use messages::MessageCoverage;
pub use reach::Reach;
pub use screens::ScreenCoverage;

use super::trial::{Trial, is_slow};
use super::trials::TrialRunner;
use crate::harness::support::error::Result;
use proposal::Proposals;

/// What a search has found: of lines, or of keys.
pub trait Coverage {
    fn note_corpus(&mut self, trial: &Trial);

    fn note_generated(&mut self, trial: Trial);

    /// How many things it has found that the corpus lacks.
    fn found(&self) -> usize;

    /// Whether what it has found is worth ending the search early, to have time for shrinking.
    fn has_much_to_shrink(&self) -> bool {
        self.found() > 0
    }

    /// Only a search of keys tells how far it has got.
    fn reach(&self) -> Option<&Reach> {
        None
    }

    /// Shrinks a session for each that no earlier proposal shows.
    fn propose(&mut self, runner: &mut TrialRunner) -> Proposals;
}

/// Tells whether it gave up, because too many sessions ran into a limit.
pub fn search(coverage: &mut dyn Coverage, runner: &mut TrialRunner, runs: usize) -> Result<bool> {
    let mut slow_runs = 0;
    while let Some(trials) = runner.corpus_round()? {
        runner.progress.inc(trials.len() as u64);
        slow_runs += trials.iter().filter(|trial| is_slow(&trial.run)).count();
        trials.iter().for_each(|trial| coverage.note_corpus(trial));
    }
    while slow_runs < runner.generator.most_slow()
        && let Some(trials) = runner.generated_round(runs, coverage.has_much_to_shrink())?
    {
        runner.progress.inc(trials.len() as u64);
        slow_runs += trials.iter().filter(|trial| is_slow(&trial.run)).count();
        trials.into_iter().for_each(|trial| coverage.note_generated(trial));
        runner.progress.set_message(format!("{} found", coverage.found()));
    }
    Ok(slow_runs >= runner.generator.most_slow())
}
