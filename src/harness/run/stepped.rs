//! A run that any thread may step. A tracer is bound to its thread, so the run has one of its own.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use super::concurrency::{MostAtOnce, RunningSessions};
use super::engine::Engine;
use super::executable::Executable;
use super::standing::Standing;
use super::terminal::{Run, World};
use crate::harness::corpus::Session;
use crate::harness::os::signals;
use crate::harness::screen::Window;
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{
    Action, Driver, Echo, KeyStep, Manner, Medium, Transcript, TranscriptBuilder, Turn,
};

/// Its processes and folders stay until it is finished or dropped, even after the program has ended.
pub struct SteppedRun {
    /// Dropping this finishes the run.
    requests: Option<Sender<Request>>,
    answers: Receiver<Result<Standing>>,
    thread: Option<JoinHandle<Result<()>>>,
}

enum Request {
    Step(KeyStep),
    Look,
}

/// Stands for the driver of a run whose steps come from outside, and so are not known ahead.
struct NoDriver;

impl SteppedRun {
    /// Builds and starts the program of a session of keys, and returns when it first waits or has ended.
    pub fn start(engine: Engine, session: Session) -> Result<(Self, Standing)> {
        let (requests, their_requests) = mpsc::channel();
        let (their_answers, answers) = mpsc::channel();
        let serve = move || {
            let served = serve(&engine, &session, &their_requests, &their_answers);
            signals::give_way_to_an_ending_signal();
            served
        };
        let thread = thread::Builder::new().name("session".into()).spawn(serve);
        let thread = thread.map_err(|error| Error::no_thread(&error))?;
        let mut run = Self { requests: Some(requests), answers, thread: Some(thread) };
        run.answer().map(|standing| (run, standing))
    }

    /// Returns when the program waits again, or has ended.
    pub fn step(&mut self, step: KeyStep) -> Result<Standing> {
        self.ask(Request::Step(step))
    }

    /// Notices if the program has ended since the last step.
    pub fn look(&mut self) -> Result<Standing> {
        self.ask(Request::Look)
    }

    /// Ends every process, and returns when they have gone.
    pub fn finish(&mut self) -> Result<()> {
        self.requests = None;
        self.thread.take().map_or(Ok(()), |it| it.join().unwrap_or_else(|_| Err(Error::bug())))
    }

    fn ask(&mut self, request: Request) -> Result<Standing> {
        // If the thread has gone, the lack of an answer says why.
        let _ = self.requests.as_ref().map(|requests| requests.send(request));
        self.answer()
    }

    fn answer(&mut self) -> Result<Standing> {
        self.answers.recv().unwrap_or_else(|_| self.finish().and(Err(Error::bug())))
    }
}

impl Drop for SteppedRun {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

/// The run may stay open while its owner starts others, so no build waits for its end.
fn serve(
    engine: &Engine,
    session: &Session,
    requests: &Receiver<Request>,
    answers: &Sender<Result<Standing>>,
) -> Result<()> {
    let (root, bin_files) = (engine.root(), engine.prepare(session)?);
    let executable = Executable::of(root, &session.settings, &bin_files)?;
    let running = RunningSessions::new(MostAtOnce::for_jobs(Some(1)));
    let builder = TranscriptBuilder::new(Box::new(NoDriver), Medium::Terminal, session.screen());
    let world = World::new(root, session)?;
    let mut run = Run::start(root, session, &executable, world, builder, running.enter())?;
    let mut done = Ok(());
    while answers.send(done.and_then(|()| run.standing())).is_ok() {
        done = match requests.recv() {
            Ok(Request::Step(step)) => run.step(Turn::Step(step)),
            Ok(Request::Look) => run.look(),
            Err(_) => break,
        };
    }
    run.finish().map(drop)
}

impl Driver for NoDriver {
    fn manner(&self) -> Manner {
        Manner::Steps
    }

    fn next_action(&mut self, _: &Transcript, _: Option<&Window>, _: Echo) -> Option<Action<'_>> {
        None
    }
}
