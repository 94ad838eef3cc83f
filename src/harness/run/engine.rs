//! The one way to run jobs. It owns the builds, the workers and their watchdog.

use std::collections::BTreeMap;
use std::ffi::OsString;

use super::build::{BinFiles, Builds};
use super::concurrency::MostAtOnce;
use super::job::Job;
use super::pool::{self, Task};
use super::{memory, terminal};
use crate::harness::corpus::config::{Settings, Target};
use crate::harness::corpus::{Root, Session};
use crate::harness::os::supervisor::Supervisor;
use crate::harness::render::Rendering;
use crate::harness::support::error::{OrBug, Result};
use crate::harness::transcript::Driver;

pub struct Engine {
    root: Root,
    most: MostAtOnce,
    builds: Builds,
}

impl Engine {
    /// Prepares a run of `sessions`, and of others with their settings. It fails if one has a program
    /// that this runner lacks.
    pub fn new<'a>(
        root: &Root,
        most: MostAtOnce,
        sessions: impl IntoIterator<Item = &'a Session>,
    ) -> Result<Self> {
        let sessions: Vec<&Session> = sessions.into_iter().collect();
        for session in sessions.iter().filter(|session| !session.is_skipped()) {
            if let Some(Target::Lacking(error)) = &session.settings.target {
                return Err(error.clone());
            }
        }
        Ok(Self { root: root.clone(), most, builds: Builds::new(root, sessions) })
    }

    /// Uses the binaries that cargo has built for this test, and shares builds with the other
    /// processes of a nextest run.
    pub fn for_cargo_test(mut self) -> Self {
        self.builds.is_in_cargo_test = true;
        self.sharing_builds_with(std::env::var_os("NEXTEST_RUN_ID"))
    }

    /// Has each build run only once among all the processes that give the same `run`.
    pub fn sharing_builds_with(mut self, run: Option<OsString>) -> Self {
        self.builds.nextest_run = run;
        self
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    /// Sessions that are started in the order of this number need each build only once.
    pub fn turn_of(&self, session: &Session) -> usize {
        self.builds.turn_of(&session.settings)
    }

    /// Runs jobs in parallel, each after its build, and hands over their results in the order of
    /// `jobs`. The first error ends the run.
    pub fn run_each<T: Send + 'static>(
        &self,
        jobs: impl IntoIterator<Item = Job<T>>,
        mut sink: impl FnMut(T),
    ) -> Result<()> {
        let mut turns: BTreeMap<usize, Vec<Task<T>>> = BTreeMap::new();
        for (index, job) in jobs.into_iter().enumerate() {
            turns.entry(self.turn_of(&job.session)).or_default().push(Task { index, job });
        }
        let mut early: BTreeMap<usize, T> = BTreeMap::new();
        let mut next = 0;
        for tasks in turns.into_values() {
            let all: Vec<&Settings> =
                tasks.iter().map(|task| &*task.job.session.settings).collect();
            let (_lease, bin_files) = self.builds.prepare(&all)?;
            pool::run(&self.root, bin_files, tasks, self.most, |index, result| {
                early.insert(index, result);
                while let Some(result) = early.remove(&next) {
                    sink(result);
                    next += 1;
                }
            })?;
        }
        Ok(())
    }

    pub fn run_all<T: Send + 'static>(
        &self,
        jobs: impl IntoIterator<Item = Job<T>>,
    ) -> Result<Vec<T>> {
        let mut results = Vec::new();
        self.run_each(jobs, |result| results.push(result))?;
        Ok(results)
    }

    pub fn run_one<T: Send + 'static>(&self, job: Job<T>) -> Result<T> {
        self.run_all([job])?.pop().or_bug()
    }

    /// Runs the build of a session now, which would otherwise come just before its first run.
    pub fn prepare(&self, session: &Session) -> Result<BinFiles> {
        Ok(self.builds.prepare(&[&session.settings])?.1)
    }

    /// One run of a session.
    pub fn play(&self, session: &Session, driver: impl Driver + 'static) -> Result<Rendering> {
        self.run_one(Job::driving(session.clone(), driver))
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        Supervisor::end_idle();
        memory::end_idle();
        terminal::remove_spare_homes();
    }
}
