//! Reads a key by its name, and says what an unknown name may have meant.

use super::actions::VERBS;
use super::pointing;
use super::syntax::{LONGEST_QUOTE, split_modifiers, times_of};
use crate::harness::screen::input::key::NAMES;
use crate::harness::screen::{Code, Key};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::excerpt;
use crate::harness::support::wording::{did_you_mean, nearest};
use crate::harness::transcript::GestureKind;

/// What other tools call some keys, and their names here.
const OTHER_NAMES: [(&str, &str); 9] = [
    ("return", "Enter"),
    ("ret", "Enter"),
    ("escape", "Esc"),
    ("backspace", "BS"),
    ("bspace", "BS"),
    ("delete", "Del"),
    ("pgup", "PageUp"),
    ("pgdn", "PageDown"),
    ("backtab", "S-Tab"),
];
const OTHER_PREFIXES: [(&str, &str); 7] = [
    ("ctrl", "C-"),
    ("control", "C-"),
    ("c", "C-"),
    ("alt", "A-"),
    ("meta", "A-"),
    ("m", "A-"),
    ("shift", "S-"),
];

/// `inside` stands between `<` and `>`.
pub fn repeated_key(inside: &str) -> Result<(Key, usize)> {
    let (name, times) = match inside.rsplit_once('*') {
        Some((name, times)) if !name.is_empty() && !times.is_empty() => (name, Some(times)),
        _ => (inside, None),
    };
    // `<b>` is likelier to be text that lacks its <lt> than a way to write `b`.
    let is_bare_character = times.is_none() && name.chars().count() == 1;
    let key = key_named(name).filter(|_| !is_bare_character).ok_or_else(|| unknown(name))?;
    Ok((key, times_of(times, inside)?))
}

fn key_named(name: &str) -> Option<Key> {
    let (modifiers, name) = split_modifiers(name);
    let code = match NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
        Some((_, code)) => *code,
        None => Code::Char(name.parse().ok().filter(|character: &char| !character.is_control())?),
    };
    Some(Key { code, modifiers })
}

fn unknown(name: &str) -> Error {
    const FOR_A_BRACKET: &str = " To type `<` itself, write <lt>";
    let name = excerpt(name, LONGEST_QUOTE);
    let meant_key = respelled(&name);
    if let (None, Some((word, _))) = (&meant_key, name.trim().split_once([' ', '"'])) {
        let remedy = match example_like(word) {
            Some(example) => format!("did you mean `{example}`?"),
            None => r#"use one such as <click "Save">, <paste "text"> or <expect "text">."#.into(),
        };
        return Error::new(format_args!("unknown action `{word}`"), remedy + FOR_A_BRACKET);
    }
    let known: Vec<String> = NAMES.iter().map(|(name, _)| format!("<{name}>")).collect();
    let remedy = match meant_key {
        Some(meant) => format!("did you mean `<{meant}>`?"),
        None => did_you_mean(
            &format!("<{name}>"),
            known.iter().map(String::as_str).chain(VERBS.map(|verb| verb.example)),
            "use a name such as <Enter>, <Down> or <C-c>.",
        ),
    };
    Error::new(format_args!("unknown key `<{name}>`"), remedy + FOR_A_BRACKET)
}

/// Gives an example of the action whose name is nearest to `word`.
fn example_like(word: &str) -> Option<String> {
    let word = split_modifiers(word).1.to_lowercase().replace("scroll", "wheel");
    let gestures = GestureKind::NAMES.map(|(name, kind)| (name, pointing::example_of(kind)));
    let verbs = VERBS.map(|verb| (verb.name, verb.example.to_owned()));
    let all = [&gestures[..], &verbs].concat();
    let meant = nearest(&word, all.iter().map(|(name, _)| *name))?;
    all.iter().find(|(name, _)| *name == meant).map(|(_, example)| example.clone())
}

/// The name here of a key that is spelled in another tool's way, such as `Ctrl+Return`.
fn respelled(name: &str) -> Option<String> {
    let translate = |word: &str, table: &[(&str, &'static str)]| {
        table.iter().find(|(other, _)| other.eq_ignore_ascii_case(word)).map(|(_, ours)| *ours)
    };
    let mut words: Vec<&str> = name.trim().split(['-', '+', ' ']).collect();
    let last = words.pop()?;
    let mut meant = String::new();
    for word in words {
        meant += translate(word, &OTHER_PREFIXES)?;
    }
    meant += translate(last, &OTHER_NAMES).unwrap_or(last);
    (meant != name && key_named(&meant).is_some()).then_some(meant)
}
