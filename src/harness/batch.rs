//! Runs sessions for their transcripts alone, with no golden involved.

use std::path::Path;
use std::sync::{Arc, Mutex};

use super::config::Target;
use super::error::{Error, Result};
use super::pool;
use super::program::{self, Typist, Watch};
use super::session::Session;
use super::transcript::Transcript;

pub type Job = (Session, Box<dyn Typist>);

/// Runs jobs in parallel, and hands over the transcripts in order.
pub fn run_each(
    root: &Path,
    jobs: Vec<Job>,
    threads: usize,
    mut sink: impl FnMut(Transcript),
) -> Result<()> {
    let jobs: Arc<[_]> =
        jobs.into_iter().map(|(session, typist)| (session, Mutex::new(Some(typist)))).collect();
    let (root, its_jobs) = (root.to_owned(), Arc::clone(&jobs));
    let work = move |index: usize, watch: &Watch| {
        let (session, typist) = &its_jobs[index];
        let typist = typist.lock().ok().and_then(|mut typist| typist.take());
        program::run(&root, session, typist.ok_or_else(Error::bug)?, watch)
    };
    pool::run(
        jobs.len(),
        threads,
        work,
        |index, run| program::filtered(&jobs[index].0, run),
        &mut sink,
    )
}

pub fn run_all(root: &Path, jobs: Vec<Job>, threads: usize) -> Result<Vec<Transcript>> {
    let mut runs = Vec::new();
    run_each(root, jobs, threads, |run| runs.push(run)).map(|()| runs)
}

pub fn run_one(
    root: &Path,
    session: &Session,
    typist: impl Typist + 'static,
) -> Result<Transcript> {
    match session.settings.target {
        // A process can be killed, so it needs no watchdog.
        Some(Target::Command(_)) => {
            program::run(root, session, Box::new(typist), &Watch::default())
        }
        _ => run_all(root, vec![(session.clone(), Box::new(typist))], 1)?
            .pop()
            .ok_or_else(Error::bug),
    }
}
