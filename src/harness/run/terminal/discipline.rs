//! Follows what the kernel makes of typed bytes, by the terminal's modes. There is no I/O here.

use rustix::process::Signal;
use rustix::termios::{InputModes, LocalModes, SpecialCodeIndex as Code, Termios};

/// A terminal that gathers a line silently drops what comes after this many bytes.
pub const LONGEST_LINE: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };

pub const SUSPEND: SignalKey =
    SignalKey { usual_byte: 0x1a, code: Code::VSUSP, signal: Signal::TSTP, name: "TSTP" };
const SIGNAL_KEYS: [SignalKey; 3] = [
    SignalKey { usual_byte: 0x03, code: Code::VINTR, signal: Signal::INT, name: "INT" },
    SignalKey { usual_byte: 0x1c, code: Code::VQUIT, signal: Signal::QUIT, name: "QUIT" },
    SUSPEND,
];

/// A key for which a terminal raises a signal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SignalKey {
    usual_byte: u8,
    code: Code,
    pub signal: Signal,
    pub name: &'static str,
}

#[derive(Default)]
pub struct Discipline {
    /// How many bytes of a line the terminal holds back, at most.
    pub gathered: usize,
    /// After Ctrl-S, until Ctrl-Q.
    pub is_output_stopped: bool,
    /// After Ctrl-V.
    is_next_literal: bool,
    /// Those that have been typed. A program that reads single keys may raise their signals itself.
    pub signal_keys: Vec<SignalKey>,
}

/// Whether it raises a signal in the usual modes.
pub fn is_signal_key(byte: u8) -> bool {
    SIGNAL_KEYS.iter().any(|key| key.usual_byte == byte)
}

impl Discipline {
    /// The signal that `byte` would raise now.
    pub fn signal_for(&self, byte: u8, modes: &Termios) -> Option<SignalKey> {
        let may_raise = modes.local_modes.contains(LocalModes::ISIG) && !self.is_next_literal;
        SIGNAL_KEYS.into_iter().find(|key| may_raise && is_set_to(modes, key.code, byte))
    }

    pub fn follow(&mut self, typed: &[u8], modes: &Termios) {
        for &byte in typed {
            self.follow_byte(byte, modes);
        }
    }

    fn follow_byte(&mut self, byte: u8, modes: &Termios) {
        let has = |mode: LocalModes| modes.local_modes.contains(mode);
        let is = |code: Code| is_set_to(modes, code, byte);
        let raised = self.signal_for(byte, modes);
        if std::mem::take(&mut self.is_next_literal) {
            self.gathered += 1;
            return;
        }
        let meant = raised.or(SIGNAL_KEYS.into_iter().find(|key| key.usual_byte == byte));
        self.signal_keys.extend(meant.filter(|key| !self.signal_keys.contains(key)));
        if modes.input_modes.contains(InputModes::IXON) && (is(Code::VSTART) || is(Code::VSTOP)) {
            self.is_output_stopped = !is(Code::VSTART);
            return;
        }
        if raised.is_some() || modes.input_modes.contains(InputModes::IXANY) {
            self.is_output_stopped = false;
        }
        let is_enter =
            byte == b'\n' || (byte == b'\r' && modes.input_modes.contains(InputModes::ICRNL));
        if raised.is_some() {
            self.gathered = if has(LocalModes::NOFLSH) { self.gathered } else { 0 };
        } else if !has(LocalModes::ICANON)
            || is_enter
            || [Code::VEOF, Code::VEOL, Code::VKILL].into_iter().any(is)
        {
            self.gathered = 0;
        } else if is(Code::VERASE) || (has(LocalModes::IEXTEN) && is(Code::VWERASE)) {
            self.gathered = self.gathered.saturating_sub(1);
        } else if has(LocalModes::IEXTEN) && is(Code::VLNEXT) {
            self.is_next_literal = true;
        } else {
            self.gathered += 1;
        }
    }
}

fn is_set_to(modes: &Termios, code: Code, byte: u8) -> bool {
    modes.special_codes[code] == byte && byte != libc::_POSIX_VDISABLE
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::run::terminal::pty::Pty;
    use crate::harness::screen::Size;

    #[test]
    fn it_follows_the_usual_modes() {
        let modes = Pty::open(Some(Size::USUAL)).unwrap().modes().unwrap();
        // What is typed; the bytes held back; whether output is stopped; whether ^C would signal.
        for (typed, gathered, is_stopped, raises) in [
            ("a\tb\x1b[A", 6, false, true),
            ("ab\x7f\x7f\x7fc", 1, false, true),
            ("ab\rc", 1, false, true),
            ("ab\x15", 0, false, true),
            ("a\x13b", 2, true, true),
            ("\x13\x11", 0, false, true),
            ("a\x13\x03", 0, false, true),
            ("\x16", 0, false, false),
            ("\x16\x13\x16\r\x16\x16", 3, false, true),
        ] {
            let mut line = Discipline::default();
            line.follow(typed.as_bytes(), &modes);
            let got = (line.gathered, line.is_output_stopped, line.signal_for(3, &modes).is_some());
            assert_eq!(got, (gathered, is_stopped, raises), "{typed:?}");
        }
    }
}
