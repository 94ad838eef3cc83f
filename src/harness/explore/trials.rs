//! Runs the corpus, then rounds of generated sessions, learning from each.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use indicatif::ProgressBar;

use super::budget::Budget;
use super::confining::{self, Confining, NewlyConfined};
use super::generate::{Generator, Model, Source};
use super::keys::{Atlas, Forbidden, Walk, Walker};
use super::reading::Exchange;
use super::trial::{Trial, is_hung_by_a_number, is_slow, stopping};
use crate::harness::corpus::config::edit::keys_of;
use crate::harness::corpus::script::text_of;
use crate::harness::corpus::{Root, Session};
use crate::harness::render::Rendering;
use crate::harness::run::{Engine, Job};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::{hash_of, interrupt};
use crate::harness::transcript::{Broken, Warning};

/// The sessions of a round all see the model as it was before the round, so that the seed alone
/// fixes the result. Rounds begin small, while there is most to learn.
const SMALLEST_ROUND: usize = 4;
const LARGEST_ROUND: usize = 64;
/// Walks return to what the last round has found, so theirs stay short.
const LARGEST_ROUND_OF_KEYS: usize = 16;
/// Each session that runs into a limit takes seconds, so a search ends after so many.
const MOST_SLOW: usize = 5;
const MOST_SLOW_OF_KEYS: usize = 30;
/// A run that is likely to hang gets this timeout, or so many times the program's quickest run.
const HURRIED: Duration = Duration::from_secs(2);
const HURRIED_TO_QUICKEST: u32 = 5;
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
    newly_confined: NewlyConfined,
    /// Set if steps of keys are generated, and not lines.
    keys: Option<KeySearch>,
    corpus_run: usize,
    /// One session for each different way of running that reads input. Generated sessions take turns.
    bases: Vec<Base>,
    /// Where each is in `bases`.
    ways_of_running: HashMap<u64, usize>,
    model: Arc<Model>,
    rng: Rng,
    quickest: Option<Duration>,
    has_suggested_clock: bool,
}

pub struct KeySearch {
    pub forbidden: Arc<Forbidden>,
    /// What to run like, if the corpus has no session of keys.
    pub stand_ins: Vec<Session>,
}

struct Base {
    session: Session,
    atlas: Arc<Atlas>,
}

impl TrialRunner {
    pub fn new(
        engine: Engine,
        mut corpus: Vec<Session>,
        seed: u64,
        budget: Budget,
        mut keys: Option<KeySearch>,
        confining: Confining,
    ) -> Self {
        let mut newly_confined = NewlyConfined::default();
        if confining == Confining::All {
            let stand_ins = keys.iter_mut().flat_map(|keys| &mut keys.stand_ins);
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
            keys,
            corpus_run: 0,
            bases: Vec::new(),
            ways_of_running: HashMap::new(),
            model: Arc::default(),
            rng: Rng::with_seed(seed),
            quickest: None,
            has_suggested_clock: false,
        }
    }

    /// After so many sessions that run into a limit, a search gives up.
    pub fn most_slow(&self) -> usize {
        if self.keys.is_some() { MOST_SLOW_OF_KEYS } else { MOST_SLOW }
    }

    /// False for a session of the corpus that has a forbidden key.
    pub fn may_vary(&self, walk: &Walk) -> bool {
        let allows = |keys: &KeySearch| {
            walk.steps.iter().all(|(step, _)| keys.forbidden.allows(&step.strokes))
        };
        self.keys.as_ref().is_none_or(allows)
    }

    /// Of the corpus, and of what stands in for one.
    pub fn sessions(&self) -> impl Iterator<Item = &Session> {
        self.corpus.iter().chain(self.bases.iter().map(|base| &base.session))
    }

    /// The session that a trial runs like, with its own way to end and its own timeout.
    /// What was run confined stays so.
    pub fn original_of(&self, session: &Session) -> Session {
        let is_it =
            |known: &&Session| known.name == session.name && known.extension == session.extension;
        let original = self.sessions().find(is_it).unwrap_or(session);
        if session.settings.is_confined { confining::confined(original) } else { original.clone() }
    }

    /// The same session with a short timeout, for a run that may well hang.
    pub fn hurried(&self, session: &Session) -> Session {
        let enough =
            HURRIED.max(self.quickest.unwrap_or(Duration::MAX).saturating_mul(HURRIED_TO_QUICKEST));
        session.with(|settings| settings.timeout = settings.timeout.min(enough))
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
        let next = self.corpus[self.corpus_run..].iter().take(LARGEST_ROUND);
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
            if self.keys.is_none() && !trial.exchanges.is_empty() {
                self.base_for(&trial.session);
            } else if self.keys.is_some() && trial.session.is_keys() {
                Arc::make_mut(&mut self.base_for(&trial.session).atlas).learn_written(&trial.walk);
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
        let largest = if self.keys.is_some() { LARGEST_ROUND_OF_KEYS } else { LARGEST_ROUND };
        let size = (self.generated / 4).clamp(SMALLEST_ROUND, largest).min(total - self.generated);
        if size == 0 || self.budget.has_cut_search {
            return Ok(None);
        }
        if self.generated == 0 {
            self.check_bases()?;
        }
        let numbers = self.generated..self.generated + size;
        let bases: Vec<usize> = numbers.map(|number| number % self.bases.len()).collect();
        let jobs = bases.iter().map(|base| self.generating(*base)).collect();
        let mut trials = self.run_part_of_round(jobs, has_findings)?;
        for (trial, base) in trials.iter_mut().zip(bases) {
            if trial.session.is_keys() {
                Arc::make_mut(&mut self.bases[base].atlas).learn(&trial.walk, is_slow(&trial.run));
            } else {
                trial.exchanges =
                    Arc::make_mut(&mut self.model).learn(&trial.run, Source::Generator);
                self.learn_from_hang(trial, &trial.run);
            }
        }
        self.generated += trials.len();
        Ok(Some(trials))
    }

    /// `run` is that of `trial`, or that of another program on its lines.
    pub fn learn_from_hang(&mut self, trial: &Trial, run: &Rendering) {
        if is_hung_by_a_number(run) {
            let typed = run.actions.typed().len().min(trial.exchanges.len());
            Arc::make_mut(&mut self.model).beware_of_numbers(&trial.exchanges[..typed]);
        }
    }

    /// For the corpus, of which a search that passes must have run every session.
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

    fn generating(&mut self, base: usize) -> Job<Trial> {
        let rng = self.rng.fork();
        let Base { session, atlas } = &self.bases[base];
        if let Some(KeySearch { forbidden, .. }) = &self.keys {
            let session = &self.hurried(session);
            return Trial::job(session, None, |walk| {
                Walker::new(session, Arc::clone(atlas), Arc::clone(forbidden), walk, rng)
            });
        }
        let generator = Generator::new(Arc::clone(&self.model), rng);
        let session =
            if generator.tries_the_end_of_input() { session.clone() } else { stopping(session) };
        Trial::job(&session, None, |_| generator)
    }

    /// Fails if there is nothing to generate from. For keys, it also times the program's start.
    fn check_bases(&mut self) -> Result<()> {
        let Some(keys) = &self.keys else {
            let remedy = "choose .in sessions in which it does, or add --keys to generate keys";
            let error =
                Error::new("the program reads no input in any chosen session of lines", remedy);
            return if self.bases.is_empty() { Err(error) } else { Ok(()) };
        };
        if self.bases.is_empty() {
            keys.stand_ins.clone().iter().for_each(|session| _ = self.base_for(session));
        }
        let starts = self.bases.iter().map(|base| self.replaying(&base.session, &[]));
        let starts = self.run_whole_round(starts.collect::<Result<_>>()?)?;
        self.quickest = starts.iter().map(|start| start.took).max();
        let Some(Trial { run, .. }) =
            starts.first().filter(|_| starts.iter().all(|it| it.walk.sights.is_empty()))
        else {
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

    fn note(&mut self, Trial { session, run, took, .. }: &Trial) {
        if self.keys.is_none() {
            self.quickest = Some(self.quickest.map_or(*took, |quickest| quickest.min(*took)));
        }
        self.denial = self.denial.take().or_else(|| run.denial.clone());
        // Of a run's warnings, only this one matters where the session is not the user's own.
        if self.warnings.is_empty() {
            self.warnings.extend(run.warnings.iter().find(|warning| warning.is_guess()).cloned());
        }
        let has_slept = run.timing.as_ref().is_some_and(|timing| timing.slept > LONG_SLEEP);
        if has_slept
            && session.settings.clock.is_none()
            && !std::mem::replace(&mut self.has_suggested_clock, true)
        {
            // At once, since such a search may be given up before its report.
            let note = "The program sleeps or ticks. On Linux, `clock = true` in session.toml makes that take no time.";
            self.progress.suspend(|| _ = writeln!(std::io::stderr(), "{note}"));
        }
    }

    /// Adds one, unless an earlier session runs the same way.
    fn base_for(&mut self, session: &Session) -> &mut Base {
        let files = Root::files_folder(&session.name);
        let has_own_files = session.settings.sandbox && self.engine.root().join(&files).is_dir();
        let way = hash_of((keys_of(&session.settings), has_own_files.then_some(files)));
        let place = *self.ways_of_running.entry(way).or_insert_with(|| {
            self.bases.push(Base { session: session.clone(), atlas: Arc::default() });
            self.bases.len() - 1
        });
        &mut self.bases[place]
    }
}
