//! A key with its modifiers: its name in Vim's notation, and the bytes that a plain xterm sends for it.

use std::fmt::{self, Display};

use crate::harness::screen::SignalKey;

const ESC: u8 = 0x1b;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub code: Code,
    pub modifiers: Modifiers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    Char(char),
    Enter,
    Tab,
    Esc,
    Backspace,
    /// Sent with this last letter, in a form that depends on `CursorKeys`.
    Cursor(char),
    /// F1 to F4, by their last letter.
    Function(char),
    /// Sent as this number and `~`.
    Numbered(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    pub ctrl: bool,
    pub alt: bool,
    pub shift: bool,
}

/// Which of two forms the program has asked the arrows, Home and End to be sent in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum CursorKeys {
    #[default]
    Normal,
    Application,
}

/// The first name of a code is the one that is written.
pub const NAMES: [(&str, Code); 31] = [
    ("Enter", Code::Enter),
    ("CR", Code::Enter),
    ("Tab", Code::Tab),
    ("Esc", Code::Esc),
    ("Space", Code::Char(' ')),
    ("BS", Code::Backspace),
    ("Del", Code::Numbered(3)),
    ("Insert", Code::Numbered(2)),
    ("Up", Code::Cursor('A')),
    ("Down", Code::Cursor('B')),
    ("Left", Code::Cursor('D')),
    ("Right", Code::Cursor('C')),
    ("Home", Code::Cursor('H')),
    ("End", Code::Cursor('F')),
    ("PageUp", Code::Numbered(5)),
    ("PageDown", Code::Numbered(6)),
    ("F1", Code::Function('P')),
    ("F2", Code::Function('Q')),
    ("F3", Code::Function('R')),
    ("F4", Code::Function('S')),
    ("F5", Code::Numbered(15)),
    ("F6", Code::Numbered(17)),
    ("F7", Code::Numbered(18)),
    ("F8", Code::Numbered(19)),
    ("F9", Code::Numbered(20)),
    ("F10", Code::Numbered(21)),
    ("F11", Code::Numbered(23)),
    ("F12", Code::Numbered(24)),
    ("lt", Code::Char('<')),
    ("gt", Code::Char('>')),
    ("hash", Code::Char('#')),
];

/// The keys that send one control character.
const CONTROLS: [(Code, char); 4] =
    [(Code::Enter, '\r'), (Code::Tab, '\t'), (Code::Esc, '\x1b'), (Code::Backspace, '\x7f')];

impl Code {
    /// Returns `None` for a control that no key sends alone, and for a byte order mark.
    pub fn of_character(character: char) -> Option<Self> {
        let control = CONTROLS.into_iter().find(|(_, sent)| *sent == character);
        let is_text = !character.is_control() && character != '\u{feff}';
        control.map(|(code, _)| code).or(is_text.then_some(Self::Char(character)))
    }

    pub(super) fn character(self) -> Option<char> {
        match self {
            Self::Char(character) => Some(character),
            _ => CONTROLS.into_iter().find(|(code, _)| *code == self).map(|(_, sent)| sent),
        }
    }
}

impl Modifiers {
    /// Gives the bits as every protocol numbers them.
    pub fn bits(self) -> u8 {
        u8::from(self.shift) + 2 * u8::from(self.alt) + 4 * u8::from(self.ctrl)
    }

    pub fn of_bits(bits: u8) -> Self {
        Self { shift: bits & 1 != 0, alt: bits & 2 != 0, ctrl: bits & 4 != 0 }
    }
}

impl Key {
    pub const ENTER: Self = Self::plain(Code::Enter);
    pub const END_OF_INPUT: Self = Self::ctrl('d');

    pub const fn plain(code: Code) -> Self {
        Self { code, modifiers: Modifiers { ctrl: false, alt: false, shift: false } }
    }

    pub const fn ctrl(character: char) -> Self {
        let modifiers = Modifiers { ctrl: true, alt: false, shift: false };
        Self { code: Code::Char(character), modifiers }
    }

    /// The character that it types, if it is such a key.
    pub fn text(self) -> Option<char> {
        match self.code {
            Code::Char(character) if self.modifiers == Modifiers::default() => Some(character),
            _ => None,
        }
    }

    /// Whether it raises a signal in a terminal's usual modes.
    pub fn raises_signal(self) -> bool {
        matches!(self.plain_bytes(CursorKeys::Normal)[..], [byte] if SignalKey::usually(byte).is_some())
    }

    /// This is false for Ctrl with a character that has no control code.
    pub fn can_be_sent_plain(self) -> bool {
        match self.code {
            Code::Char(character) if self.modifiers.ctrl => control_code(character).is_some(),
            _ => true,
        }
    }

    pub fn plain_bytes(self, cursor_keys: CursorKeys) -> Vec<u8> {
        let Modifiers { ctrl, alt, shift } = self.modifiers;
        let modifiers = 1 + self.modifiers.bits();
        let is_plain = modifiers == 1;
        let mut bytes: Vec<u8> = match self.code {
            Code::Cursor(letter) | Code::Function(letter) if !is_plain => {
                return format!("\x1b[1;{modifiers}{letter}").into();
            }
            Code::Cursor(letter) if cursor_keys == CursorKeys::Normal => {
                return format!("\x1b[{letter}").into();
            }
            Code::Cursor(letter) | Code::Function(letter) => {
                return format!("\x1bO{letter}").into();
            }
            Code::Numbered(number) if is_plain => return format!("\x1b[{number}~").into(),
            Code::Numbered(number) => return format!("\x1b[{number};{modifiers}~").into(),
            Code::Char(character) if ctrl && self.can_be_sent_plain() => {
                control_code(character).into_iter().collect()
            }
            Code::Char(character) if shift => character.to_uppercase().to_string().into(),
            Code::Char(character) => character.to_string().into(),
            Code::Enter => b"\r".into(),
            Code::Tab if shift => b"\x1b[Z".into(),
            Code::Tab => b"\t".into(),
            Code::Esc => vec![ESC],
            Code::Backspace if ctrl => b"\x08".into(),
            Code::Backspace => b"\x7f".into(),
        };
        if alt {
            bytes.insert(0, ESC);
        }
        bytes
    }
}

fn control_code(character: char) -> Option<u8> {
    match character.to_ascii_uppercase() {
        ' ' => Some(0),
        '/' => Some(0x1f),
        '?' => Some(0x7f),
        upper @ '@'..='_' => Some(upper as u8 - b'@'),
        _ => None,
    }
}

/// The prefixes of a name.
impl Display for Modifiers {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (is_held, prefix) in [(self.ctrl, "C-"), (self.alt, "A-"), (self.shift, "S-")] {
            if is_held {
                out.write_str(prefix)?;
            }
        }
        Ok(())
    }
}

/// The name that stands between `<` and `>`.
impl Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.modifiers.fmt(out)?;
        match (NAMES.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => out.write_str(name),
            (None, Code::Char(character)) => write!(out, "{character}"),
            (None, _) => Err(fmt::Error),
        }
    }
}
