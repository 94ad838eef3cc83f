//! A person using a program as it is: each key and click goes to it, and its screen is drawn for them.

use std::time::Duration;

use super::keyboard;
use super::painter::Painter;
use super::strokes::Strokes;
use crate::harness::corpus::Session;
use crate::harness::os::raw_terminal::{self, RawTerminal};
use crate::harness::os::signals::{self, OnSignal};
use crate::harness::screen::input::Encoding;
use crate::harness::screen::input::decoding::Input;
use crate::harness::screen::{Emulator, Key, Size, Window, Wishes};
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{Action, Driver, Echo, Manner, Stroke, Transcript, Warning};

/// This key leaves, as in telnet. Every other key, Ctrl-C too, belongs to the program.
const LEAVE: Key = Key::ctrl(']');
const MOST_AT_ONCE: usize = 4096;
/// After this, a click is no double one, and a pointer that has stopped is hovering.
const MOUSE_AT_REST: Duration = Duration::from_millis(250);

pub struct KeyRecorder {
    terminal: RawTerminal,
    emulator: Emulator,
    painter: Painter,
    allows_lines: bool,
    /// How much of the output has been drawn.
    shown: usize,
    /// What the person's terminal has been asked for.
    asked: Wishes,
    /// These strokes are not yet sent.
    strokes: Strokes,
    sent: Option<Stroke>,
}

impl KeyRecorder {
    /// `session` is as the user named it: one that is named as keys is never saved as lines.
    pub fn new(session: &Session, size: Size) -> Result<Self> {
        let emulator = Emulator::new(size, session.settings.edition)?;
        signals::catch(OnSignal::End);
        let mut recorder = Self {
            terminal: RawTerminal::enter()?,
            emulator,
            painter: Painter::default(),
            allows_lines: !session.is_keys(),
            shown: 0,
            asked: Wishes::default(),
            strokes: Strokes::default(),
            sent: None,
        };
        recorder.ask_for_what_the_program_wants();
        Ok(recorder)
    }

    /// Asks the person's terminal for input in forms that can always be read. The run encodes each
    /// input anew.
    fn ask_for_what_the_program_wants(&mut self) {
        let wanted = self.emulator.wishes();
        let asked = Wishes {
            kitty: wanted.kitty.min(1),
            encoding: wanted.tracking.map(|_| Encoding::Sgr),
            // A paste can be no part of a session of lines.
            brackets_paste: wanted.brackets_paste || !self.allows_lines,
            ..wanted
        };
        if asked != self.asked {
            self.terminal.set_modes(
                &asked.sequences_from(&self.asked),
                Wishes::default().sequences_from(&asked),
            );
            self.asked = asked;
        }
    }
}

impl Driver for KeyRecorder {
    fn manner(&self) -> Manner {
        Manner::Presses { allows_lines: self.allows_lines }
    }

    fn next_action(&mut self, _: &Transcript, _: Option<&Window>, _: Echo) -> Option<Action<'_>> {
        self.sent = self.strokes.done.pop_front();
        self.sent.as_ref().map(Action::Press)
    }

    fn peek(&self, skipped: usize) -> Option<Action<'_>> {
        self.strokes.done.get(skipped).map(Action::Press)
    }

    fn read_keyboard(&mut self, warnings: &mut Vec<Warning>) -> Result<bool> {
        loop {
            let inputs = keyboard::read_inputs(&self.terminal, MOST_AT_ONCE)
                .ok_or_else(|| Error::new("the terminal was closed", "nothing was saved"))?;
            let is_leaving = inputs.contains(&Input::Key(LEAVE));
            for input in inputs.into_iter().take_while(|input| *input != Input::Key(LEAVE)) {
                self.strokes.add(input, self.asked.tracking);
            }
            if is_leaving
                || !self.strokes.is_undecided()
                || !self.terminal.has_input_within(MOUSE_AT_REST)
            {
                self.strokes.decide();
                warnings.append(&mut self.strokes.warnings);
                return Ok(!is_leaving);
            }
        }
    }

    fn watch(&mut self, so_far: &Transcript) {
        let unseen = &so_far.output[std::mem::replace(&mut self.shown, so_far.output.len())..];
        // The run has an emulator too, and is broken by the same limit.
        if self.emulator.feed(unseen).is_ok() {
            let scrolled = self.emulator.take_scrolled();
            self.terminal.draw(&self.painter.update(scrolled, self.emulator.window()));
            self.ask_for_what_the_program_wants();
            if let Some(own) = self.asked.tracking.and_then(|_| raw_terminal::size()) {
                self.terminal.draw(&self.painter.move_to_top(own.rows.into()));
            }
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
