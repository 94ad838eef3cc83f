//! The steps of a `.keys` session, each of which gives one frame.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use crate::harness::screen::{Key, Size};

pub type KeySteps = Arc<[KeyStep]>;

#[derive(Debug, PartialEq)]
pub struct KeyStep {
    /// The line of the file that it stands on.
    pub line: usize,
    /// As it is written there.
    pub text: String,
    pub strokes: Vec<Stroke>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stroke {
    Press(Key),
    Resize(Size),
    WaitFor(Box<str>),
    /// Of the program's time.
    Wait(Duration),
}

impl Stroke {
    pub fn key(&self) -> Option<Key> {
        if let Self::Press(key) = self { Some(*key) } else { None }
    }

    pub fn is_wait(&self) -> bool {
        matches!(self, Self::WaitFor(_) | Self::Wait(_))
    }

    pub fn awaited_text(&self) -> Option<&str> {
        if let Self::WaitFor(text) = self { Some(text) } else { None }
    }
}

impl KeyStep {
    /// The most times that `*N` repeats a key.
    pub const MAX_REPEATS: usize = 10_000;

    /// The step of these keys, written as a person would write it.
    pub fn of_keys(line: usize, keys: &[Key]) -> Self {
        let mut text = String::new();
        let mut done = 0;
        for same in keys.chunk_by(Key::eq).flat_map(|same| same.chunks(Self::MAX_REPEATS)) {
            let is_first = done == 0;
            done += same.len();
            let is_at_an_end = is_first || done == keys.len();
            let stands_for_itself = |character: &char| match character {
                '<' => false,
                '#' => !is_first,
                ' ' => !is_at_an_end,
                _ => true,
            };
            let _ = match (same[0].text().filter(stands_for_itself), same.len()) {
                (Some(character), times) => text.write_str(&character.to_string().repeat(times)),
                (None, 1) => write!(text, "<{}>", same[0]),
                (None, times) => write!(text, "<{}*{times}>", same[0]),
            };
        }
        Self { line, text, strokes: keys.iter().copied().map(Stroke::Press).collect() }
    }
}
