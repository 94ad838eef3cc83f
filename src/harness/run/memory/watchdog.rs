//! Holds the run in progress on one worker, so that it can be taken from a program that hangs.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::harness::corpus::config::Settings;
use crate::harness::os::priority::Priority;
use crate::harness::program::MemoryTerminal;
use crate::harness::screen::echo_of;
use crate::harness::support::stopwatch::Stopwatch;
use crate::harness::support::{interrupt, lock};
use crate::harness::transcript::{
    Action, Actions, AtEnd, Broken, Echo, Ending, Moment, Transcript, TranscriptBuilder, Warning,
};

const STOPPED: &str = "the session was stopped";

#[derive(Default)]
pub struct Watchdog {
    running: Mutex<Option<Running>>,
    runs: AtomicU64,
    has_taken_a_run: AtomicBool,
}

/// The way from a program's streams to its own run. A stream that outlives the run, on another
/// thread or in a `static`, must not reach the worker's next one.
struct Connection {
    watchdog: Arc<Watchdog>,
    run: u64,
}

struct Running {
    number: u64,
    at_end: AtEnd,
    builder: TranscriptBuilder,
    timeout: Duration,
    since_asked: Stopwatch,
    thread: Priority,
    has_args: bool,
    has_written: bool,
    /// This is set once the program has run into a limit, or out of lines.
    cut_short: Option<Ending>,
}

impl Watchdog {
    /// Begins a run on this thread.
    pub fn start(
        self: &Arc<Self>,
        builder: TranscriptBuilder,
        settings: &Settings,
    ) -> Arc<dyn MemoryTerminal> {
        let number = self.runs.fetch_add(1, Ordering::Relaxed);
        *lock(&self.running) = Some(Running {
            number,
            at_end: settings.at_end,
            builder,
            timeout: settings.timeout,
            since_asked: Stopwatch::start(),
            thread: Priority::of_this_thread(),
            has_args: !settings.args.is_empty(),
            has_written: false,
            cut_short: None,
        });
        Arc::new(Connection { watchdog: Arc::clone(self), run: number })
    }

    /// Returns `None` if the run was taken away before it ended.
    pub fn finish(&self, ending: Ending) -> Option<Transcript> {
        let run = lock(&self.running).take()?;
        Some(run.finish(ending))
    }

    /// Takes the run from a program that has used up its time, or from any on an interruption.
    pub fn take_if_hung(&self) -> Option<Transcript> {
        let is_over =
            |run: &mut Running| interrupt::is_raised() || run.since_asked.now() > run.timeout;
        let run = lock(&self.running).take_if(is_over)?;
        self.has_taken_a_run.store(true, Ordering::Relaxed);
        run.thread.lower();
        let ending = Ending::Broken(Broken::TimedOut(run.timeout));
        Some(run.finish(ending))
    }
}

impl Connection {
    /// Does one step of the run, or stops a program whose run is over.
    fn step(&self, step: impl FnOnce(&mut Running) -> Result<(), Ending>) -> io::Result<()> {
        match lock(&self.watchdog.running).as_mut().filter(|run| run.number == self.run) {
            Some(run) if run.cut_short.is_none() => match step(run) {
                Ok(()) => return Ok(()),
                Err(ending) => run.cut_short = Some(ending),
            },
            // The program has returned. A stream that it left behind may be dropped anywhere.
            None if !self.watchdog.has_taken_a_run.load(Ordering::Relaxed) => {
                return Err(io::Error::other(STOPPED));
            }
            _ => {}
        }
        // A runaway loop may ignore errors, but it cannot ignore being unwound.
        if cfg!(panic = "unwind") && !std::thread::panicking() {
            std::panic::resume_unwind(Box::new(STOPPED));
        }
        Err(io::Error::other(STOPPED))
    }
}

impl MemoryTerminal for Connection {
    fn read_line(&self, line: &mut Vec<u8>) -> io::Result<()> {
        self.step(|run| {
            // Keys for a program in memory are refused when their file is read.
            if let Some(Action::Line(typed)) = run.builder.next_action(Echo::Terminal)? {
                line.extend_from_slice(typed.as_bytes());
                line.push(b'\n');
            }
            if line.is_empty() && run.at_end == AtEnd::Stop {
                return Err(Ending::Stopped);
            }
            run.since_asked = Stopwatch::start();
            match line.strip_suffix(b"\n") {
                Some(text) if run.builder.so_far().screen.is_some() => {
                    if text == Actions::END_OF_INPUT.as_bytes() {
                        line.clear();
                        return Ok(());
                    }
                    Ok(run.echo_on_screen(text)?)
                }
                _ => Ok(run.builder.add_output(line)?),
            }
        })
    }

    fn show(&self, bytes: &[u8]) -> io::Result<()> {
        self.step(|run| {
            run.has_written |= !bytes.is_empty();
            run.builder.add_output(bytes)?;
            run.builder.let_driver_watch();
            Ok(())
        })
    }
}

impl Running {
    fn echo_on_screen(&mut self, text: &[u8]) -> Result<(), Broken> {
        self.builder.add_output(&echo_of(text))?;
        self.builder.mark(Moment::BeforeEnter);
        self.builder.add_output(b"\n")
    }

    /// What cut the run short wins over `ending`, which only followed from it.
    fn finish(mut self, ending: Ending) -> Transcript {
        let ending = self.cut_short.unwrap_or(ending);
        let has_asked = !self.builder.so_far().actions.log().is_empty();
        // A command that takes arguments and asks nothing often has nothing to say.
        let may_be_silent = self.has_args && !has_asked;
        if !self.has_written && !may_be_silent && ending.broken().is_none() {
            self.builder.warn(Warning::WroteNothing);
        }
        self.builder.finish(ending)
    }
}
