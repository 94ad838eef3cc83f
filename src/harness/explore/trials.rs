//! Runs the corpus, then rounds of generated sessions, learning from each.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use indicatif::ProgressBar;

use super::budget::Budget;
use super::confining::{self, Confining, NewlyConfined};
use super::generate::{Model, Source};
use super::generators::Generator;
use super::reading::Exchange;
use super::trial::{Trial, is_hung_by_a_number};
use crate::harness::corpus::config::edit::keys_of;
use crate::harness::corpus::script::text_of;
use crate::harness::corpus::{Root, Session};
use crate::harness::render::Rendering;
use crate::harness::run::{Engine, Job};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::{hash_of, interrupt};
use crate::harness::transcript::Warning;

const LARGEST_ROUND_OF_CORPUS: usize = 64;
/// A run that sleeps for this long would be much quicker under the clock.
const LONG_SLEEP: Duration = Duration::from_millis(300);

pub struct TrialRunner {
    pub engine: Engine,
    pub corpus: Vec<Session>,
    pub generated: usize,
    pub warnings: BTreeSet<Warning>,
    pub budget: Budget,
    pub progress: ProgressBar,
    pub confining: Confining,
    /// The first thing that the confinement did not let the program do.
    pub denial: Option<Error>,
    pub generator: Box<dyn Generator>,
    newly_confined: NewlyConfined,
    corpus_run: usize,
    /// One session for each different way of running that reads input. Generated sessions take turns.
    bases: Vec<Session>,
    /// Where each is in `bases`.
    ways_of_running: HashMap<u64, usize>,
    model: Arc<Model>,
    rng: Rng,
    has_suggested_clock: bool,
}

impl TrialRunner {
    pub fn new(
        engine: Engine,
        mut corpus: Vec<Session>,
        seed: u64,
        budget: Budget,
        mut generator: Box<dyn Generator>,
        confining: Confining,
    ) -> Self {
        let mut newly_confined = NewlyConfined::default();
        if confining == Confining::All {
            let stand_ins = generator.stand_ins();
            corpus.iter_mut().chain(stand_ins).for_each(|session| newly_confined.add(session));
        }
        Self {
            engine,
            corpus,
            generated: 0,
            warnings: BTreeSet::new(),
            budget,
            progress: ProgressBar::hidden(),
            confining,
            denial: None,
            newly_confined,
            generator,
            corpus_run: 0,
            bases: Vec::new(),
            ways_of_running: HashMap::new(),
            model: Arc::default(),
            rng: Rng::with_seed(seed),
            has_suggested_clock: false,
        }
    }

    /// Lists the sessions of the corpus, and those that stand in for one.
    pub fn sessions(&self) -> impl Iterator<Item = &Session> {
        self.corpus.iter().chain(&self.bases)
    }

    /// The session that a trial runs like, with its own way to end and its own timeout.
    /// What was run confined stays so.
    pub fn original_of(&self, session: &Session) -> Session {
        let is_it =
            |known: &&Session| known.name == session.name && known.extension == session.extension;
        let original = self.sessions().find(is_it).unwrap_or(session);
        if session.settings.is_confined { confining::confined(original) } else { original.clone() }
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

    /// A job that runs like `session`, with other lines or steps.
    pub fn replaying(&self, session: &Session, lines: &[String]) -> Result<Job<Trial>> {
        Ok(Trial::of_script(session, session.script_of(self.engine.root(), &text_of(lines))?))
    }

    pub fn replay(&self, session: &Session, lines: &[String]) -> Result<Trial> {
        self.engine.run_one(self.replaying(session, lines)?)
    }

    /// Runs the next few sessions of the corpus; `None` when all have run.
    pub fn corpus_round(&mut self) -> Result<Option<Vec<Trial>>> {
        let next = self.corpus[self.corpus_run..].iter().take(LARGEST_ROUND_OF_CORPUS);
        let jobs =
            next.map(|session| Ok(Trial::of_script(session, session.script(self.engine.root())?)));
        let jobs: Vec<Job<Trial>> = jobs.collect::<Result<_>>()?;
        if jobs.is_empty() {
            return Ok(None);
        }
        self.corpus_run += jobs.len();
        let mut trials = self.run_whole_round(jobs)?;
        for trial in &mut trials {
            self.newly_confined.check(&self.engine, trial)?;
            self.warnings.extend(trial.run.warnings.iter().cloned());
            if !trial.session.is_keys() {
                trial.exchanges = Arc::make_mut(&mut self.model).learn(&trial.run, Source::Corpus);
            }
            if self.generator.can_build_on(trial) {
                let base = self.base_for(&trial.session);
                self.generator.learn_written(base, trial);
            }
        }
        Ok(Some(trials))
    }

    /// Runs the next few generated sessions; `None` once `total` have run, or the time is up.
    pub fn generated_round(
        &mut self,
        total: usize,
        has_findings: bool,
    ) -> Result<Option<Vec<Trial>>> {
        let size = self.generator.size_of_round(self.generated).min(total - self.generated);
        if size == 0 || self.budget.has_cut_search {
            return Ok(None);
        }
        if self.generated == 0 {
            self.check_bases()?;
        }
        let numbers = self.generated..self.generated + size;
        let bases: Vec<usize> = numbers.map(|number| number % self.bases.len()).collect();
        let jobs = bases
            .iter()
            .map(|&base| self.generator.job(base, &self.bases[base], &self.model, self.rng.fork()));
        let jobs = jobs.collect();
        let mut trials = self.run_part_of_round(jobs, has_findings)?;
        for (trial, base) in trials.iter_mut().zip(bases) {
            self.generator.learn(base, trial, &mut self.model);
        }
        self.generated += trials.len();
        Ok(Some(trials))
    }

    /// `run` is that of `trial`, or that of another program on its lines.
    pub fn learn_from_hang(&mut self, trial: &Trial, run: &Rendering) {
        trial.warn_of_hang(run, &mut self.model);
    }

    /// Runs a round of the corpus, of which a search that passes must have run every session.
    pub fn run_whole_round(&mut self, jobs: Vec<Job<Trial>>) -> Result<Vec<Trial>> {
        let (trials, was_interrupted) =
            interrupt::until(self.budget.end(), || self.engine.run_all(jobs));
        if trials.is_err() && was_interrupted && !interrupt::is_by_the_user() {
            let remedy =
                "raise --time, or choose fewer sessions; if they sleep, set `clock = true`";
            return Err(Error::new("the time was up before the corpus had run", remedy));
        }
        trials.inspect(|trials| trials.iter().for_each(|trial| self.note(trial)))
    }

    /// The trials of the first jobs: up to the end of the search, or one that a number has hung.
    pub fn run_part_of_round(
        &mut self,
        jobs: Vec<Job<Trial>>,
        has_findings: bool,
    ) -> Result<Vec<Trial>> {
        let mut trials: Vec<Trial> = Vec::new();
        let mut has_hung = false;
        let keep = |trial: Trial| {
            if !has_hung {
                has_hung = is_hung_by_a_number(&trial.run);
                trials.push(trial);
            }
            if has_hung {
                interrupt::cut_short();
            }
        };
        let deadline = self.budget.end_of_search(has_findings);
        let (result, was_interrupted) =
            interrupt::until(deadline, || self.engine.run_each(jobs, keep));
        if !was_interrupted || interrupt::is_by_the_user() {
            result?;
        }
        self.budget.has_cut_search |= was_interrupted && !has_hung;
        trials.iter().for_each(|trial| self.note(trial));
        Ok(trials)
    }

    /// Fails if there is nothing to generate from.
    fn check_bases(&mut self) -> Result<()> {
        if self.bases.is_empty() {
            self.generator.stand_ins().to_vec().iter().for_each(|it| _ = self.base_for(it));
        }
        let jobs = self.generator.first_runs(self.engine.root(), &self.bases)?;
        let runs = self.run_whole_round(jobs)?;
        self.generator.check_first_runs(&runs)
    }

    fn note(&mut self, Trial { session, run, took, .. }: &Trial) {
        self.generator.note_length(*took);
        self.denial = self.denial.take().or_else(|| run.denial.clone());
        // A guess is the only warning that matters where the session is not the user's own.
        if self.warnings.is_empty() {
            self.warnings.extend(run.warnings.iter().find(|warning| warning.is_guess()).cloned());
        }
        let has_slept = run.timing.as_ref().is_some_and(|timing| timing.slept > LONG_SLEEP);
        if has_slept
            && session.settings.clock.is_none()
            && !std::mem::replace(&mut self.has_suggested_clock, true)
        {
            // The note comes at once, since such a search may be given up before its report.
            let note = "The program sleeps or ticks. On Linux, `clock = true` in session.toml makes that take no time.";
            self.progress.suspend(|| _ = writeln!(std::io::stderr(), "{note}"));
        }
    }

    /// Gives the number of a new base, or of an earlier one that runs the same way.
    fn base_for(&mut self, session: &Session) -> usize {
        let files = Root::files_folder(&session.name);
        let has_own_files = session.settings.sandbox && self.engine.root().join(&files).is_dir();
        let way = hash_of((keys_of(&session.settings), has_own_files.then_some(files)));
        *self.ways_of_running.entry(way).or_insert_with(|| {
            self.bases.push(session.clone());
            self.bases.len() - 1
        })
    }
}
