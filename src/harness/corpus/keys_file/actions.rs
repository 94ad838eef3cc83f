//! Reads what a step can do besides pressing keys and using the mouse: `<name …>`.

use super::syntax::{after_word, split_at_bracket, split_quoted, split_quoted_lines};
use crate::harness::screen::Size;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::span;
use crate::harness::transcript::{Expectation, HiddenValue, Stroke};

/// A stroke, and what follows its `>`.
type Read<'a> = (Stroke, &'a str);

pub struct Verb {
    pub name: &'static str,
    pub example: &'static str,
    /// Takes what follows the name. The whole is for errors.
    read: for<'a> fn(rest: &'a str, whole: &str) -> Result<Read<'a>>,
}

pub const VERBS: [Verb; 8] = [
    Verb { name: "resize", example: "<resize 80x24>", read: read_resize },
    Verb { name: "wait", example: r#"<wait "text">"#, read: read_wait },
    Verb { name: "paste", example: r#"<paste "one\ntwo">"#, read: read_paste },
    Verb { name: "focus", example: "<focus>", read: |rest, _| read_focus(rest, true) },
    Verb { name: "blur", example: "<blur>", read: |rest, _| read_focus(rest, false) },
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
    let (awaited, rest) = closed(split_quoted(text), "wait", r#"<wait "Saved">"#)?;
    Ok((Stroke::WaitFor(awaited.into()), rest))
}

fn read_paste<'a>(text: &'a str, _: &str) -> Result<Read<'a>> {
    let (pasted, rest) = closed(split_quoted_lines(text), "paste", r#"<paste "one\ntwo">"#)?;
    Ok((Stroke::paste_of(&pasted)?, rest))
}

fn read_focus(text: &str, is_gained: bool) -> Result<Read<'_>> {
    let stroke = Stroke::Focus(is_gained);
    let rest = text.strip_prefix('>').ok_or_else(|| {
        Error::new(format_args!("`{stroke}` takes nothing"), format_args!("write <{stroke}>"))
    })?;
    Ok((stroke, rest))
}

fn read_expect<'a>(text: &'a str, _: &str) -> Result<Read<'a>> {
    let after_not = after_word(text, "not");
    let example = r#"<expect "Saved"> or <expect not "Error">"#;
    let (text, rest) = closed(split_quoted(after_not.unwrap_or(text)), "expect", example)?;
    Ok((Stroke::Expect(Expectation { text: text.into(), is_wanted: after_not.is_none() }), rest))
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
