//! Reads a `.keys` file: one step a line, in Vim's notation.

mod actions;
mod keys;
mod pointing;
mod syntax;
#[cfg(test)]
mod tests;

use crate::harness::screen::{Code, Key};
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{KeyStep, Stroke};

pub use actions::{burst_of, signal_named};

pub const MAX_STROKES: usize = 1_000_000;

/// `text` has LF between its lines. Errors call the file `shown`.
pub fn parse(text: &str, shown: &str) -> Result<Vec<KeyStep>> {
    let mut steps = Vec::new();
    let mut room = MAX_STROKES;
    for (index, written) in text.lines().map(str::trim_ascii).enumerate() {
        if written.is_empty() || written.starts_with('#') {
            continue;
        }
        let line = index + 1;
        let strokes =
            strokes_of(written, room).map_err(|error| error.at(&format!("{shown}:{line}")))?;
        room -= count_of(&strokes);
        steps.push(KeyStep { line, text: written.to_owned(), strokes });
    }
    Ok(steps)
}

/// `line` may have at most `room` of them.
pub fn strokes_of(line: &str, room: usize) -> Result<Vec<Stroke>> {
    let mut strokes = Vec::new();
    let (mut rest, mut count) = (line, 0);
    while let Some(first) = rest.chars().next() {
        let before = strokes.len();
        rest = &rest[first.len_utf8()..];
        match first {
            '<' => rest = add_bracketed(rest, &mut strokes)?,
            '\t' => strokes.push(Stroke::Press(Key::plain(Code::Tab))),
            _ if first.is_control() || first == '\u{feff}' => {
                return Err(Error::new(
                    format_args!("the line holds the hidden character U+{:04X}", u32::from(first)),
                    "write a key by its name, like <Esc> or <C-c>, and save the file as UTF-8",
                ));
            }
            _ => strokes.push(Stroke::Press(Key::plain(Code::Char(first)))),
        }
        count += count_of(&strokes[before..]);
        if count > room {
            return Err(too_many_strokes());
        }
    }
    Ok(strokes)
}

/// Each key of a burst counts.
fn count_of(strokes: &[Stroke]) -> usize {
    strokes.iter().map(|stroke| stroke.keys().len().max(1)).sum()
}

pub fn too_many_strokes() -> Error {
    Error::new("the session is over the limit of 1,000,000 keys", "split it into shorter ones")
}

/// Reads what follows a `<`, and returns what follows its `>`.
fn add_bracketed<'a>(text: &'a str, strokes: &mut Vec<Stroke>) -> Result<&'a str> {
    if let Some((stroke, rest)) = actions::read(text)? {
        strokes.push(stroke);
        return Ok(rest);
    }
    if let Some((gestures, rest)) = pointing::read(text)? {
        strokes.extend(gestures);
        return Ok(rest);
    }
    let (inside, rest) = syntax::split_at_bracket(text, text)?;
    let (key, times) = keys::repeated_key(inside)?;
    strokes.extend(std::iter::repeat_n(Stroke::Press(key), times));
    Ok(rest)
}
