//! Has the runner's own terminal pass on single keys, and puts it back however the runner ends.

use std::cell::Cell;
use std::io::{self, stdin};
use std::sync::Mutex;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcsetattr};

use crate::harness::screen::Size;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::lock;

pub const IS_AVAILABLE: bool = true;
const SHOW_CURSOR: &[u8] = b"\x1b[?25h";

static CHANGES: Mutex<Option<Changes>> = Mutex::new(None);

struct Changes {
    usual_modes: Termios,
    may_hide_cursor: bool,
    /// What turns off the modes that have been set.
    undo: String,
}

/// The terminal is raw for as long as this lives. The caller sees to it that signals are caught.
pub struct RawTerminal {
    /// How many bytes are left of what was typed before, when the terminal made LF of Enter.
    typed_ahead: Cell<usize>,
}

impl RawTerminal {
    pub fn enter() -> Result<Self> {
        let failed = |error| Error::io("set up", "the terminal", &io::Error::from(error));
        let mut changes = lock(&CHANGES);
        let usual_modes = tcgetattr(stdin()).map_err(failed)?;
        let mut raw = usual_modes.clone();
        raw.make_raw();
        tcsetattr(stdin(), OptionalActions::Now, &raw).map_err(failed)?;
        *changes = Some(Changes { usual_modes, may_hide_cursor: false, undo: String::new() });
        let typed_ahead = rustix::io::ioctl_fionread(stdin()).unwrap_or(0) as usize;
        Ok(Self { typed_ahead: typed_ahead.into() })
    }

    /// Writes to stdout, unless the terminal has been put back. The cursor may be left hidden.
    pub fn draw(&self, text: &str) {
        if let Some(changes) = lock(&CHANGES).as_mut() {
            changes.may_hide_cursor = true;
            write(text.as_bytes());
        }
    }

    /// Writes `sequences`, and has `undo` written however the runner ends.
    pub fn set_modes(&self, sequences: &str, undo: String) {
        if let Some(changes) = lock(&CHANGES).as_mut() {
            changes.undo = undo;
            write(sequences.as_bytes());
        }
    }

    pub fn has_input_within(&self, time: Duration) -> bool {
        let mut keyboard = [PollFd::from_borrowed_fd(rustix::stdio::stdin(), PollFlags::IN)];
        poll(&mut keyboard, Timespec::try_from(time).ok().as_ref()) == Ok(1)
    }

    /// Waits for input. It is empty once the terminal has gone.
    pub fn read(&self, most: usize) -> Vec<u8> {
        let mut bytes = vec![0; most];
        let length = rustix::io::retry_on_intr(|| rustix::io::read(stdin(), &mut bytes[..]));
        bytes.truncate(length.unwrap_or(0));
        let ahead = self.typed_ahead.get().min(bytes.len());
        self.typed_ahead.set(self.typed_ahead.get() - ahead);
        bytes[..ahead].iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b'\r');
        bytes
    }
}

impl Drop for RawTerminal {
    fn drop(&mut self) {
        restore();
    }
}

/// Gives the size of the runner's own terminal, if it is known.
pub fn size() -> Option<Size> {
    let own = rustix::termios::tcgetwinsize(stdin()).ok()?;
    (own.ws_row > 0).then_some(Size { columns: own.ws_col, rows: own.ws_row })
}

pub fn without_echo<T>(read: impl FnOnce() -> T) -> T {
    let Ok(usual) = tcgetattr(stdin()) else { return read() };
    let mut hidden = usual.clone();
    hidden.local_modes -= LocalModes::ECHO;
    let _ = tcsetattr(stdin(), OptionalActions::Now, &hidden);
    let line = read();
    let _ = tcsetattr(stdin(), OptionalActions::Now, &usual);
    line
}

pub fn restore() {
    if let Some(Changes { usual_modes, may_hide_cursor, undo }) = lock(&CHANGES).take() {
        write(undo.as_bytes());
        if may_hide_cursor {
            write(SHOW_CURSOR);
        }
        let _ = tcsetattr(stdin(), OptionalActions::Now, &usual_modes);
    }
}

fn write(bytes: &[u8]) {
    use io::Write;
    let mut out = io::stdout().lock();
    let _ = out.write_all(bytes).and_then(|()| out.flush());
}
