//! Runs the corpus, then rounds of generated sessions, learning from each.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use fastrand::Rng;

use super::generate::{Generator, Model, Source};
use super::reading::Exchange;
use crate::harness::corpus::config::edit::keys_of;
use crate::harness::corpus::script::lines_of;
use crate::harness::corpus::{Root, Session};
use crate::harness::render::Rendering;
use crate::harness::run::{Engine, Job};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::hash_of;
use crate::harness::transcript::{AtEnd, Broken, Warning};

/// The sessions of a round all see the model as it was before the round, so that the seed alone
/// fixes the result. Rounds begin small, while there is most to learn.
const SMALLEST_ROUND: usize = 4;
const LARGEST_ROUND: usize = 64;

/// Each session that runs into a limit takes seconds, so a search ends after this many.
pub const MOST_SLOW: usize = 5;

pub struct TrialRunner {
    pub engine: Engine,
    pub corpus: Vec<Session>,
    pub generated: usize,
    pub warnings: BTreeSet<Warning>,
    corpus_run: usize,
    /// One session for each different way of running that reads input. Generated sessions take turns.
    bases: Vec<Session>,
    ways_of_running: HashSet<u64>,
    model: Arc<Model>,
    rng: Rng,
}

/// One run of the configured program.
pub struct Trial {
    /// The session it is, or runs like.
    pub session: Session,
    /// All the lines on offer, read or not.
    pub lines: Vec<String>,
    pub run: Rendering,
    pub exchanges: Vec<Exchange>,
}

pub fn is_slow(run: &Rendering) -> bool {
    matches!(
        run.broken(),
        Some(Broken::TimedOut(_) | Broken::Stalled(_) | Broken::PrintsWithoutEnd)
    )
}

/// The same session, stopped at a prompt when its lines run out.
pub fn stopping(session: &Session) -> Session {
    session.with(|settings| settings.at_end = AtEnd::Stop)
}

impl TrialRunner {
    pub fn new(engine: Engine, corpus: Vec<Session>, seed: u64) -> Self {
        Self {
            engine,
            corpus,
            generated: 0,
            warnings: BTreeSet::new(),
            corpus_run: 0,
            bases: Vec::new(),
            ways_of_running: HashSet::new(),
            model: Arc::default(),
            rng: Rng::with_seed(seed),
        }
    }

    /// The session of the corpus that a trial runs like, with its own way to end.
    pub fn original_of(&self, session: &Session) -> Session {
        self.corpus.iter().find(|known| known.name == session.name).unwrap_or(session).clone()
    }

    /// The number of a message, now that more has been learned of which lines are one.
    pub fn settled_number(&self, message: usize) -> usize {
        self.model.reader.messages.settled_number(message)
    }

    /// Reads a run as a dialogue, and learns no answers from it.
    pub fn exchanges_of(&mut self, run: &Rendering) -> Vec<Exchange> {
        Arc::make_mut(&mut self.model).reader.read(run)
    }

    /// The program's own words in the message of this number.
    pub fn words_of_message(&self, message: usize) -> impl Iterator<Item = &str> {
        self.model.reader.messages.get(message).own_words()
    }

    /// Of a run's warnings, only this one matters where the session is not the user's own.
    pub fn note_guess(&mut self, run: &Rendering) {
        if self.warnings.is_empty() {
            self.warnings.extend(run.warnings.iter().find(|warning| warning.is_guess()).cloned());
        }
    }

    /// Runs the next few sessions of the corpus; `None` when all have run.
    pub fn corpus_round(&mut self) -> Result<Option<Vec<Trial>>> {
        let mut jobs = Vec::new();
        let mut lines_of_each: Vec<Vec<String>> = Vec::new();
        for session in self.corpus[self.corpus_run..].iter().take(LARGEST_ROUND) {
            let script = session.script(self.engine.root())?;
            lines_of_each.push(script.lines());
            jobs.push(Job::driving(session.clone(), script));
        }
        if jobs.is_empty() {
            return Ok(None);
        }
        self.corpus_run += jobs.len();
        let mut trials = self.run(jobs, Source::Corpus)?;
        for (trial, lines) in trials.iter_mut().zip(lines_of_each) {
            trial.lines = lines;
            self.warnings.extend(trial.run.warnings.iter().cloned());
            if !trial.exchanges.is_empty() {
                self.add_base(&trial.session);
            }
        }
        Ok(Some(trials))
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
                "the program reads no input in any chosen session of lines",
                "choose .in sessions in which it does",
            ));
        }
        let mut jobs = Vec::new();
        for number in self.generated..self.generated + size {
            let generator = Generator::new(Arc::clone(&self.model), self.rng.fork());
            let mut session = self.bases[number % self.bases.len()].clone();
            if !generator.tries_the_end_of_input() {
                session = stopping(&session);
            }
            jobs.push(Job::driving(session, generator));
        }
        let trials = self.run(jobs, Source::Generator)?;
        self.generated += size;
        Ok(Some(trials))
    }

    fn run(&mut self, jobs: Vec<Job<Rendering>>, source: Source) -> Result<Vec<Trial>> {
        let sessions: Vec<Session> = jobs.iter().map(|job| job.session.clone()).collect();
        let runs = self.engine.run_all(jobs)?;
        let mut trials = Vec::new();
        for (session, run) in sessions.into_iter().zip(runs) {
            self.note_guess(&run);
            let mut exchanges = Vec::new();
            // The generator only types lines, and has nothing to learn from keys.
            if !session.is_keys() {
                exchanges = Arc::make_mut(&mut self.model).learn(&run, source);
            }
            trials.push(Trial { session, lines: lines_of(run.actions.input()), run, exchanges });
        }
        Ok(trials)
    }

    /// Keeps a session to generate from, unless an earlier one runs the same way.
    fn add_base(&mut self, session: &Session) {
        let files = Root::files_folder(&session.name);
        let has_own_files = session.settings.sandbox && self.engine.root().join(&files).is_dir();
        let way = hash_of((keys_of(&session.settings), has_own_files.then_some(files)));
        if self.ways_of_running.insert(way) {
            self.bases.push(session.clone());
        }
    }
}
