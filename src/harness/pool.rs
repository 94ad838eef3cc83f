//! Runs jobs on long-lived workers. A hung thread cannot be killed, so its worker is replaced.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::error::{Error, Result};
use super::interrupt;
use super::program::Watch;
use super::transcript::Transcript;

/// How often results are collected and workers checked. Waking for each result would cost more
/// than a session does.
const TICK: Duration = Duration::from_millis(20);
/// What a program's main thread usually has.
const STACK_SIZE: usize = 8 << 20;

type Work<T> = dyn Fn(usize, &Watch) -> Result<T> + Send + Sync;

struct Shared<T> {
    state: Mutex<State<T>>,
    all_done: Condvar,
    work: Box<Work<T>>,
}

struct State<T> {
    waiting: std::ops::Range<usize>,
    /// By worker: the job it is on. Gone from here, a worker has ended or been abandoned.
    workers: BTreeMap<usize, (Watch, Option<usize>)>,
    hired: usize,
    done: Vec<(usize, Result<T>)>,
}

/// As many workers as there are cores.
pub fn default_jobs() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Does `work` for `0..count` and gives the results to `sink` in that order. The result of a job
/// whose in-memory program hangs comes from `hung`. The first error ends the run.
pub fn run<T: Send + 'static>(
    count: usize,
    jobs: usize,
    work: impl Fn(usize, &Watch) -> Result<T> + Send + Sync + 'static,
    hung: impl Fn(usize, Transcript) -> T,
    mut sink: impl FnMut(T),
) -> Result<()> {
    let state = State { waiting: 0..count, workers: BTreeMap::new(), hired: 0, done: Vec::new() };
    let shared = Arc::new(Shared {
        state: Mutex::new(state),
        all_done: Condvar::new(),
        work: Box::new(work),
    });
    let (mut early, mut next, mut failure) = (BTreeMap::new(), 0, None);
    loop {
        let mut state = shared.lock();
        while state.workers.len() < jobs.min(state.waiting.len()) {
            if let Err(error) = shared.hire(&mut state) {
                state.waiting = 0..0;
                failure.get_or_insert(error);
            }
        }
        if !state.workers.is_empty() {
            state =
                shared.all_done.wait_timeout(state, TICK).unwrap_or_else(PoisonError::into_inner).0;
        }
        let abandoned = state.abandon_hung_workers();
        early.extend(state.done.drain(..));
        let is_over = state.workers.is_empty() && state.waiting.is_empty();
        drop(state);

        for (job, transcript) in abandoned {
            early.insert(job, interrupt::check().map(|()| hung(job, transcript)));
        }
        while failure.is_none()
            && let Some(result) = early.remove(&next)
        {
            next += 1;
            failure = result.map(&mut sink).err();
        }
        if is_over {
            return failure.map_or(Ok(()), Err);
        }
    }
}

impl<T: Send + 'static> Shared<T> {
    fn lock(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn hire(self: &Arc<Self>, state: &mut State<T>) -> Result<()> {
        let (shared, id, watch) = (Arc::clone(self), state.hired, Watch::default());
        let its_watch = watch.clone();
        std::thread::Builder::new()
            .name("session".into())
            .stack_size(STACK_SIZE)
            .spawn(move || shared.serve(id, &its_watch))
            .map_err(|error| {
                Error::new(format_args!("cannot start a thread: {error}"), "lower --jobs")
            })?;
        state.workers.insert(id, (watch, None));
        state.hired += 1;
        Ok(())
    }

    fn serve(&self, id: usize, watch: &Watch) {
        let mut finished: Option<(usize, Result<T>)> = None;
        while let Some(job) = self.exchange(id, finished) {
            let attempt = || interrupt::check().and_then(|()| (self.work)(job, watch));
            let result = panic::catch_unwind(AssertUnwindSafe(attempt))
                .unwrap_or_else(|_| Err(Error::bug()));
            finished = Some((job, result));
        }
    }

    /// Hands in a result and takes the next job.
    fn exchange(&self, id: usize, finished: Option<(usize, Result<T>)>) -> Option<usize> {
        let state = &mut *self.lock();
        let (_, job) = state.workers.get_mut(&id)?;
        if matches!(finished, Some((_, Err(_)))) {
            state.waiting = 0..0;
        }
        state.done.extend(finished);
        *job = state.waiting.next();
        let job = *job;
        if job.is_none() {
            state.workers.remove(&id);
        }
        if state.workers.is_empty() {
            self.all_done.notify_one();
        }
        job
    }
}

impl<T> State<T> {
    fn abandon_hung_workers(&mut self) -> Vec<(usize, Transcript)> {
        let mut abandoned = Vec::new();
        self.workers.retain(|_, (watch, job)| {
            let hung = job.zip(watch.take_if_hung(interrupt::is_raised()));
            hung.map(|hung| abandoned.push(hung)).is_none()
        });
        abandoned
    }
}
