//! Threads on which functions run confined. That cannot be undone, and takes many times as long as
//! a run, so each thread is kept for later runs with the same bounds.

use std::sync::Mutex;
use std::sync::mpsc::{self, Sender};

use super::STACK_SIZE;
use crate::harness::corpus::Root;
use crate::harness::corpus::config::Settings;
use crate::harness::os::confinement::{Bounds, Confinement, Denial};
use crate::harness::run::bounds;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::lock;

type Work = Box<dyn FnOnce() + Send>;

static IDLE: Mutex<Vec<ConfinedThread>> = Mutex::new(Vec::new());

struct ConfinedThread {
    bounds: Bounds,
    confinement: Confinement,
    work: Sender<Work>,
}

/// Gives the result of `work`, and what it was denied.
pub fn run<T: Send + 'static>(
    root: &Root,
    settings: &Settings,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<(T, Vec<Denial>)> {
    let bounds = bounds::of(root, settings, Vec::new())?;
    let idle = lock(&IDLE).extract_if(.., |thread| thread.bounds == bounds).next();
    let thread = idle.map_or_else(|| ConfinedThread::start(settings, bounds), Ok)?;
    let result = thread.run(work)?;
    let denials = thread.confinement.take_denials();
    thread.confinement.clear_up();
    lock(&IDLE).push(thread);
    Ok((result, denials))
}

pub fn end_idle() {
    lock(&IDLE).clear();
}

impl ConfinedThread {
    fn start(settings: &Settings, bounds: Bounds) -> Result<Self> {
        let confinement = bounds::confinement(settings, bounds.clone())?;
        let (work, all_work) = mpsc::channel::<Work>();
        let thread = std::thread::Builder::new().name("session".into()).stack_size(STACK_SIZE);
        confinement.start_thread(thread, move || all_work.into_iter().for_each(|work| work()))?;
        Ok(Self { bounds, confinement, work })
    }

    fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let (done, result) = mpsc::channel();
        self.work.send(Box::new(move || _ = done.send(work()))).map_err(|_| Error::bug())?;
        result.recv().map_err(|_| Error::bug())
    }
}
