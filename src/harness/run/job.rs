//! A job: one session, run as often as its owner wants, and what is made of the runs.

use crate::harness::corpus::Session;
use crate::harness::render::Rendering;
use crate::harness::transcript::Driver;

/// Its steps are done on a worker thread.
pub struct Job<T> {
    pub session: Session,
    first_step: FirstStep<T>,
}

/// It gives a step once. Calling it leaves the box, for the thread that made it to free.
type FirstStep<T> = Box<dyn FnMut(&Session) -> Option<Step<T>> + Send>;

/// What a job wants next.
pub enum Step<T> {
    /// The program is run with this driver, and the job goes on with its rendering.
    Run(Box<dyn Driver>, AfterRun<T>),
    Done(T),
}

/// It is kept apart from the run, so that another worker can go on with it if the program hangs.
pub type AfterRun<T> = Box<dyn FnOnce(&Session, Rendering) -> Step<T> + Send>;

impl<T> Job<T> {
    pub fn new(
        session: Session,
        first_step: impl FnOnce(&Session) -> Step<T> + Send + 'static,
    ) -> Self {
        let mut first_step = Some(first_step);
        Self { session, first_step: Box::new(move |session| Some(first_step.take()?(session))) }
    }

    /// `None` if the job was started before.
    pub(super) fn start(&mut self) -> Option<Step<T>> {
        (self.first_step)(&self.session)
    }
}

impl Job<Rendering> {
    /// One run, for its rendering alone.
    pub fn driving(session: Session, driver: impl Driver + 'static) -> Self {
        Self::new(session, |_| Step::run(driver, |_, run| Step::Done(run)))
    }
}

impl<T> Step<T> {
    pub fn run(
        driver: impl Driver + 'static,
        then: impl FnOnce(&Session, Rendering) -> Self + Send + 'static,
    ) -> Self {
        Self::Run(Box::new(driver), Box::new(then))
    }
}
