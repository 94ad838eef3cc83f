//! Reads what a step can do besides pressing keys and using the mouse: `<name …>`.

use super::MAX_STROKES;
use super::strokes_of;
use super::syntax::{
    LONGEST_QUOTE, after_word, split_at_bracket, split_pattern, split_quoted, split_quoted_lines,
};
use crate::harness::os::Signal;
use crate::harness::screen::Size;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::span;
use crate::harness::support::visible::excerpt;
use crate::harness::support::wording::did_you_mean;
use crate::harness::transcript::{Expectation, HiddenValue, Stroke};

/// A stroke, and what follows its `>`.
type Read<'a> = (Stroke, &'a str);

pub struct Verb {
    pub name: &'static str,
    pub example: &'static str,
    /// Takes what follows the name. The whole is for errors.
    read: for<'a> fn(rest: &'a str, whole: &str) -> Result<Read<'a>>,
}

pub const VERBS: [Verb; 12] = [
    Verb { name: "resize", example: "<resize 80x24>", read: read_resize },
    Verb { name: "wait", example: r#"<wait "text">"#, read: read_wait },
    Verb { name: "paste", example: r#"<paste "one\ntwo">"#, read: read_paste },
    Verb { name: "burst", example: r#"<burst "abc">"#, read: read_burst },
    Verb { name: "focus", example: "<focus>", read: |rest, _| alone(Stroke::Focus(true), rest) },
    Verb { name: "blur", example: "<blur>", read: |rest, _| alone(Stroke::Focus(false), rest) },
    Verb { name: "run", example: r#"<run "echo x >> notes.txt">"#, read: read_run },
    Verb { name: "signal", example: "<signal TERM>", read: read_signal },
    Verb { name: "hangup", example: "<hangup>", read: |rest, _| alone(Stroke::HangUp, rest) },
    Verb { name: "expect", example: r#"<expect "Saved">"#, read: read_expect },
    Verb { name: "env", example: "<env PASSWORD>", read: read_env },
    Verb { name: "include", example: r#"<include "login">"#, read: read_include },
];

/// `text` follows a `<`. It returns `None` if it names no action.
pub fn read(text: &str) -> Result<Option<Read<'_>>> {
    let named = VERBS.iter().find_map(|verb| Some((verb, after_word(text, verb.name)?)));
    named.map(|(verb, rest)| (verb.read)(rest, text)).transpose()
}

fn read_resize<'a>(text: &'a str, whole: &str) -> Result<Read<'a>> {
    let (size, rest) = split_at_bracket(text, whole)?;
    let size = Size::parse(size.trim_end()).ok_or_else(|| {
        Error::new(
            "`resize` needs columns and rows, each from 2 to 1000",
            "write it like <resize 100x30>",
        )
    })?;
    Ok((Stroke::Resize(size), rest))
}

fn read_wait<'a>(text: &'a str, whole: &str) -> Result<Read<'a>> {
    if text.starts_with(|first: char| first.is_ascii_digit() || "-.".contains(first)) {
        let (time, rest) = split_at_bracket(text, whole)?;
        let time = span::parse(time.trim_end()).ok_or_else(|| {
            Error::new(
                format_args!("`wait` needs {}", span::EXPECTED),
                "write it like <wait 250ms>",
            )
        })?;
        return Ok((Stroke::Wait(time), rest));
    }
    let (awaited, rest) = read_expectation(text, "wait", r#"<wait "Saved">"#)?;
    Ok((Stroke::WaitFor(awaited), rest))
}

fn read_paste<'a>(text: &'a str, _: &str) -> Result<Read<'a>> {
    let (pasted, rest) = closed(split_quoted_lines(text), "paste", r#"<paste "one\ntwo">"#)?;
    Ok((Stroke::paste_of(&pasted)?, rest))
}

fn read_burst<'a>(text: &'a str, _: &str) -> Result<Read<'a>> {
    let (written, rest) = closed(split_quoted_lines(text), "burst", r#"<burst "abc<Enter>">"#)?;
    Ok((burst_of(&written)?, rest))
}

/// `written` is spelled as a line of keys is, and a line break in it is Enter.
pub fn burst_of(written: &str) -> Result<Stroke> {
    let key_of = |stroke: Stroke| {
        stroke.key().ok_or_else(|| {
            let cause = format!(
                "a burst has only keys, and <{}> is none",
                excerpt(&stroke.to_string(), LONGEST_QUOTE)
            );
            Error::new(cause, "put that before or after the burst")
        })
    };
    let strokes = strokes_of(&written.replace('\n', "<Enter>"), MAX_STROKES)?;
    Ok(Stroke::Burst(strokes.into_iter().map(key_of).collect::<Result<_>>()?))
}

fn read_signal<'a>(text: &'a str, whole: &str) -> Result<Read<'a>> {
    let (name, rest) = split_at_bracket(text, whole)?;
    let (name, service) = name.split_at(name.find([' ', '"']).unwrap_or(name.len()));
    let service = match split_quoted(service.trim()) {
        Some((service, "")) => Some(service.into()),
        _ if service.trim().is_empty() => None,
        _ => {
            let cause =
                "only the name of a service, in double quotes, can follow that of the signal";
            return Err(Error::new(cause, r#"write it like <signal KILL "api">"#));
        }
    };
    Ok((Stroke::Signal(signal_named(name)?, service), rest))
}

fn read_run<'a>(text: &'a str, _: &str) -> Result<Read<'a>> {
    let (command, rest) = closed(split_quoted(text), "run", r#"<run "echo x >> notes.txt">"#)?;
    Ok((Stroke::Run(command.into()), rest))
}

pub fn signal_named(name: &str) -> Result<Signal> {
    Signal::named(name).ok_or_else(|| {
        let usual = "write its name, like <signal TERM>, <signal KILL> or <signal USR1>";
        Error::new(
            format_args!("there is no signal `{}`", excerpt(name, LONGEST_QUOTE)),
            did_you_mean(&name.to_uppercase(), Signal::all().map(|signal| signal.name), usual),
        )
    })
}

/// Reads the rest of a verb that takes nothing.
fn alone(stroke: Stroke, text: &str) -> Result<Read<'_>> {
    let rest = text.strip_prefix('>').ok_or_else(|| {
        Error::new(format_args!("`{stroke}` takes nothing"), format_args!("write <{stroke}>"))
    })?;
    Ok((stroke, rest))
}

fn read_expect<'a>(text: &'a str, _: &str) -> Result<Read<'a>> {
    let example = r#"<expect "Saved"> or <expect not "Error">"#;
    let (expected, rest) = read_expectation(text, "expect", example)?;
    Ok((Stroke::Expect(expected), rest))
}

/// Reads a text or a pattern, with or without a `not` before it.
fn read_expectation<'a>(
    text: &'a str,
    name: &str,
    example: &str,
) -> Result<(Expectation, &'a str)> {
    let (text, is_wanted) = after_word(text, "not").map_or((text, true), |rest| (rest, false));
    if !text.starts_with('/') {
        let (text, rest) = closed(split_quoted(text), name, example)?;
        return Ok((Expectation::of_text(&text, is_wanted)?, rest));
    }
    let (pattern, rest) = split_pattern(text).ok_or_else(|| {
        Error::new(
            format_args!("the pattern of `{name}` needs a `/` at its end, and then `>`"),
            format_args!(r"write it like <{name} /\d+ rows/>; to ignore case, begin it with (?i)"),
        )
    })?;
    Ok((Expectation::of_pattern(pattern, is_wanted)?, rest))
}

fn read_env<'a>(text: &'a str, whole: &str) -> Result<Read<'a>> {
    let (name, rest) = split_at_bracket(text, whole)?;
    let name = name.trim_end();
    if name.is_empty() || !name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') {
        return Err(Error::new(
            "`env` needs the name of a variable, of letters, digits and `_`",
            "write it like <env PASSWORD>",
        ));
    }
    Ok((Stroke::Env(HiddenValue { name: name.into(), value: String::new() }.into()), rest))
}

fn read_include<'a>(text: &'a str, _: &str) -> Result<Read<'a>> {
    let (name, rest) = closed(split_quoted(text), "include", r#"<include "login">"#)?;
    Ok((Stroke::Include(name.into()), rest))
}

/// Takes the `>` off what follows a quoted text.
fn closed<'a>(
    quoted: Option<(String, &'a str)>,
    name: &str,
    example: &str,
) -> Result<(String, &'a str)> {
    quoted.and_then(|(text, rest)| Some((text, rest.strip_prefix('>')?))).ok_or_else(|| {
        Error::new(
            format_args!("`{name}` needs some text in straight double quotes, and then `>`"),
            format_args!(r#"write it like {example}, with \" for a quote and \\ for a backslash"#),
        )
    })
}
