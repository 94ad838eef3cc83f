//! The pieces that keys and actions are written with: brackets, words, quotes, modifiers and counts.

use crate::harness::screen::Modifiers;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::excerpt;
use crate::harness::transcript::KeyStep;

pub const LONGEST_QUOTE: usize = 40;
/// What may follow a backslash in quotes, and what the two stand for. Any other is itself.
const ESCAPES: [(char, char); 4] = [('"', '"'), ('\\', '\\'), ('n', '\n'), ('t', '\t')];

/// What `text` has before and after its `>`. `whole` is all that follows the `<`.
pub fn split_at_bracket<'a>(text: &'a str, whole: &str) -> Result<(&'a str, &'a str)> {
    text.split_once('>').filter(|(inside, _)| !inside.contains('<')).ok_or_else(|| {
        Error::new(
            format_args!("the `<` of `<{}` is never closed", excerpt(whole, LONGEST_QUOTE)),
            "end a key's name with `>`, like <Enter>, or write <lt> to type `<`",
        )
    })
}

/// What follows `word` and any spaces, if `text` begins with that word in any letter case.
pub fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    let is_word = start.eq_ignore_ascii_case(word) && !rest.starts_with(char::is_alphabetic);
    is_word.then(|| rest.trim_start())
}

/// The text of `"text"`, which must not be blank, and what follows that and any spaces.
pub fn split_quoted(text: &str) -> Option<(String, &str)> {
    unquoted(text, &ESCAPES[..2]).filter(|(quoted, _)| !quoted.trim().is_empty())
}

/// Splits off a quoted text that may have several lines, and be blank.
pub fn split_quoted_lines(text: &str) -> Option<(String, &str)> {
    unquoted(text, &ESCAPES).filter(|(quoted, _)| !quoted.is_empty())
}

/// Splits `/pattern/>` into the pattern and what follows. Only a `/>` needs a backslash in it.
pub fn split_pattern(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('/')?;
    let mut characters = text.char_indices();
    loop {
        match characters.next()? {
            (_, '\\') => _ = characters.next(),
            (at, '/') if characters.as_str().trim_start().starts_with('>') => {
                return Some((&text[..at], &characters.as_str().trim_start()[1..]));
            }
            _ => {}
        }
    }
}

fn unquoted<'a>(text: &'a str, escapes: &[(char, char)]) -> Option<(String, &'a str)> {
    let mut characters = text.strip_prefix('"')?.chars();
    let mut quoted = String::new();
    loop {
        let character = characters.next()?;
        let escape = escapes.iter().find(|(letter, _)| characters.as_str().starts_with(*letter));
        match (character, escape) {
            ('"', _) => return Some((quoted, characters.as_str().trim_start())),
            ('\\', Some((_, meant))) => {
                characters.next();
                quoted.push(*meant);
            }
            _ => quoted.push(character),
        }
    }
}

pub fn split_modifiers(mut name: &str) -> (Modifiers, &str) {
    let mut modifiers = Modifiers::default();
    while let Some((prefix, rest)) = name.split_at_checked(2) {
        match prefix {
            "C-" | "c-" => modifiers.ctrl = true,
            "A-" | "a-" => modifiers.alt = true,
            "S-" | "s-" => modifiers.shift = true,
            _ => break,
        }
        name = rest;
    }
    (modifiers, name)
}

/// `count` is what follows the `*`, if there is one. `inside` is for the error.
pub fn times_of(count: Option<&str>, inside: &str) -> Result<usize> {
    match count.map_or(Ok(1), str::parse) {
        Ok(times @ 1..=KeyStep::MAX_REPEATS) => Ok(times),
        _ => Err(Error::new(
            format_args!("<{}> needs a count from 1 to 10000", excerpt(inside, LONGEST_QUOTE)),
            "write it like <Down*3>",
        )),
    }
}
