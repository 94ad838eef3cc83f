//! The marks of edition 2 that tell what has happened since the screen was last taken.

use std::fmt::{self, Display};

use super::note::{number, quoted, unquoted};
use crate::harness::screen::Setting;
use crate::harness::support::escape::escaped;
use crate::harness::support::wording::count;

/// The numbers are those that programs set the colours by.
const NAMES: [(Setting, &str); 7] = [
    (Setting::Title, "title"),
    (Setting::Clipboard, "clipboard"),
    (Setting::Selection, "selection"),
    (Setting::CursorShape, "cursor shape"),
    (Setting::Colour(256), "text colour"),
    (Setting::Colour(257), "background colour"),
    (Setting::Colour(258), "cursor colour"),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The new value, escaped. An empty one is that with which a terminal starts.
    Set(Setting, String),
    /// The bell has rung so many times.
    Bell(usize),
    Flash(usize),
    /// So many rows at the top of a frame are above the window.
    Scrolled(usize),
    /// In a session of lines: the window ends so many rows below the text.
    BlankBelow(usize),
}

impl Event {
    pub fn set(setting: Setting, value: &[u8]) -> Self {
        Self::Set(setting, escaped(value).replace('\n', "⟦0a⟧"))
    }

    /// `words` stand between the brackets.
    pub(super) fn parse(words: &str) -> Option<Self> {
        let (first, rest) = words.split_once(' ').unwrap_or((words, ""));
        let times = || if rest.is_empty() { Some(1) } else { number(rest.strip_suffix(" times")?) };
        match (first, rest) {
            ("row" | "rows" | "keys", _) => None,
            ("bell", _) => times().map(Self::Bell),
            ("flash", _) => times().map(Self::Flash),
            (rows, "row scrolled away" | "rows scrolled away") => number(rows).map(Self::Scrolled),
            (rows, "blank row below" | "blank rows below") => {
                rows.parse().ok().map(Self::BlankBelow)
            }
            _ => {
                let (name, value) = match words.find(" \"") {
                    Some(at) => (&words[..at], unquoted(&words[at + 1..])?),
                    None => (words.strip_suffix(" reset")?, String::new()),
                };
                let setting = match NAMES.iter().find(|(_, known)| *known == name) {
                    Some((setting, _)) => *setting,
                    None => Setting::Colour(name.strip_prefix("palette colour ")?.parse().ok()?),
                };
                Some(Self::Set(setting, value))
            }
        }
    }
}

impl Display for Event {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Set(setting, value) => {
                let value = if value.is_empty() { "reset".into() } else { quoted(value) };
                match (NAMES.iter().find(|(known, _)| known == setting), setting) {
                    (Some((_, name)), _) => write!(out, "{name} {value}"),
                    (None, Setting::Colour(number)) => {
                        write!(out, "palette colour {number} {value}")
                    }
                    (None, _) => Err(fmt::Error),
                }
            }
            Self::Bell(1) => out.write_str("bell"),
            Self::Bell(times) => write!(out, "bell {times} times"),
            Self::Flash(1) => out.write_str("flash"),
            Self::Flash(times) => write!(out, "flash {times} times"),
            Self::Scrolled(rows) => write!(out, "{} scrolled away", count(*rows, "row")),
            Self::BlankBelow(rows) => write!(out, "{} below", count(*rows, "blank row")),
        }
    }
}
