//! A job: one session, run as often as its owner wants, and what is made of the runs.

use crate::harness::corpus::Session;
use crate::harness::render::Rendering;
use crate::harness::transcript::Driver;

/// Its stages are done on a worker thread.
pub struct Job<T> {
    pub session: Session,
    first_stage: FirstStage<T>,
}

/// It gives a stage once. Calling it leaves the box, for the thread that made it to free.
type FirstStage<T> = Box<dyn FnMut(&Session) -> Option<Stage<T>> + Send>;

/// What a job wants next.
pub enum Stage<T> {
    /// The program is run with this driver, and the job goes on with its rendering.
    Run(Box<dyn Driver>, AfterRun<T>),
    Done(T),
}

/// It is kept apart from the run, so that another worker can go on with it if the program hangs.
pub type AfterRun<T> = Box<dyn FnOnce(&Session, Rendering) -> Stage<T> + Send>;

impl<T> Job<T> {
    pub fn new(
        session: Session,
        first_stage: impl FnOnce(&Session) -> Stage<T> + Send + 'static,
    ) -> Self {
        let mut first_stage = Some(first_stage);
        Self { session, first_stage: Box::new(move |session| Some(first_stage.take()?(session))) }
    }

    /// Returns `None` if the job was started before.
    pub(super) fn start(&mut self) -> Option<Stage<T>> {
        (self.first_stage)(&self.session)
    }
}

impl Job<Rendering> {
    /// One run, for its rendering alone.
    pub fn driving(session: Session, driver: impl Driver + 'static) -> Self {
        Self::new(session, |_| Stage::run(driver, |_, run| Stage::Done(run)))
    }
}

impl<T> Stage<T> {
    pub fn run(
        driver: impl Driver + 'static,
        then: impl FnOnce(&Session, Rendering) -> Self + Send + 'static,
    ) -> Self {
        Self::Run(Box::new(driver), Box::new(then))
    }
}
