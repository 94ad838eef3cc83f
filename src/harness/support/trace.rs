//! The log that `--trace` asks for, with a line for each look at a program and each decision.
//!
//! No line may hold a key, a typed line, a text of a step or any output, since any could be a secret.

use std::fmt::{Arguments, Write as _};
use std::fs::File;
use std::io::{self, Write};
use std::sync::Mutex;
use std::time::Instant;

use super::lock;
use super::visible::visible;

/// A run hands its lines over in pieces of this size, so that those of a short one stay together.
const PIECE: usize = 64 << 10;

/// Once tracing has begun, this is the file of all runs, or the first error in writing it.
static LOG: Mutex<Option<io::Result<File>>> = Mutex::new(None);

/// The lines of one run.
pub struct RunTrace(Option<Lines>);

struct Lines {
    session: String,
    started: Instant,
    text: String,
}

/// Has every later run of this process add its lines to `file`.
#[cfg(feature = "cli")]
pub fn begin(file: File) {
    *lock(&LOG) = Some(Ok(file));
}

/// Ends the tracing, and gives the file back.
#[cfg(feature = "cli")]
pub fn end() -> Option<io::Result<File>> {
    lock(&LOG).take()
}

impl RunTrace {
    pub fn of(session: &str) -> Self {
        let lines =
            || Lines { session: visible(session), started: Instant::now(), text: String::new() };
        Self(lock(&LOG).is_some().then(lines))
    }

    pub fn add(&mut self, line: Arguments) {
        let Some(lines) = &mut self.0 else { return };
        let milliseconds = lines.started.elapsed().as_secs_f64() * 1000.0;
        let _ = writeln!(lines.text, "{} {milliseconds:9.3} ms  {line}", lines.session);
        if lines.text.len() >= PIECE {
            lines.hand_over();
        }
    }
}

impl Lines {
    fn hand_over(&mut self) {
        let mut log = lock(&LOG);
        if let Some(Ok(file)) = &mut *log
            && let Err(error) = file.write_all(self.text.as_bytes())
        {
            *log = Some(Err(error));
        }
        self.text.clear();
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        self.hand_over();
    }
}
