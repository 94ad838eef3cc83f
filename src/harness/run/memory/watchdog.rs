//! Holds the run in progress on one worker, so that it can be taken from a program that hangs.

use std::io;
use std::sync::Mutex;
use std::time::Duration;

use super::priority::Priority;
use crate::harness::program::MemoryTerminal;
use crate::harness::support::stopwatch::Stopwatch;
use crate::harness::support::{interrupt, lock};
use crate::harness::transcript::{
    Actions, Broken, Echo, Ending, Moment, Transcript, TranscriptBuilder, Warning,
};

const STOPPED: &str = "the session was stopped";

#[derive(Default)]
pub struct Watchdog(Mutex<Option<Running>>);

struct Running {
    builder: TranscriptBuilder,
    timeout: Duration,
    since_asked: Stopwatch,
    thread: Priority,
    has_written: bool,
    /// The limit that the program has run into.
    stopped_by: Option<Broken>,
}

impl Watchdog {
    /// Begins a run on this thread.
    pub fn start(&self, builder: TranscriptBuilder, timeout: Duration) {
        *lock(&self.0) = Some(Running {
            builder,
            timeout,
            since_asked: Stopwatch::start(),
            thread: Priority::of_this_thread(),
            has_written: false,
            stopped_by: None,
        });
    }

    /// `None` if the run was taken away before it ended.
    pub fn finish(&self, ending: Ending) -> Option<Transcript> {
        let run = lock(&self.0).take()?;
        Some(run.finish(ending))
    }

    /// Takes the run from a program that has used up its time, or from any on an interruption.
    pub fn take_if_hung(&self) -> Option<Transcript> {
        let is_over =
            |run: &mut Running| interrupt::is_raised() || run.since_asked.now() > run.timeout;
        let run = lock(&self.0).take_if(is_over)?;
        run.thread.lower();
        let ending = Ending::Broken(Broken::TimedOut(run.timeout));
        Some(run.finish(ending))
    }

    /// Does one step of the run, or stops a program whose run is over.
    fn step(&self, step: impl FnOnce(&mut Running) -> Result<(), Broken>) -> io::Result<()> {
        if let Some(run) = lock(&self.0).as_mut()
            && run.stopped_by.is_none()
        {
            match step(run) {
                Ok(()) => return Ok(()),
                Err(limit) => run.stopped_by = Some(limit),
            }
        }
        // A runaway loop may ignore errors, but it cannot ignore being unwound.
        if cfg!(panic = "unwind") && !std::thread::panicking() {
            std::panic::resume_unwind(Box::new(STOPPED));
        }
        Err(io::Error::other(STOPPED))
    }
}

impl MemoryTerminal for Watchdog {
    fn read_line(&self, line: &mut Vec<u8>) -> io::Result<()> {
        self.step(|run| {
            let typed = run.builder.next_line(Echo::Terminal)?.unwrap_or_default();
            line.extend_from_slice(typed.as_bytes());
            run.since_asked = Stopwatch::start();
            match line.strip_suffix(b"\n") {
                Some(text) if run.builder.so_far().screen.is_some() => {
                    if text == Actions::END_OF_INPUT.as_bytes() {
                        line.clear();
                        return Ok(());
                    }
                    run.echo_on_screen(text)
                }
                _ => run.builder.add_output(line),
            }
        })
    }

    fn show(&self, bytes: &[u8]) -> io::Result<()> {
        self.step(|run| {
            run.has_written |= !bytes.is_empty();
            run.builder.add_output(bytes)
        })
    }
}

impl Running {
    /// A terminal shows a typed control as `^[`, so that it does not act on the screen.
    fn echo_on_screen(&mut self, text: &[u8]) -> Result<(), Broken> {
        let mut echo = Vec::with_capacity(text.len());
        for &byte in text {
            if byte.is_ascii_control() && byte != b'\t' {
                echo.extend([b'^', byte ^ 0x40]);
            } else {
                echo.push(byte);
            }
        }
        self.builder.add_output(&echo)?;
        self.builder.mark(Moment::BeforeEnter);
        self.builder.add_output(b"\n")
    }

    /// A limit that the program ran into wins over `ending`, which only followed from it.
    fn finish(mut self, ending: Ending) -> Transcript {
        let ending = self.stopped_by.map_or(ending, Ending::Broken);
        if !self.has_written && ending.broken().is_none() {
            self.builder.warn(Warning::WroteNothing);
        }
        self.builder.finish(ending)
    }
}
