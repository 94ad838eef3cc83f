//! The steps of a `.keys` session, each of which gives one frame.

use std::fmt::{self, Debug, Display, Write};
use std::sync::Arc;
use std::time::Duration;

use super::{Expectation, Gesture};
use crate::harness::os::Signal;
use crate::harness::screen::{Key, Size};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::span;
use crate::harness::support::wording::quoted;

pub type KeySteps = Arc<[KeyStep]>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyStep {
    /// The line of the file that it stands on.
    pub line: usize,
    /// This is the step as it is written there.
    pub text: String,
    pub strokes: Vec<Stroke>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stroke {
    Press(Key),
    Mouse(Arc<Gesture>),
    /// The text has LF between its lines.
    Paste(Arc<str>),
    /// The keys arrive together.
    Burst(Arc<[Key]>),
    Focus(bool),
    Resize(Size),
    /// It is for the service of this name, or else for the program.
    Signal(Signal, Option<Arc<str>>),
    /// The text is a command of `sh`.
    Run(Arc<str>),
    HangUp,
    WaitFor(Expectation),
    /// The length is in the program's time.
    Wait(Duration),
    Expect(Expectation),
    /// As a file is read, the variable has only its name. In a script, the keys of its value follow
    /// it.
    Env(Arc<HiddenValue>),
    /// This exists only while a file is read. A script has the included strokes in its place.
    Include(Arc<str>),
    /// What follows stands at this `file:line` of included steps, or again in the session's file.
    From {
        place: Option<Arc<str>>,
        begins_a_step: bool,
    },
}

/// A variable that `<env>` types.
#[derive(PartialEq)]
pub struct HiddenValue {
    pub name: String,
    pub value: String,
}

impl HiddenValue {
    /// A value of fewer than four characters would be found in other text by chance.
    pub fn is_long_enough(value: &str) -> bool {
        value.trim().chars().nth(3).is_some()
    }

    /// What stands wherever the value would.
    pub fn label(&self) -> String {
        format!("[env {}]", self.name)
    }
}

impl Debug for HiddenValue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.label())
    }
}

impl Stroke {
    pub fn can_paste(character: char) -> bool {
        !character.is_control() || matches!(character, '\n' | '\t')
    }

    pub fn paste_of(text: &str) -> Result<Self> {
        // An Esc could end the paste early.
        match text.chars().find(|character| !Self::can_paste(*character)) {
            None => Ok(Self::Paste(text.into())),
            Some(control) => Err(Error::new(
                format_args!("the paste holds the hidden character U+{:04X}", u32::from(control)),
                r"take it out; write \n for a line break and \t for a tab",
            )),
        }
    }

    pub fn key(&self) -> Option<Key> {
        if let Self::Press(key) = self { Some(*key) } else { None }
    }

    /// Gives the key of a press, or those of a burst.
    pub fn keys(&self) -> &[Key] {
        match self {
            Self::Press(key) => std::slice::from_ref(key),
            Self::Burst(keys) => keys,
            _ => &[],
        }
    }

    /// Whether it is sent for the program to read.
    pub fn is_input(&self) -> bool {
        matches!(
            self,
            Self::Press(_) | Self::Mouse(_) | Self::Paste(_) | Self::Burst(_) | Self::Focus(_)
        )
    }

    /// Whether it befalls the program from outside, and not through its keyboard.
    pub fn is_incident(&self) -> bool {
        matches!(self, Self::Signal(..) | Self::Run(_) | Self::HangUp)
    }

    /// Whether it reaches a program that is not reading its terminal.
    pub fn needs_no_reader(&self) -> bool {
        self.is_incident() || self.key().is_some_and(Key::raises_signal)
    }

    pub fn is_wait(&self) -> bool {
        matches!(self, Self::WaitFor(_) | Self::Wait(_))
    }

    /// Whether the program can notice it.
    pub fn acts(&self) -> bool {
        self.is_input() || self.is_wait() || self.is_incident() || matches!(self, Self::Resize(_))
    }

    /// Whether it fails unless the window is as it wants, and has then done nothing.
    pub fn can_miss(&self) -> bool {
        matches!(self, Self::Mouse(_) | Self::Expect(_))
    }

    /// A gesture that was read as a repeat would not be written as one again.
    pub fn as_no_repeat(&self) -> Self {
        match self {
            Self::Mouse(it) => {
                Self::Mouse(Gesture { is_repeat: false, ..Gesture::clone(it) }.into())
            }
            other => other.clone(),
        }
    }

    pub fn awaited(&self) -> Option<&Expectation> {
        if let Self::WaitFor(awaited) = self { Some(awaited) } else { None }
    }
}

/// What stands between `<` and `>`.
impl Display for Stroke {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Press(key) => write!(out, "{key}"),
            Self::Mouse(gesture) => write!(out, "{gesture}"),
            Self::Paste(text) => {
                write!(out, "paste {}", quoted(text).replace('\n', r"\n").replace('\t', r"\t"))
            }
            Self::Burst(keys) => {
                let written = |key: &Key| match key.text() {
                    Some(character) if character != '<' => character.to_string(),
                    _ => format!("<{key}>"),
                };
                write!(out, "burst {}", quoted(&keys.iter().map(written).collect::<String>()))
            }
            Self::Signal(signal, None) => write!(out, "signal {}", signal.name),
            Self::Signal(signal, Some(service)) => {
                write!(out, "signal {} {}", signal.name, quoted(service))
            }
            Self::Run(command) => write!(out, "run {}", quoted(command)),
            Self::HangUp => out.write_str("hangup"),
            Self::Focus(true) => out.write_str("focus"),
            Self::Focus(false) => out.write_str("blur"),
            Self::Resize(size) => write!(out, "resize {size}"),
            Self::WaitFor(awaited) => write!(out, "wait {awaited}"),
            Self::Wait(length) => write!(out, "wait {}", span::written(*length)),
            Self::Expect(expected) => write!(out, "expect {expected}"),
            Self::Env(variable) => write!(out, "env {}", variable.name),
            Self::Include(name) => write!(out, "include {}", quoted(name)),
            Self::From { .. } => Ok(()),
        }
    }
}

impl KeyStep {
    /// The most times that `*N` repeats a key.
    pub const MAX_REPEATS: usize = 10_000;

    /// The step of these strokes, written as a person would write it.
    pub fn of(line: usize, strokes: Vec<Stroke>) -> Self {
        let mut text = String::new();
        let mut done = 0;
        let is_repeat = |one: &Stroke, next: &Stroke| {
            one == next && matches!(one, Stroke::Press(_) | Stroke::Mouse(_))
        };
        for same in strokes.chunk_by(is_repeat).flat_map(|same| same.chunks(Self::MAX_REPEATS)) {
            let is_first = done == 0;
            done += same.len();
            let is_at_an_end = is_first || done == strokes.len();
            let stands_for_itself = |character: &char| match character {
                '<' => false,
                '#' => !is_first,
                ' ' => !is_at_an_end,
                _ => true,
            };
            let _ = match (same[0].key().and_then(Key::text).filter(stands_for_itself), same.len())
            {
                (Some(character), times) => text.write_str(&character.to_string().repeat(times)),
                (None, 1) => write!(text, "<{}>", same[0]),
                (None, times) => write!(text, "<{}*{times}>", same[0]),
            };
        }
        Self { line, text, strokes }
    }

    /// Does what `of` does for strokes that may have been read from a line.
    pub fn written_anew(strokes: Vec<Stroke>) -> Self {
        let text = Self::of(0, strokes.iter().map(Stroke::as_no_repeat).collect()).text;
        Self { line: 0, text, strokes }
    }

    /// Gives what was done of it before one of its gestures and checks, where 1 is the last.
    pub fn before_miss(mut self, from_the_end: usize) -> Self {
        let may_have_missed = self.strokes.iter().enumerate().filter(|(_, it)| it.can_miss());
        let missed = may_have_missed.rev().nth(from_the_end - 1).map_or(0, |(index, _)| index);
        self.strokes.truncate(missed);
        Self::written_anew(self.strokes)
    }

    /// Whether it only looks at the window, and so gives no frame.
    pub fn is_check(&self) -> bool {
        !self.strokes.iter().any(Stroke::acts)
    }

    pub fn hidden_values(&self) -> impl Iterator<Item = &Arc<HiddenValue>> {
        self.strokes.iter().filter_map(|stroke| match stroke {
            Stroke::Env(variable) => Some(variable),
            _ => None,
        })
    }
}
