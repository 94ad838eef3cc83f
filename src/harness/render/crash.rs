//! Recognises the report with which a program's runtime says that it has crashed.

use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use regex::bytes::{Regex, RegexSet};

use super::hidden_in;
use crate::harness::support::text_file::last_line;
use crate::harness::support::visible::excerpt;
use crate::harness::transcript::{Actions, Ending, HiddenValue};

/// A report begins within this many bytes of the end of the screen.
const LONGEST_REPORT: usize = 64 << 10;
const LONGEST_MESSAGE: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Crash {
    pub is_rust_panic: bool,
    /// The line that says what went wrong. Safe to print.
    pub message: String,
}

/// A panic or a traceback.
#[derive(Clone, Debug)]
pub struct Trace {
    /// Safe to print.
    pub message: String,
    /// The file's name and the line of the innermost call that is not a library's.
    pub site: Option<String>,
    /// How many lines or steps had been typed when it was printed.
    pub typed: usize,
}

/// Where the message stands, seen from the line by which a report is known.
#[derive(Clone, Copy, PartialEq)]
enum Message {
    Here,
    Next,
    NextUnindented,
    AboveStack,
}

/// A report may begin in the middle of a line, after a prompt.
const SIGNS: [(&str, Message); 12] = [
    (r"thread '.*' (\(\d+\) )?panicked at .*:\d+:\d+:$", Message::Next),
    (r"Traceback \(most recent call last\)(:| ─*╮)$", Message::NextUnindented),
    (r#"Exception in thread ".*" "#, Message::Here),
    (r"Unhandled exception\. ", Message::Here),
    (r"(PHP )?Fatal error: +Uncaught ", Message::Here),
    (r"panic: ", Message::Here),
    (r"Caught panic:$", Message::NextUnindented),
    (r"\S+:\d+:in [`'].*\([A-Z][\w:]*\)$", Message::Here),
    (r".* at \S+ line \d+(, <\w*> line \d+)?\.$", Message::Here),
    (r"\S+: line \d+: ", Message::Here),
    (r"^stack traceback:$", Message::AboveStack),
    (r"^ +at .*:\d+:\d+\)?$", Message::AboveStack),
];

static ANY_SIGN: LazyLock<RegexSet> =
    LazyLock::new(|| RegexSet::new(SIGNS.map(|(sign, _)| sign)).expect("the patterns are valid"));

/// Other runtimes, and a Rust `main` that returns an error, are known by a word in their last line.
static LAST_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\w(Error|Exception)\b|Error: [A-Z]\w*( \{|\()|(?i:\b(fatal|aborted|assertion|segmentation fault|runtime error)\b)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Text that marks a panic or a traceback, with what else its line must have. It is found without
/// a pattern, since every run of edition 2 is searched.
const TRACES: [(&str, &str); 10] = [
    (" panicked at ", "thread '"),
    ("(most recent call last)", "Traceback"),
    ("Exception in thread \"", ""),
    (" [running]:", "goroutine "),
    ("Unhandled exception. ", ""),
    ("Uncaught ", "Fatal error"),
    ("stack traceback:", ""),
    (":in `", ".rb:"),
    (":in '", ".rb:"),
    ("    at ", "js:"),
];
/// The first so many cannot be mistaken, and count even if the program goes on or ends well.
const UNMISTAKABLE: usize = 4;
/// The line that has such a text is seldom longer.
pub const LONGEST_SIGN: usize = 256;
/// So much output before and after such a text is read. One that is drawn in colours is long.
const BEFORE_A_TRACE: usize = 8 << 10;
const AFTER_A_TRACE: usize = 256 << 10;
/// So many places with such a text are looked at.
const MOST_LOOKED_AT: usize = 100;
/// Parts of the paths of libraries and runtimes.
const LIBRARIES: [&str; 9] = [
    "-packages/",
    "/usr/",
    "/lib/python",
    "node_modules",
    "node:",
    ".cargo/",
    "library/",
    "/pkg/mod/",
    "runtime/",
];

impl Trace {
    /// The trace in a run's raw `output` from the place `start` on. It is found even if it was
    /// wrapped or erased.
    pub fn in_run(
        output: &[u8],
        start: usize,
        actions: &Actions,
        ending: &Ending,
        values: &[Arc<HiddenValue>],
    ) -> Option<Self> {
        let has_failed = !matches!(ending, Ending::Exited(0) | Ending::Stopped);
        let output = &output[start..];
        let (at, message, site) =
            find_trace(output, has_failed).or_else(|| find_report_of_ink(output))?;
        let typed = actions.typed().partition_point(|action| action.place <= start + at);
        Some(Self { message: hidden_in(&message, values), site, typed })
    }
}

/// Gives the place, the message and the site.
fn find_trace(output: &[u8], has_failed: bool) -> Option<(usize, String, Option<String>)> {
    static FINDERS: LazyLock<[Finder; TRACES.len()]> =
        LazyLock::new(|| TRACES.map(|(text, _)| Finder::new(text)));
    let kinds =
        FINDERS.iter().zip(TRACES).take(if has_failed { TRACES.len() } else { UNMISTAKABLE });
    for (finder, (_, also)) in kinds {
        for at in finder.find_iter(output).take(MOST_LOOKED_AT) {
            let before = &output[at.saturating_sub(BEFORE_A_TRACE)..at];
            let after = &output[at..output.len().min(at + AFTER_A_TRACE)];
            let rest_of_line = after.split(|&byte| byte == b'\n').next().unwrap_or_default();
            let line = plain(&[last_line(before), rest_of_line].concat());
            let line = String::from_utf8_lossy(&line);
            if line.contains(also) {
                let crash = find(&plain(&[before, after].concat()));
                let message =
                    crash.map_or_else(|| excerpt(line.trim(), LONGEST_MESSAGE), |it| it.message);
                let calls = String::from_utf8_lossy(&plain(after)).into_owned();
                return Some((at, message, site_in(&calls, also == "Traceback")));
            }
        }
    }
    None
}

/// Ink catches an error in a component and draws it, and the program may then end with status 0.
/// Three paragraphs tell that from a line of a log: the message, the place, and a list of calls.
fn find_report_of_ink(output: &[u8]) -> Option<(usize, String, Option<String>)> {
    // A long message squeezes the last letter out of the label.
    const LABEL: &str = "ERRO";
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\S+:\d+:\d+$").expect("the pattern is valid"));
    memchr::memmem::rfind_iter(output, LABEL).take(MOST_LOOKED_AT).find_map(|at| {
        let report = plain(&output[at..output.len().min(at + BEFORE_A_TRACE)]);
        let report = String::from_utf8_lossy(&report);
        let rows: Vec<&str> = report.lines().map(str::trim).collect();
        let mut paragraphs = rows.split(|row| row.is_empty()).filter(|rows| !rows.is_empty());
        let label_and_message = paragraphs.next()?[0];
        let message =
            label_and_message.strip_prefix("ERROR ").or(label_and_message.strip_prefix(LABEL))?;
        let place = paragraphs.next()?.concat();
        // Some lines of the source may stand before the calls.
        let has_calls = paragraphs.take(2).flatten().any(|row| row.starts_with('-'));
        (PLACE.is_match(place.as_bytes()) && has_calls)
            .then(|| (at, excerpt(message.trim(), LONGEST_MESSAGE), site_in(&place, false)))
    })
}

fn plain(output: &[u8]) -> Vec<u8> {
    anstream::adapter::strip_bytes(output).into_vec()
}

fn site_in(calls: &str, is_innermost_last: bool) -> Option<String> {
    static CALL: LazyLock<regex::Regex> = LazyLock::new(|| {
        let pattern = r#"[^\s"(]*?([\w-]+\.(?:rs|py|go|[mc]?[jt]sx?|java|kt|rb|lua|php|cs))(?::|", line )(\d+)"#;
        regex::Regex::new(pattern).expect("the pattern is valid")
    });
    let mut calls: Vec<regex::Captures> = CALL.captures_iter(calls).collect();
    if is_innermost_last {
        calls.reverse();
    }
    let own = calls.iter().find(|call| !LIBRARIES.iter().any(|part| call[0].contains(part)));
    own.or(calls.first()).map(|call| format!("{}:{}", &call[1], &call[2]))
}

/// The last crash that `shown` tells of.
pub fn find(shown: &[u8]) -> Option<Crash> {
    let end = String::from_utf8_lossy(&shown[shown.len().saturating_sub(LONGEST_REPORT)..]);
    let lines: Vec<&str> = end.lines().collect();
    // A traceback may be drawn in a box.
    let is_unindented = |line: &&&str| {
        line.starts_with(|first: char| {
            !first.is_whitespace() && !('\u{2500}'..='\u{257f}').contains(&first)
        })
    };
    for (index, line) in lines.iter().enumerate().rev() {
        let Some(sign) = ANY_SIGN.matches(line.as_bytes()).into_iter().next() else { continue };
        let place = SIGNS[sign].1;
        let message = match place {
            Message::Here => Some(line),
            Message::Next => lines.get(index + 1),
            Message::NextUnindented => lines[index + 1..].iter().find(is_unindented),
            Message::AboveStack => lines[..index].iter().rfind(is_unindented),
        };
        let message = excerpt(message.unwrap_or(line).trim(), LONGEST_MESSAGE);
        return Some(Crash { is_rust_panic: place == Message::Next, message });
    }
    let last = lines.iter().rfind(|line| !line.trim().is_empty())?;
    let message = excerpt(last.trim(), LONGEST_MESSAGE);
    LAST_WORDS.is_match(last.as_bytes()).then_some(Crash { is_rust_panic: false, message })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_message_is_found_in_the_report_of_each_runtime() {
        for (before, message, after) in [
            ("n? \nthread 'main' (77) panicked at src/main.rs:3:5:\n", "too big", "\nnote: run\n"),
            ("n? Traceback (most recent call last):\n  File \"a\"\n    x\n", "EOFError: EOF", "\n"),
            ("", "Exception in thread \"main\" java.lang.Error: x", "\n\tat A.main(A.java:3)\n"),
            ("a.js:1\nthrow e\n^\n\n", "TypeError: x", "\n    at f (/a.js:1:7)\n\nNode.js v22\n"),
            ("", "panic: runtime error: index out of range", "\n\ngoroutine 1 [running]:\n"),
            (
                "",
                "a.rb:1:in `/': divided by 0 (ZeroDivisionError)",
                "\n\tfrom a.rb:1:in `<main>'\n",
            ),
            ("Caught panic:\n\n", "runtime error: x", "\n\nRestoring terminal...\n"),
            ("", "Illegal division by zero at a.pl line 2, <STDIN> line 1.", "\n"),
            ("", "lua: a.lua:1: attempt to index a nil value", "\nstack traceback:\n\t[C]: in ?\n"),
            ("", "Error: Custom { kind: Other }", "\n"),
            ("", "FATAL: out of range", "\n\n"),
            ("", "./a.sh: line 4: 1/0: division by 0", "\n"),
        ] {
            let crash = find(format!("Hello\n{before}{message}{after}").as_bytes()).unwrap();
            assert_eq!(crash.message, message);
            assert_eq!(crash.is_rust_panic, message == "too big");
        }
        let boxed = "╭─ Traceback (most recent call last) ─╮\n│ /a/app.py:3 in f │\n│ /v/site-packages/b.py:9 in g │\n╰─╯\nKeyError: 1\n";
        let (_, message, site) = find_trace(boxed.as_bytes(), true).unwrap();
        assert_eq!((&*message, site.as_deref()), ("KeyError: 1", Some("app.py:3")));
        assert_eq!(find(b"Bye.\nError: no such item\nDon't panic at line 3\n"), None);
    }

    #[test]
    fn the_report_of_ink_is_told_from_a_log() {
        let found = |output: &str| {
            let output = output.replace('\n', "\r\n");
            let (actions, ending) = (Actions::default(), Ending::Exited(0));
            let trace = Trace::in_run(output.as_bytes(), 0, &actions, &ending, &[])?;
            Some(format!("{} at {}", trace.message, trace.site?))
        };
        let rest =
            "\n\n \x1b[2mfile:///a/ch\n at.js:19:48\n\n 18: a\n 19: b\n\n - f (chat.js:19:48)\n";
        for start in ["\x1b[41m ERROR \x1b[49m No list", " ERRONo list\n     at all\n"] {
            assert_eq!(found(&format!("\n {start}{rest}")).unwrap(), "No list at chat.js:19");
        }
        assert_eq!(found("12:00 ERROR No list\n\nchat.js:19:48\n\nlater\n"), None);
        assert_eq!(found("12:00 ERROR No list\n\nsee chat.js\n\n- one\n"), None);
    }
}
