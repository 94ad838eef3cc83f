//! An in-memory program's input and output, which behave like a terminal's.

use std::fmt;
use std::io::{self, BufRead, Cursor, LineWriter, Read, Write};
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// The size of the buffer of Rust's stdout.
const STDOUT_BUFFER: usize = 1024;

/// What the streams of one run lead to. The bounds keep them usable on any thread.
pub trait MemoryTerminal: Send + Sync + RefUnwindSafe {
    /// Adds the next line to `line` and echoes it. At the end of input it adds nothing.
    fn read_line(&self, line: &mut Vec<u8>) -> io::Result<()>;

    fn show(&self, bytes: &[u8]) -> io::Result<()>;
}

/// An in-memory program's input. Each read hands over at most one line, and echoes it.
pub struct Input {
    terminal: Arc<dyn MemoryTerminal>,
    line: Cursor<Vec<u8>>,
}

impl Input {
    pub(crate) fn new(terminal: Arc<dyn MemoryTerminal>) -> Self {
        Self { terminal, line: Cursor::default() }
    }

    pub(crate) fn terminal(&self) -> Arc<dyn MemoryTerminal> {
        Arc::clone(&self.terminal)
    }
}

impl BufRead for Input {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.line.fill_buf()?.is_empty() {
            self.line.set_position(0);
            self.line.get_mut().clear();
            self.terminal.read_line(self.line.get_mut())?;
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
pub struct Output(LineWriter<Unbuffered>);

impl Output {
    pub(crate) fn like_stdout(terminal: Arc<dyn MemoryTerminal>) -> Self {
        Self(LineWriter::with_capacity(STDOUT_BUFFER, Unbuffered(terminal)))
    }

    pub(crate) fn like_stderr(terminal: Arc<dyn MemoryTerminal>) -> Self {
        Self(LineWriter::with_capacity(0, Unbuffered(terminal)))
    }
}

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

struct Unbuffered(Arc<dyn MemoryTerminal>);

impl Write for Unbuffered {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.show(bytes)?;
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
