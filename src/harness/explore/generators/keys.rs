//! Generates sessions of keys, from an atlas of the windows that each base has shown.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::Generator;
use crate::harness::corpus::{Root, Session};
use crate::harness::explore::confining;
use crate::harness::explore::generate::Model;
use crate::harness::explore::keys::{Atlas, FIRST_ROUND, Forbidden, Purpose, ROUND, Walk, Walker};
use crate::harness::explore::trial::{Trial, is_slow};
use crate::harness::run::Job;
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{Broken, Stroke};

pub struct KeyGenerator {
    forbidden: Arc<Forbidden>,
    purpose: Purpose,
    pub stand_ins: Vec<Session>,
    atlases: HashMap<usize, Arc<Atlas>>,
    /// So many walks have been begun from each base.
    walks: HashMap<usize, usize>,
    slowest_start: Option<Duration>,
}

impl KeyGenerator {
    pub fn new(forbidden: Arc<Forbidden>, purpose: Purpose, stand_ins: Vec<Session>) -> Self {
        let (atlases, walks, slowest_start) = Default::default();
        Self { forbidden, purpose, stand_ins, atlases, walks, slowest_start }
    }

    fn atlas_of(&mut self, base: usize) -> &mut Atlas {
        Arc::make_mut(self.atlases.entry(base).or_default())
    }
}

impl Generator for KeyGenerator {
    /// Walks return to what the last round has found, so their rounds stay short.
    fn size_of_round(&self, generated: usize) -> usize {
        match generated {
            0 => FIRST_ROUND,
            1..64 => ROUND,
            _ => 2 * ROUND,
        }
    }

    fn most_slow(&self) -> usize {
        30
    }

    fn stand_ins(&mut self) -> &mut [Session] {
        &mut self.stand_ins
    }

    fn can_build_on(&self, trial: &Trial) -> bool {
        trial.session.is_keys()
    }

    fn may_vary(&self, walk: &Walk) -> bool {
        walk.steps.iter().all(|(step, _)| self.forbidden.allows(&step.strokes))
    }

    fn learn_written(&mut self, base: usize, trial: &Trial) {
        self.atlas_of(base).learn_written(&trial.walk);
    }

    /// Each base is started and given no key, which also times the program's start.
    fn first_runs(&self, root: &Root, bases: &[Session]) -> Result<Vec<Job<Trial>>> {
        bases.iter().map(|base| Ok(Trial::of_script(base, base.script_of(root, "")?))).collect()
    }

    fn check_first_runs(&mut self, starts: &[Trial]) -> Result<()> {
        self.slowest_start = starts.iter().map(|start| start.took).max();
        let has_none_waited = starts.iter().all(|start| start.walk.sights.is_empty());
        let Some(Trial { run, .. }) = starts.first().filter(|_| has_none_waited) else {
            return Ok(());
        };
        if let Some(denial) = &run.denial {
            return Err(confining::explained("the program cannot start", denial));
        }
        let error = match (run.broken(), &run.trace) {
            (Some(broken), _) => broken.explain(),
            (None, Some(trace)) => Broken::Crashed(trace.message.clone()).explain(),
            (None, None) => {
                Error::new("the program ended", "check its `command` and `args` in session.toml")
            }
        };
        Err(error.at("before any key was pressed"))
    }

    fn job(&mut self, base: usize, session: &Session, _: &Arc<Model>, rng: Rng) -> Job<Trial> {
        let session = &self.hurried(session);
        let atlas = self.atlases.get(&base).cloned().unwrap_or_default();
        let walks = self.walks.entry(base).or_default();
        let number = std::mem::replace(walks, *walks + 1);
        let forbidden = Arc::clone(&self.forbidden);
        Trial::job(session, None, |walk| {
            Walker::new(session, number, atlas, forbidden, self.purpose, walk, rng)
        })
    }

    fn learn(&mut self, base: usize, trial: &mut Trial, _: &mut Arc<Model>) {
        // A report names the offers that were never taken up, and must not name these.
        if let Some(first) = trial.walk.sights.first_mut() {
            for keys in [&mut first.offers.listed, &mut first.offers.loose] {
                keys.retain(|key| self.forbidden.allows(&[Stroke::Press(*key)]));
            }
        }
        self.atlas_of(base).learn(&trial.walk, is_slow(&trial.run));
    }

    fn usual_length(&self) -> Option<Duration> {
        self.slowest_start
    }
}
