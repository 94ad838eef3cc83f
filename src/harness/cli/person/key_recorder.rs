//! A person using a program as it is: each key goes to it, and its screen is drawn for them.

use std::io;

use super::keyboard;
use super::painter::Painter;
use crate::harness::corpus::Session;
use crate::harness::screen::{Emulator, Scrollback};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::interrupt::{self, OnSignal};
use crate::harness::support::raw_terminal::RawTerminal;
use crate::harness::transcript::{Key, Person, Size, Typed};

/// As in telnet. Every other key, Ctrl-C too, belongs to the program.
const LEAVE: Key = Key::ctrl(']');
const MOST_AT_ONCE: usize = 4096;

pub struct KeyRecorder {
    terminal: RawTerminal,
    emulator: Emulator,
    painter: Painter,
    allows_lines: bool,
}

impl KeyRecorder {
    /// `session` is as the user named it: one that is named as keys is never saved as lines.
    pub fn new(session: &Session, size: Size) -> Result<Self> {
        let emulator = Emulator::new(size, Scrollback::Kept)?;
        interrupt::catch_signals(OnSignal::End);
        Ok(Self {
            terminal: RawTerminal::enter()?,
            emulator,
            painter: Painter::default(),
            allows_lines: !session.is_keys(),
        })
    }

    /// Of the person's own terminal, if it is known to be smaller than `wanted`.
    pub fn size_if_under(wanted: Size) -> Option<Size> {
        let own = rustix::termios::tcgetwinsize(io::stdin()).ok()?;
        let size = Size { columns: own.ws_col, rows: own.ws_row };
        (size.rows > 0 && (size.rows < wanted.rows || size.columns < wanted.columns))
            .then_some(size)
    }
}

impl Person for KeyRecorder {
    fn show(&mut self, output: &[u8]) {
        // The run has an emulator too, and is broken by the same limit.
        if self.emulator.feed(output).is_ok() {
            let scrolled = self.emulator.take_scrolled();
            self.terminal.draw(&self.painter.update(scrolled, self.emulator.window()));
        }
    }

    fn read_keys(&mut self) -> Result<Typed> {
        let mut keys = keyboard::read_keys(&self.terminal, MOST_AT_ONCE)
            .ok_or_else(|| Error::new("the terminal was closed", "nothing was saved"))?;
        let leave = keys.iter().position(|key| *key == LEAVE);
        keys.truncate(leave.unwrap_or(keys.len()));
        Ok(Typed { keys, is_last: leave.is_some() })
    }

    fn allows_lines(&self) -> bool {
        self.allows_lines
    }
}

impl Drop for KeyRecorder {
    fn drop(&mut self) {
        self.terminal.draw(&self.painter.leave());
    }
}
