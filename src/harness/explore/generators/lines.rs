//! Generates sessions of lines, from a model of the dialogues so far.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::Generator;
use crate::harness::corpus::{Root, Session};
use crate::harness::explore::generate::{Answerer, Model, Source};
use crate::harness::explore::trial::{Trial, stopping};
use crate::harness::run::Job;
use crate::harness::support::error::{Error, Result};

#[derive(Default)]
pub struct LineGenerator {
    quickest: Option<Duration>,
}

impl Generator for LineGenerator {
    fn size_of_round(&self, generated: usize) -> usize {
        (generated / 4).clamp(4, 64)
    }

    fn most_slow(&self) -> usize {
        5
    }

    fn can_build_on(&self, trial: &Trial) -> bool {
        !trial.exchanges.is_empty()
    }

    fn first_runs(&self, _: &Root, bases: &[Session]) -> Result<Vec<Job<Trial>>> {
        if bases.is_empty() {
            return Err(Error::new(
                "the program reads no input in any chosen session of lines",
                "choose .in sessions in which it does, or add --keys to generate keys",
            ));
        }
        Ok(Vec::new())
    }

    fn job(&mut self, _: usize, session: &Session, model: &Arc<Model>, rng: Rng) -> Job<Trial> {
        let answerer = Answerer::new(Arc::clone(model), rng);
        let session =
            if answerer.tries_the_end_of_input() { session.clone() } else { stopping(session) };
        Trial::job(&session, None, |_| answerer)
    }

    fn learn(&mut self, _: usize, trial: &mut Trial, model: &mut Arc<Model>) {
        trial.exchanges = Arc::make_mut(model).learn(&trial.run, Source::Generator);
        trial.warn_of_hang(&trial.run, model);
    }

    fn note_length(&mut self, took: Duration) {
        self.quickest = Some(self.quickest.map_or(took, |quickest| quickest.min(took)));
    }

    fn usual_length(&self) -> Option<Duration> {
        self.quickest
    }
}
