//! Reads a `.keys` file: one step a line, in Vim's notation.

use crate::harness::screen::key::NAMES;
use crate::harness::screen::{Code, Key, Modifiers, Size};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::span;
use crate::harness::support::visible::excerpt;
use crate::harness::support::wording::did_you_mean;
use crate::harness::transcript::{KeyStep, KeySteps, Stroke};

const MAX_STROKES: usize = 1_000_000;
const LONGEST_QUOTE: usize = 40;
/// What a step can do besides pressing keys: `<name …>`.
const VERBS: [Verb; 2] = [
    Verb { name: "resize", example: "<resize 80x24>", read: read_resize },
    Verb { name: "wait", example: r#"<wait "text">"#, read: read_wait },
];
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

struct Verb {
    name: &'static str,
    example: &'static str,
    /// Takes what follows the name, and returns what follows the `>`. The whole is for errors.
    read: for<'a> fn(rest: &'a str, whole: &str) -> Result<(Stroke, &'a str)>,
}

/// `text` has LF between its lines. Errors call the file `shown`.
pub fn parse(text: &str, shown: &str) -> Result<KeySteps> {
    let mut steps = Vec::new();
    let mut room = MAX_STROKES;
    for (index, written) in text.lines().map(str::trim_ascii).enumerate() {
        if written.is_empty() || written.starts_with('#') {
            continue;
        }
        let line = index + 1;
        let strokes =
            strokes_of(written, room).map_err(|error| error.at(&format!("{shown}:{line}")))?;
        room -= strokes.len();
        steps.push(KeyStep { line, text: written.to_owned(), strokes });
    }
    Ok(steps.into())
}

fn strokes_of(line: &str, room: usize) -> Result<Vec<Stroke>> {
    let mut strokes = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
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
        if strokes.len() > room {
            return Err(Error::new(
                "the session is over the limit of 1,000,000 keys",
                "split it into shorter ones",
            ));
        }
    }
    Ok(strokes)
}

/// Reads what follows a `<`, and returns what follows its `>`.
fn add_bracketed<'a>(text: &'a str, strokes: &mut Vec<Stroke>) -> Result<&'a str> {
    for verb in VERBS {
        if let Some(rest) = after_word(text, verb.name) {
            let (stroke, rest) = (verb.read)(rest, text)?;
            strokes.push(stroke);
            return Ok(rest);
        }
    }
    let (inside, rest) = split_at_bracket(text, text)?;
    let (key, times) = repeated_key(inside)?;
    strokes.extend(std::iter::repeat_n(Stroke::Press(key), times));
    Ok(rest)
}

fn read_resize<'a>(text: &'a str, whole: &str) -> Result<(Stroke, &'a str)> {
    let (size, rest) = split_at_bracket(text, whole)?;
    let size = Size::parse(size.trim_end()).ok_or_else(|| {
        Error::new(
            "`resize` needs columns and rows, each from 2 to 1000",
            "write it like <resize 100x30>",
        )
    })?;
    Ok((Stroke::Resize(size), rest))
}

fn read_wait<'a>(text: &'a str, whole: &str) -> Result<(Stroke, &'a str)> {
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
    let (awaited, rest) = quoted_text(text).ok_or_else(|| {
        Error::new(
            "`wait` needs some text in straight double quotes, and then `>`",
            r#"write it like <wait "Saved">, with \" for a quote and \\ for a backslash"#,
        )
    })?;
    Ok((Stroke::WaitFor(awaited.into()), rest))
}

/// What `text` has before and after its `>`. `whole` is all that follows the `<`.
fn split_at_bracket<'a>(text: &'a str, whole: &str) -> Result<(&'a str, &'a str)> {
    text.split_once('>').filter(|(inside, _)| !inside.contains('<')).ok_or_else(|| {
        Error::new(
            format_args!("the `<` of `<{}` is never closed", excerpt(whole, LONGEST_QUOTE)),
            "end a key's name with `>`, like <Enter>, or write <lt> to type `<`",
        )
    })
}

/// What follows `word` and any spaces, if `text` begins with that word in any letter case.
fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    let is_word = start.eq_ignore_ascii_case(word) && !rest.starts_with(char::is_alphabetic);
    is_word.then(|| rest.trim_start())
}

/// The text of `"text">`, and what follows that.
fn quoted_text(text: &str) -> Option<(String, &str)> {
    let mut characters = text.strip_prefix('"')?.chars();
    let mut quoted = String::new();
    loop {
        match characters.next()? {
            '"' if quoted.trim().is_empty() => return None,
            '"' => return Some((quoted, characters.as_str().trim_start().strip_prefix('>')?)),
            '\\' if characters.as_str().starts_with(['"', '\\']) => {
                quoted.extend(characters.next())
            }
            character => quoted.push(character),
        }
    }
}

fn repeated_key(inside: &str) -> Result<(Key, usize)> {
    let (name, times) = match inside.rsplit_once('*') {
        Some((name, times)) if !name.is_empty() && !times.is_empty() => (name, Some(times)),
        _ => (inside, None),
    };
    // `<b>` is likelier to be text that lacks its <lt> than a way to write `b`.
    let is_bare_character = times.is_none() && name.chars().count() == 1;
    let Some(key) = key_named(name).filter(|_| !is_bare_character) else {
        return Err(unknown_key(name));
    };
    if !key.can_be_sent() {
        return Err(Error::new(
            format_args!("a terminal has no code for <{}>", excerpt(name, LONGEST_QUOTE)),
            r"use C- with a letter, a named key, or one of @ [ \ ] ^ _ / ?",
        ));
    }
    match times.map_or(Ok(1), str::parse) {
        Ok(times @ 1..=KeyStep::MAX_REPEATS) => Ok((key, times)),
        _ => Err(Error::new(
            format_args!("<{}> needs a count from 1 to 10000", excerpt(inside, LONGEST_QUOTE)),
            "write it like <Down*3>",
        )),
    }
}

fn key_named(mut name: &str) -> Option<Key> {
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
    let code = match NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
        Some((_, code)) => *code,
        None => Code::Char(name.parse().ok().filter(|character: &char| !character.is_control())?),
    };
    Some(Key { code, modifiers })
}

fn unknown_key(name: &str) -> Error {
    let name = excerpt(name, LONGEST_QUOTE);
    let known: Vec<String> = NAMES.iter().map(|(name, _)| format!("<{name}>")).collect();
    let remedy = match respelled(&name) {
        Some(meant) => format!("did you mean `<{meant}>`?"),
        None => did_you_mean(
            &format!("<{name}>"),
            known.iter().map(String::as_str).chain(VERBS.map(|verb| verb.example)),
            "use a name such as <Enter>, <Down> or <C-c>.",
        ),
    };
    Error::new(format_args!("unknown key `<{name}>`"), remedy + " To type `<` itself, write <lt>")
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::screen::CursorKeys;

    fn sent(line: &str, cursor_keys: CursorKeys) -> String {
        let bytes = strokes_of(line, 100).unwrap().into_iter().flat_map(|stroke| match stroke {
            Stroke::Press(key) => key.bytes(cursor_keys),
            other => panic!("{other:?}"),
        });
        String::from_utf8(bytes.collect()).unwrap()
    }

    #[test]
    fn keys_send_what_xterm_sends() {
        for (line, bytes) in [
            ("a é><lt><HASH><gt>", "a é><#>"),
            ("<Enter><cr><Tab><S-Tab><Esc><Space><BS>", "\r\r\t\x1b[Z\x1b \x7f"),
            ("<Up><down><Right><Left><Home><End>", "\x1b[A\x1b[B\x1b[C\x1b[D\x1b[H\x1b[F"),
            ("<Insert><Del><PageUp><PageDown>", "\x1b[2~\x1b[3~\x1b[5~\x1b[6~"),
            (
                "<F1><F4><F5><F6><F10><F11><F12>",
                "\x1bOP\x1bOS\x1b[15~\x1b[17~\x1b[21~\x1b[23~\x1b[24~",
            ),
            ("<C-c><c-C><C-Space><C-\\><C-BS>", "\x03\x03\0\x1c\x08"),
            ("<A-x><A-X><S-a><C-A-b><A-Enter><A-*><A-->", "\x1bx\x1bXA\x1b\x02\x1b\r\x1b*\x1b-"),
            (
                "<S-Up><A-Left><C-Right><C-S-F1><C-Del>",
                "\x1b[1;2A\x1b[1;3D\x1b[1;5C\x1b[1;6P\x1b[3;5~",
            ),
            ("<BS*3><x*2><**2>", "\x7f\x7f\x7fxx**"),
        ] {
            assert_eq!(sent(line, CursorKeys::Normal), bytes, "{line}");
        }
        assert_eq!(sent("<Up><End><C-Up>", CursorKeys::Application), "\x1bOA\x1bOF\x1b[1;5A");
    }

    #[test]
    fn a_wait_may_hold_quotes_and_brackets() {
        let strokes = strokes_of(r#"<WAIT "<a> \"b\" \\ \d" ><resize 9x8>"#, 9).unwrap();
        let size = Size { columns: 9, rows: 8 };
        assert_eq!(strokes, [Stroke::WaitFor(r#"<a> "b" \ \d"#.into()), Stroke::Resize(size)]);
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(1000))]

        #[test]
        fn recorded_keys_read_back(
            keys in prop::collection::vec((prop_oneof![
                prop::sample::select(NAMES.map(|(_, code)| code).to_vec()),
                prop::sample::select(&['a', '*', '-', '#', ' ', '<', 'é', '"', '1', '\u{a0}'][..]).prop_map(Code::Char),
            ], 0..16u8, 1..3usize), 1..6)
        ) {
            let keys = keys.into_iter().flat_map(|(code, held, times)| {
                vec![Key { code, modifiers: Modifiers { ctrl: held & 9 == 9, alt: held & 10 == 10, shift: held & 12 == 12 } }; times]
            });
            let keys: Vec<Key> = keys.filter(|key| key.can_be_sent()).collect();
            prop_assume!(!keys.is_empty());
            let step = KeyStep::of_keys(1, &keys);
            prop_assert_eq!(&*parse(&step.text, "a.keys").unwrap(), [step]);
        }

        #[test]
        fn any_line_is_read_or_refused_with_its_place(line in r#"(<|>|\*|-|C|wait|ms|resize|é| |"|\\|2|x|Up){0,8}"#) {
            match parse(&format!("\n{line}"), "a.keys") {
                Ok(steps) => prop_assert!(steps.iter().all(|step| step.line == 2 && !step.strokes.is_empty())),
                Err(error) => prop_assert!(error.cause.starts_with("a.keys:2: ")),
            }
        }
    }
}
