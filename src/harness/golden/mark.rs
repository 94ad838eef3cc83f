//! The lines of a golden that are the runner's own. A program cannot print one, since its `⟦` is escaped.

use std::fmt::{self, Display, Write};

use super::Event;
use super::note::{self, Note};
use crate::harness::screen::Size;
use crate::harness::support::escape::escaped_name;
use crate::harness::support::wording::count;

/// These five stand within a row. The first two keep white space from being lost.
pub const START: &str = "⟦start⟧";
pub const END: &str = "⟦end⟧";
pub const END_OF_INPUT: &str = "⟦end of input⟧";
/// Where a line was typed that does not show there.
pub const TYPED: &str = "⟦typed⟧";
const STOPPED: &str = "⟦stopped⟧";
/// Stands for the text of a secret among the keys of a step.
pub const SECRET: &str = "<secret>";

/// If the rest of a row begins with a mark that stands for no text or for a printed `⟦`, this gives
/// the length of the mark, and that character.
pub fn leading_mark(rest: &str) -> Option<(usize, Option<char>)> {
    const BRACKET: &str = "⟦e2⟧⟦9f⟧⟦a6⟧";
    let marks = [START, END, END_OF_INPUT, TYPED, STOPPED, BRACKET];
    let mark = marks.into_iter().find(|mark| rest.starts_with(mark))?;
    Some((mark.len(), (mark == BRACKET).then_some('⟦')))
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    /// This stands above the first frame.
    Screen(Size),
    /// This stands above the frame of a step, with its keys escaped.
    Keys(String),
    /// The window was redrawn from this row, counting from 1. Edition 1 does not say which.
    Redrawn(Option<usize>),
    NoChange,
    Note(Note),
    /// The whole line of a note that a filter has left without its row or its end.
    FilteredNote(String),
    Event(Event),
    /// In a session of lines, it stands within the row of the prompt.
    Stopped,
    Exit(i32),
    Signal(String),
    /// The modes that the program has left on, in words.
    LeftBroken(String),
    KeysNotRead(usize),
    NotRead(usize),
    File(String),
    Executable,
    Binary(String),
    NoSuchFile,
}

impl Mark {
    /// The heading of a step, which is given as it is written.
    pub fn keys(step: &str) -> Self {
        Self::Keys(escaped_name(step.as_bytes()))
    }

    /// Writes it as a line of its own.
    pub fn add_to(&self, text: &mut String) {
        let _ = writeln!(text, "{self}");
    }

    pub fn is_heading(&self) -> bool {
        matches!(self, Self::Screen(_) | Self::Keys(_) | Self::Redrawn(_))
    }

    pub fn is_note(&self) -> bool {
        matches!(self, Self::Note(_) | Self::FilteredNote(_))
    }

    /// Whether it tells of the end of the run.
    pub fn is_ending(&self) -> bool {
        !self.is_heading() && !self.is_note() && !matches!(self, Self::NoChange | Self::Event(_))
    }

    pub fn parse(line: &str) -> Option<Self> {
        let opened = line.strip_prefix('⟦')?;
        let (word, rest) = opened.split_once(' ').unwrap_or((opened, ""));
        if let Some(event) = opened.strip_suffix('⟧').and_then(Event::parse) {
            return Some(Self::Event(event));
        }
        if note::FIRST_WORDS.contains(&word) {
            let note = opened.strip_suffix('⟧').and_then(Note::parse);
            return Some(note.map_or_else(|| Self::FilteredNote(line.to_owned()), Self::Note));
        }
        Some(match (word, rest.strip_suffix('⟧')) {
            // It may hold a secret, so it is known even if an edit has damaged its end.
            ("keys", keys) => Self::Keys(keys.unwrap_or(rest).to_owned()),
            ("screen", Some(size)) => Self::Screen(Size::parse(size)?),
            ("redrawn⟧", _) if rest.is_empty() => Self::Redrawn(None),
            ("redrawn", Some(from)) => {
                Self::Redrawn(Some(note::number(from.strip_prefix("from row ")?)?))
            }
            ("terminal", Some(words)) => {
                Self::LeftBroken(words.strip_prefix("left broken: ")?.into())
            }
            ("stopped⟧", _) if rest.is_empty() => Self::Stopped,
            ("executable⟧", _) if rest.is_empty() => Self::Executable,
            ("no", Some("change")) => Self::NoChange,
            ("no", Some("such file")) => Self::NoSuchFile,
            ("exit", Some(status)) => Self::Exit(status.parse().ok()?),
            ("signal", Some(name)) => Self::Signal(name.to_owned()),
            ("file", Some(name)) => Self::File(name.to_owned()),
            ("binary:", Some(summary)) => Self::Binary(summary.to_owned()),
            (keys, Some("key not read" | "keys not read")) => Self::KeysNotRead(keys.parse().ok()?),
            (lines, Some("line not read" | "lines not read")) => Self::NotRead(lines.parse().ok()?),
            _ => return None,
        })
    }
}

impl Display for Mark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Screen(size) => write!(out, "⟦screen {size}⟧"),
            Self::Keys(keys) => write!(out, "⟦keys {keys}⟧"),
            Self::Redrawn(None) => out.write_str("⟦redrawn⟧"),
            Self::Redrawn(Some(row)) => write!(out, "⟦redrawn from row {row}⟧"),
            Self::NoChange => out.write_str("⟦no change⟧"),
            Self::Note(note) => write!(out, "⟦{note}⟧"),
            Self::FilteredNote(line) => out.write_str(line),
            Self::Event(event) => write!(out, "⟦{event}⟧"),
            Self::Stopped => out.write_str(STOPPED),
            Self::Exit(status) => write!(out, "⟦exit {status}⟧"),
            Self::Signal(name) => write!(out, "⟦signal {name}⟧"),
            Self::LeftBroken(modes) => write!(out, "⟦terminal left broken: {modes}⟧"),
            Self::KeysNotRead(keys) => write!(out, "⟦{} not read⟧", count(*keys, "key")),
            Self::NotRead(lines) => write!(out, "⟦{} not read⟧", count(*lines, "line")),
            Self::File(name) => write!(out, "⟦file {name}⟧"),
            Self::Binary(summary) => write!(out, "⟦binary: {summary}⟧"),
            Self::Executable => out.write_str("⟦executable⟧"),
            Self::NoSuchFile => out.write_str("⟦no such file⟧"),
        }
    }
}
