//! A person using a program as it is: each key goes to it, and its screen is drawn for them.

use std::collections::VecDeque;

use super::keyboard;
use super::painter::Painter;
use crate::harness::corpus::Session;
use crate::harness::os::raw_terminal::RawTerminal;
use crate::harness::os::signals::{self, OnSignal};
use crate::harness::screen::{Emulator, Key, Size, Window};
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{Action, Driver, Echo, Manner, Transcript};

/// As in telnet. Every other key, Ctrl-C too, belongs to the program.
const LEAVE: Key = Key::ctrl(']');
const MOST_AT_ONCE: usize = 4096;

pub struct KeyRecorder {
    terminal: RawTerminal,
    emulator: Emulator,
    painter: Painter,
    allows_lines: bool,
    /// How much of the output has been drawn.
    shown: usize,
    /// Pressed, and not yet sent.
    keys: VecDeque<Key>,
}

impl KeyRecorder {
    /// `session` is as the user named it: one that is named as keys is never saved as lines.
    pub fn new(session: &Session, size: Size) -> Result<Self> {
        let emulator = Emulator::new(size, session.settings.edition)?;
        signals::catch(OnSignal::End);
        Ok(Self {
            terminal: RawTerminal::enter()?,
            emulator,
            painter: Painter::default(),
            allows_lines: !session.is_keys(),
            shown: 0,
            keys: VecDeque::new(),
        })
    }
}

impl Driver for KeyRecorder {
    fn manner(&self) -> Manner {
        Manner::Presses { allows_lines: self.allows_lines }
    }

    fn next_action(&mut self, _: &Transcript, _: Option<&Window>, _: Echo) -> Option<Action<'_>> {
        self.keys.pop_front().map(Action::Press)
    }

    fn peek(&self, skipped: usize) -> Option<Action<'_>> {
        self.keys.get(skipped).copied().map(Action::Press)
    }

    fn read_keyboard(&mut self) -> Result<bool> {
        let keys = keyboard::read_keys(&self.terminal, MOST_AT_ONCE)
            .ok_or_else(|| Error::new("the terminal was closed", "nothing was saved"))?;
        self.keys.extend(keys.iter().take_while(|key| **key != LEAVE));
        Ok(!keys.contains(&LEAVE))
    }

    fn watch(&mut self, so_far: &Transcript) {
        let unseen = &so_far.output[std::mem::replace(&mut self.shown, so_far.output.len())..];
        // The run has an emulator too, and is broken by the same limit.
        if self.emulator.feed(unseen).is_ok() {
            let scrolled = self.emulator.take_scrolled();
            self.terminal.draw(&self.painter.update(scrolled, self.emulator.window()));
        }
    }

    fn finish(&mut self, run: &Transcript) -> usize {
        self.watch(run);
        0
    }
}

impl Drop for KeyRecorder {
    fn drop(&mut self) {
        self.terminal.draw(&self.painter.leave());
    }
}
