//! A run that any thread may step. A tracer is bound to its thread, so the run has one of its own.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::concurrency::{MostAtOnce, RunningSessions};
use super::engine::Engine;
use super::executable::Executable;
use super::standing::{SoFar, Standing};
use super::terminal::OpenRun;
use crate::harness::corpus::Session;
use crate::harness::os::signals;
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::KeyStep;

/// A script's next request mostly comes within this time, and waking for it would cost up to a third of a key.
const STAYS_AWAKE: Duration = Duration::from_micros(300);

/// Its processes and folders stay until it is finished or dropped, even after the program has ended.
pub struct SteppedRun {
    /// Dropping this finishes the run.
    requests: Option<Sender<Request>>,
    /// Without the clock the thread sleeps on the terminal, so each request also writes a byte here.
    bell: Option<PipeWriter>,
    answers: Receiver<Result<Standing>>,
    thread: Option<JoinHandle<Result<()>>>,
}

enum Request {
    Step(KeyStep),
    Look,
    SoFar(Sender<Result<SoFar>>),
}

/// What the run's thread has of its owner.
struct Owner {
    requests: Receiver<Request>,
    bell: Option<PipeReader>,
    answers: Sender<Result<Standing>>,
}

impl SteppedRun {
    /// Builds and starts the program of a session of keys, and returns when it first waits or has ended.
    pub fn start(engine: Engine, session: Session) -> Result<(Self, Standing)> {
        let (requests, their_requests) = mpsc::channel();
        let (their_answers, answers) = mpsc::channel();
        let pipe = session.settings.clock.is_none().then(io::pipe).transpose();
        let (their_bell, bell) = pipe.map_err(|error| Error::no_thread(&error))?.unzip();
        let owner = Owner { requests: their_requests, bell: their_bell, answers: their_answers };
        let serve = move || {
            let served = owner.serve(&engine, &session);
            signals::give_way_to_an_ending_signal();
            served
        };
        let thread = thread::Builder::new().name("session".into()).spawn(serve);
        let thread = thread.map_err(|error| Error::no_thread(&error))?;
        let mut run = Self { requests: Some(requests), bell, answers, thread: Some(thread) };
        run.answer().map(|standing| (run, standing))
    }

    /// Returns when the program waits again, or has ended.
    pub fn step(&mut self, step: KeyStep) -> Result<Standing> {
        self.ask(Request::Step(step))
    }

    /// Notices what has happened since the last step.
    pub fn look(&mut self) -> Result<Standing> {
        self.ask(Request::Look)
    }

    pub fn so_far(&mut self) -> Result<SoFar> {
        let (sender, so_far) = mpsc::channel();
        self.ask(Request::SoFar(sender))?;
        so_far.recv().unwrap_or_else(|_| Err(Error::bug()))
    }

    /// Ends every process, and returns when they have gone.
    pub fn finish(&mut self) -> Result<()> {
        (self.requests, self.bell) = (None, None);
        self.thread.take().map_or(Ok(()), |it| it.join().unwrap_or_else(|_| Err(Error::bug())))
    }

    fn ask(&mut self, request: Request) -> Result<Standing> {
        // If the thread has gone, the lack of an answer says why.
        let _ = self.requests.as_ref().map(|requests| requests.send(request));
        let _ = self.bell.as_mut().map(|bell| bell.write_all(&[0]));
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

impl Owner {
    /// The run may stay open while its owner starts others, so no build waits for its end.
    fn serve(&self, engine: &Engine, session: &Session) -> Result<()> {
        let (root, bin_files) = (engine.root(), engine.prepare(session)?);
        let executable = Executable::of(root, &session.settings, &bin_files)?;
        let running = RunningSessions::new(MostAtOnce::for_jobs(Some(1)));
        let mut run = OpenRun::start(root, session, &executable, running.enter())?;
        let mut done = Ok(None);
        while self
            .answers
            .send(done.and_then(|miss| Ok(Standing { miss, ..run.standing()? })))
            .is_ok()
        {
            done = match self.next_request(&mut run)? {
                Some(Request::Step(step)) => run.step(step),
                Some(Request::Look) => run.look().map(|()| None),
                Some(Request::SoFar(to)) => {
                    to.send(run.so_far()).map(|()| None).or(Err(Error::bug()))
                }
                None => break,
            };
        }
        run.finish()
    }

    /// A program that prints meanwhile must not be held up by a full terminal.
    fn next_request(&self, run: &mut OpenRun) -> Result<Option<Request>> {
        let asked_at = Instant::now();
        let request = loop {
            match (self.requests.try_recv(), &self.bell) {
                (Err(TryRecvError::Empty), _) if asked_at.elapsed() < STAYS_AWAKE => {
                    thread::yield_now()
                }
                (Err(TryRecvError::Empty), Some(bell)) if run.goes_on_by_itself() => {
                    run.doze(bell)?
                }
                (received, _) => break received.or_else(|_| self.requests.recv()).ok(),
            }
        };
        let has_rung = |mut bell: &PipeReader| bell.read_exact(&mut [0]).is_ok();
        Ok(request.filter(|_| self.bell.as_ref().is_none_or(has_rung)))
    }
}
