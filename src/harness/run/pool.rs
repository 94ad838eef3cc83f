//! Runs jobs on long-lived workers. A hung thread cannot be killed, so its worker is replaced.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::build::BinFiles;
use super::concurrency::{MostAtOnce, RunningSessions};
use super::executable::Executable;
use super::job::{AfterRun, Job, Stage};
use super::memory::{self, STACK_SIZE, Watchdog};
use super::terminal;
use crate::harness::corpus::config::Target;
use crate::harness::corpus::{Root, Session};
use crate::harness::os::signals;
use crate::harness::render::Rendering;
use crate::harness::support::error::{Error, OrBug, Result};
use crate::harness::support::{interrupt, lock};
use crate::harness::transcript::{Driver, Transcript};

/// How often results are collected and workers checked. Waking for each result would cost more
/// than a session does.
const TICK: Duration = Duration::from_millis(20);

/// A job, and the number under which its result is handed over.
pub struct Task<T> {
    pub index: usize,
    pub job: Job<T>,
}

struct Pool<T> {
    root: Root,
    bin_files: BinFiles,
    state: Mutex<State<T>>,
    running: RunningSessions,
}

struct State<T> {
    waiting: VecDeque<Task<T>>,
    /// Each worker is kept under its number. One that is gone from here has ended or been abandoned.
    workers: BTreeMap<usize, Arc<Worker<T>>>,
    hired: usize,
    /// The spent tasks come back too. Their small, adjacent allocations, freed and reused on the
    /// workers, would have those share cache lines, which costs a tenth of a run in memory.
    done: Vec<(Task<T>, T)>,
    /// This is the error of the failed job with the lowest index, so that the same one is reported
    /// every time.
    failure: Option<(usize, Error)>,
}

struct Worker<T> {
    watchdog: Arc<Watchdog>,
    /// The rest of the job whose program is running.
    parked: Mutex<Option<Parked<T>>>,
}

struct Parked<T> {
    index: usize,
    session: Session,
    then: AfterRun<T>,
}

/// Does the jobs, and gives each result to `sink` with the job's index. An error ends the run.
pub fn run<T: Send + 'static>(
    root: &Root,
    bin_files: BinFiles,
    tasks: Vec<Task<T>>,
    most: MostAtOnce,
    mut sink: impl FnMut(usize, T),
) -> Result<()> {
    // A lone executable needs no watchdog, whose timer would make `record` look busy to a runner.
    let tick = match tasks.as_slice() {
        [task] if task.job.session.settings.is_executable() => Duration::MAX,
        _ => TICK,
    };
    let state = State {
        waiting: tasks.into(),
        workers: BTreeMap::new(),
        hired: 0,
        done: Vec::new(),
        failure: None,
    };
    let pool = Arc::new(Pool {
        root: root.clone(),
        bin_files,
        state: Mutex::new(state),
        running: RunningSessions::new(most),
    });
    loop {
        let mut state = lock(&pool.state);
        pool.hire(&mut state);
        if !state.workers.is_empty() {
            state = pool
                .running
                .has_room
                .wait_timeout(state, tick)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
        state.abandon_hung_workers();
        let done = std::mem::take(&mut state.done);
        let is_over = state.workers.is_empty() && state.waiting.is_empty();
        drop(state);

        for (task, result) in done {
            sink(task.index, result);
        }
        if is_over {
            return match lock(&pool.state).failure.take() {
                Some((_, error)) => Err(error),
                None => Ok(()),
            };
        }
    }
}

impl<T: Send + 'static> Pool<T> {
    fn hire(self: &Arc<Self>, state: &mut State<T>) {
        let free = self.running.most_workers().saturating_sub(state.workers.len());
        for _ in 0..free.min(state.waiting.len()) {
            let number = state.hired;
            let worker = Arc::new(Worker { watchdog: Arc::default(), parked: Mutex::new(None) });
            let pool = Arc::clone(self);
            let its_worker = Arc::clone(&worker);
            let thread = std::thread::Builder::new().name("session".into()).stack_size(STACK_SIZE);
            if let Err(error) = thread.spawn(move || pool.serve(number, &its_worker)) {
                return state.fail(0, Error::no_thread(&error));
            }
            state.workers.insert(number, worker);
            state.hired += 1;
        }
    }

    fn serve(&self, number: usize, worker: &Worker<T>) {
        let mut finished = None;
        while let Some(mut task) = self.exchange(number, finished) {
            let work = AssertUnwindSafe(|| self.work_on(&mut task, worker));
            let result = panic::catch_unwind(work).unwrap_or_else(|_| Err(Error::bug()));
            finished = Some((task, result));
        }
    }

    fn work_on(&self, task: &mut Task<T>, worker: &Worker<T>) -> Result<T> {
        interrupt::check()?;
        let mut stage = task.job.start().or_bug()?;
        let session = &task.job.session;
        loop {
            let (driver, then) = match stage {
                Stage::Done(result) => {
                    interrupt::check()?;
                    return Ok(result);
                }
                Stage::Run(driver, then) => (driver, then),
            };
            *lock(&worker.parked) =
                Some(Parked { index: task.index, session: session.clone(), then });
            let run = self.run_program(session, driver, worker);
            // If the job has gone, this worker was abandoned and nobody reads its result.
            let parked = lock(&worker.parked).take().or_bug()?;
            let run = Rendering::of(run?, &session.settings);
            interrupt::check()?;
            stage = (parked.then)(session, run);
        }
    }

    fn run_program(
        &self,
        session: &Session,
        driver: Box<dyn Driver>,
        worker: &Worker<T>,
    ) -> Result<Transcript> {
        if let Some(Target::Memory { function, .. }) = &session.settings.target {
            return memory::run(&self.root, session, function, driver, &worker.watchdog);
        }
        let executable = Executable::of(&self.root, &session.settings, &self.bin_files)?;
        let run = terminal::play(&self.root, session, &executable, driver, self.running.enter());
        signals::give_way_to_an_ending_signal();
        run
    }

    /// Hands in a result and takes the next job.
    fn exchange(&self, number: usize, finished: Option<(Task<T>, Result<T>)>) -> Option<Task<T>> {
        let mut state = lock(&self.state);
        if !state.workers.contains_key(&number) {
            return None;
        }
        match finished {
            Some((task, Ok(result))) => state.done.push((task, result)),
            Some((task, Err(error))) => state.fail(task.index, error),
            None => {}
        }
        // One that was hired while others slept leaves once they are awake.
        let is_needed = state.workers.len() <= self.running.most_workers();
        let next = if is_needed { state.waiting.pop_front() } else { None };
        if next.is_none() {
            state.workers.remove(&number);
            if state.workers.is_empty() {
                self.running.has_room.notify_one();
            }
        }
        next
    }
}

impl<T: 'static> State<T> {
    fn fail(&mut self, index: usize, error: Error) {
        self.waiting.clear();
        if self.failure.as_ref().is_none_or(|(earlier, _)| index < *earlier) {
            self.failure = Some((index, error));
        }
    }

    /// The rest of each hung worker's job goes to the front of the queue.
    fn abandon_hung_workers(&mut self) {
        let mut hung = Vec::new();
        for (&number, worker) in &self.workers {
            if let Some(rest) = worker.take_if_hung() {
                self.waiting.push_front(rest);
                hung.push(number);
            }
        }
        for number in hung {
            self.workers.remove(&number);
        }
    }
}

impl<T: 'static> Worker<T> {
    /// What is left to do of a job whose in-memory program hangs.
    fn take_if_hung(&self) -> Option<Task<T>> {
        // The job is locked first, so that a program which wakes up now cannot take it back.
        let mut parked = lock(&self.parked);
        let run = self.watchdog.take_if_hung()?;
        let Parked { index, session, then } = parked.take()?;
        let job = Job::new(session, |session| then(session, Rendering::of(run, &session.settings)));
        Some(Task { index, job })
    }
}
