//! Runs a Rust function against in-memory streams that behave like a terminal.

use std::any::Any;
use std::cell::RefCell;
use std::fmt;
use std::io::{self, BufRead, Cursor, LineWriter, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use super::priority::Priority;
use super::{Context, Program, Tape, exit_guard};
use crate::harness::config::expand_root;
use crate::harness::error::{Error, Result};
use crate::harness::interrupt;
use crate::harness::session::Session;
use crate::harness::transcript::{Broken, Echo, Transcript};
use crate::harness::warning::Warning;

/// The run in progress on one worker thread, where a watchdog can see it and take it away.
#[derive(Clone, Default)]
pub struct Watch(Arc<Mutex<Option<Running>>>);

struct Running {
    tape: Tape,
    timeout: Duration,
    last_asked: Instant,
    thread: Priority,
    has_written: bool,
}

impl Watch {
    /// Takes the run from a program that has used up its time, or from any on an interruption.
    pub fn take_if_hung(&self) -> Option<Transcript> {
        let is_over =
            |run: &mut Running| interrupt::is_raised() || run.last_asked.elapsed() > run.timeout;
        let hung = self.lock().take_if(is_over)?;
        hung.thread.lower();
        Some(hung.tape.finish(Err(Broken::TimedOut(hung.timeout))))
    }

    fn lock(&self) -> MutexGuard<'_, Option<Running>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does one step of the run, or stops a program whose run is over.
    fn step(
        &self,
        step: impl FnOnce(&mut Running) -> std::result::Result<(), Broken>,
    ) -> io::Result<()> {
        if let Some(run) = self.lock().as_mut().filter(|run| run.tape.transcript.broken.is_none()) {
            match step(run) {
                Ok(()) => return Ok(()),
                Err(broken) => run.tape.transcript.broken = Some(broken),
            }
        }
        // A runaway loop may ignore errors, but it cannot ignore being unwound.
        if cfg!(panic = "unwind") && !std::thread::panicking() {
            panic::resume_unwind(Box::new("the session was stopped"));
        }
        Err(io::Error::other("the session was stopped"))
    }
}

pub(super) fn run(
    root: &Path,
    program: &Program,
    session: &Session,
    tape: Tape,
    watch: &Watch,
) -> Result<Transcript> {
    let timeout = session.settings.timeout();
    *watch.lock() = Some(Running {
        tape,
        timeout,
        last_asked: Instant::now(),
        thread: Priority::of_this_thread(),
        has_written: false,
    });
    let stream = |capacity| Output(LineWriter::with_capacity(capacity, Screen(watch.clone())));
    let mut context = Context {
        args: session.settings.args.iter().map(|arg| expand_root(arg, root)).collect(),
        input: Input { watch: watch.clone(), line: Cursor::default() },
        // The size of the buffer of Rust's stdout.
        output: stream(1024),
        error: stream(0),
        is_terminal: true,
    };
    let ending = exit_guard::around(&session.name, || {
        catch_panic(|| {
            let status = (program.main)(&mut context);
            let _ = context.output.flush();
            status
        })
    });
    // After a panic the buffer may hold text, and showing it may unwind again.
    let _ = panic::catch_unwind(AssertUnwindSafe(|| drop(context)));
    let Some(run) = watch.lock().take() else {
        return Err(Error::new("the session ended after its time was up", "raise the timeout"));
    };
    let mut transcript = run.tape.finish(ending);
    if !run.has_written && transcript.broken.is_none() {
        transcript.warn(Warning::WroteNothing);
    }
    Ok(transcript)
}

thread_local! {
    /// `Some` while this thread runs a program; then where that last panicked.
    static PANIC_PLACE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Turns a panic into a cause for the report, and keeps it off the real stderr.
fn catch_panic(main: impl FnOnce() -> i32) -> std::result::Result<i32, Broken> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let noted = PANIC_PLACE.try_with(|place| {
                let here = info.location().map(|location| format!(" at {location}"));
                place.borrow_mut().as_mut().map(|place| *place = here.unwrap_or_default())
            });
            if noted != Ok(Some(())) || cfg!(panic = "abort") {
                usual(info);
            }
        }));
    });
    PANIC_PLACE.set(Some(String::new()));
    let result = panic::catch_unwind(AssertUnwindSafe(main));
    let place = PANIC_PLACE.take().unwrap_or_default();
    result
        .map_err(|payload| Broken::Panicked(format!("panicked{place}: {}", message_of(&*payload))))
}

fn message_of(payload: &(dyn Any + Send)) -> String {
    let formatted = || payload.downcast_ref::<String>().map(String::as_str);
    let message = payload.downcast_ref::<&str>().copied().or_else(formatted);
    message.unwrap_or("no message").chars().take(2000).collect()
}

/// An in-memory program's input. Each read hands over at most one line, and echoes it.
pub struct Input {
    watch: Watch,
    line: Cursor<Vec<u8>>,
}

impl BufRead for Input {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.line.fill_buf()?.is_empty() {
            self.line.set_position(0);
            let line = self.line.get_mut();
            line.clear();
            self.watch.step(|run| {
                line.extend_from_slice(
                    run.tape.next_line(Echo::Terminal)?.unwrap_or_default().as_bytes(),
                );
                run.last_asked = Instant::now();
                run.tape.show(line)
            })?;
        }
        self.line.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.line.consume(amount);
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !buffer.is_empty() {
            self.fill_buf()?;
        }
        self.line.read(buffer)
    }
}

/// An in-memory program's output, which goes to the session's screen.
pub struct Output(LineWriter<Screen>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

struct Screen(Watch);

impl Write for Screen {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.step(|run| {
            run.has_written |= !bytes.is_empty();
            run.tape.show(bytes)
        })?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Input").finish_non_exhaustive()
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Output").finish_non_exhaustive()
    }
}
