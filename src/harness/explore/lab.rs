//! Runs the corpus, then rounds of generated sessions, learning from each.

use std::collections::{BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;

use super::generate::Generator;
use super::model::Model;
use super::steps::Step;
use crate::harness::config::write::as_table;
use crate::harness::engine::Engine;
use crate::harness::error::{Error, Result};
use crate::harness::job::Job;
use crate::harness::session::{Script, Session};
use crate::harness::transcript::Transcript;
use crate::harness::warning::Warning;

/// The sessions of a round all see the model as it was before the round, so that the seed alone
/// fixes the result. Rounds begin small, while there is most to learn.
const SMALLEST_ROUND: usize = 4;
const LARGEST_ROUND: usize = 64;

pub struct Lab {
    pub root: PathBuf,
    pub engine: Engine,
    pub corpus: Vec<Session>,
    pub generated: usize,
    pub warnings: BTreeSet<Warning>,
    corpus_run: usize,
    /// One session for each different way of running that reads input. Generated sessions take turns.
    bases: Vec<Session>,
    base_keys: HashSet<u64>,
    model: Arc<Model>,
    rng: Rng,
}

/// One run of the configured program.
pub struct Trial {
    /// The session it is, or runs like.
    pub session: Session,
    /// All the lines on offer, read or not.
    pub lines: Vec<String>,
    pub run: Transcript,
    pub steps: Vec<Step>,
}

pub fn script_of(lines: &[String]) -> Script {
    Script::new(lines.iter().flat_map(|line| [line, "\n"]).collect())
}

pub fn lines_of(text: &str) -> Vec<String> {
    text.split_terminator('\n').map(str::to_owned).collect()
}

impl Lab {
    pub fn new(root: &Path, engine: Engine, corpus: Vec<Session>, seed: u64) -> Self {
        Self {
            root: root.to_owned(),
            engine,
            corpus,
            generated: 0,
            warnings: BTreeSet::new(),
            corpus_run: 0,
            bases: Vec::new(),
            base_keys: HashSet::new(),
            model: Arc::default(),
            rng: Rng::with_seed(seed),
        }
    }

    pub fn model(&mut self) -> &mut Model {
        Arc::make_mut(&mut self.model)
    }

    /// Runs the next few sessions of the corpus; `None` when all have run.
    pub fn corpus_round(&mut self) -> Result<Option<Vec<Trial>>> {
        let sessions: Vec<Session> =
            self.corpus[self.corpus_run..].iter().take(LARGEST_ROUND).cloned().collect();
        self.corpus_run += sessions.len();
        let scripts: Vec<Script> =
            sessions.iter().map(|session| session.script(&self.root)).collect::<Result<_>>()?;
        let jobs = sessions
            .into_iter()
            .zip(&scripts)
            .map(|(session, script)| Job::typing(session, script.clone()));
        let mut trials = self.run(jobs.collect(), true)?;
        for (trial, script) in trials.iter_mut().zip(&scripts) {
            trial.lines = lines_of(script.text());
            if !trial.steps.is_empty() && self.base_keys.insert(self.way_of_running(&trial.session))
            {
                self.bases.push(trial.session.clone());
            }
        }
        Ok(Some(trials).filter(|trials| !trials.is_empty()))
    }

    /// Runs the next few generated sessions; `None` once `total` have run.
    pub fn generated_round(&mut self, total: usize) -> Result<Option<Vec<Trial>>> {
        let size =
            (self.generated / 4).clamp(SMALLEST_ROUND, LARGEST_ROUND).min(total - self.generated);
        if size == 0 {
            return Ok(None);
        }
        if self.bases.is_empty() {
            return Err(Error::new(
                "the program reads no input in any chosen session",
                "choose sessions in which it does",
            ));
        }
        let job = |number: usize| {
            let generator = Generator::new(Arc::clone(&self.model), self.rng.fork());
            Job::typing(self.bases[number % self.bases.len()].clone(), generator)
        };
        let jobs = (self.generated..self.generated + size).map(job).collect();
        let trials = self.run(jobs, false)?;
        self.generated += size;
        Ok(Some(trials))
    }

    fn run(&mut self, jobs: Vec<Job<Transcript>>, is_corpus: bool) -> Result<Vec<Trial>> {
        let sessions: Vec<Session> = jobs.iter().map(|job| job.session.clone()).collect();
        let runs = self.engine.run_all(jobs)?;
        if is_corpus {
            self.warnings.extend(runs.iter().flat_map(|run| run.warnings.clone()));
        } else if runs.iter().any(|run| run.warnings.contains(&Warning::TimingGuessed)) {
            self.warnings.insert(Warning::TimingGuessed);
        }
        let model = self.model();
        let trial = |(session, run): (Session, Transcript)| Trial {
            session,
            lines: lines_of(&run.input),
            steps: model.learn(&run, is_corpus),
            run,
        };
        Ok(sessions.into_iter().zip(runs).map(trial).collect())
    }

    fn way_of_running(&self, session: &Session) -> u64 {
        let files = Some(session.files_folder())
            .filter(|files| session.settings.sandbox && self.root.join(files).is_dir());
        let mut hasher = DefaultHasher::new();
        (as_table(&session.settings).to_string(), files).hash(&mut hasher);
        hasher.finish()
    }
}
