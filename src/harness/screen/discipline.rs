//! Follows what the kernel makes of typed bytes, by the terminal's modes.

use super::{Control, Modes, SignalKey};

#[derive(Default)]
pub struct Discipline {
    /// How many bytes of a line the terminal holds back, at most.
    pub gathered: usize,
    /// This holds from Ctrl-S until Ctrl-Q.
    pub is_output_stopped: bool,
    /// This holds after Ctrl-V.
    is_next_literal: bool,
    /// These keys have been typed. A program that reads single keys may raise their signals itself.
    pub signal_keys: Vec<SignalKey>,
}

/// A terminal shows a typed control like `^[`, so that it does not act on the screen.
pub fn echo_of(typed: &[u8]) -> Vec<u8> {
    let mut echo = Vec::with_capacity(typed.len());
    for &byte in typed {
        if byte.is_ascii_control() && byte != b'\t' {
            echo.extend([b'^', byte ^ b'@']);
        } else {
            echo.push(byte);
        }
    }
    echo
}

impl Discipline {
    /// The signal that `byte` would raise now.
    pub fn signal_for(&self, byte: u8, modes: &Modes) -> Option<SignalKey> {
        match modes.control_for(byte) {
            Some(Control::Signal(key)) if !self.is_next_literal => Some(key),
            _ => None,
        }
    }

    pub fn follow(&mut self, byte: u8, modes: &Modes) {
        if std::mem::take(&mut self.is_next_literal) {
            self.gathered += 1;
            return;
        }
        let meant = self.signal_for(byte, modes).or(SignalKey::usually(byte));
        self.signal_keys.extend(meant.filter(|key| !self.signal_keys.contains(key)));
        self.is_output_stopped &= !modes.any_key_resumes;
        let is_enter = byte == b'\n' || (byte == b'\r' && modes.cr_is_enter);
        match modes.control_for(byte) {
            Some(Control::StopOutput) => self.is_output_stopped = true,
            Some(Control::ResumeOutput) => self.is_output_stopped = false,
            Some(Control::Signal(_)) => {
                self.is_output_stopped = false;
                self.gathered = if modes.signals_flush { 0 } else { self.gathered };
            }
            _ if is_enter || !modes.gathers_lines => self.gathered = 0,
            Some(Control::EndLine) => self.gathered = 0,
            Some(Control::Erase) => self.gathered = self.gathered.saturating_sub(1),
            Some(Control::TakeNextLiterally) => self.is_next_literal = true,
            None => self.gathered += 1,
        }
    }
}
