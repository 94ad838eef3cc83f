//! A run as golden text. Different runs never share one, and insta leaves it unchanged.

use std::fmt::Write;

use crate::harness::render::{Form, Rendering};
use crate::harness::support::escape::{escaped_name, push_escaped};
use crate::harness::support::visible::visible;
use crate::harness::support::wording::count;
use crate::harness::transcript::{Contents, Ending, SandboxFile};

pub struct GoldenText {
    /// Ends in something other than whitespace, then one LF.
    pub text: String,
    /// Where in the text each line was typed.
    pub typed_at: Vec<usize>,
    pub end_of_input: Option<usize>,
    /// Where the screen ends, and the status and the files begin.
    pub end_of_screen: usize,
}

impl GoldenText {
    /// For a run that is not broken.
    pub fn of(run: &Rendering) -> Self {
        let screen = run.text.as_slice();
        let mut text = String::with_capacity(screen.len() + 64);
        if screen.starts_with(b"\n") || screen.starts_with(b"---\n") || screen == b"---" {
            text.push_str("⟦start⟧");
        }
        let push = |text: &mut String, part: &[u8]| match run.form {
            Form::Exact => push_escaped(text, part),
            Form::Scrollback | Form::Frames => text.push_str(&run.escaped(part)),
        };
        let mut copied = 0;
        let mut typed_at = Vec::with_capacity(run.actions.lines.len());
        for line in &run.actions.lines {
            push(&mut text, &screen[copied..line.place]);
            copied = line.place;
            typed_at.push(text.len());
        }
        let is_stopped_at_a_prompt = run.ending == Ending::Stopped && run.form != Form::Frames;
        let mut end_of_input = None;
        if let Some(place) = run.actions.end_of_input() {
            push(&mut text, &screen[copied..place]);
            copied = place;
            end_of_input = Some(text.len());
            text.push_str(if is_stopped_at_a_prompt {
                "⟦stopped⟧"
            } else {
                "⟦end of input⟧"
            });
        }
        push(&mut text, &screen[copied..]);
        // The spaces before a mark are not at the end of a screen's line.
        let is_closed = run.form != Form::Exact && text.ends_with("⟧\n");
        if is_stopped_at_a_prompt && copied == screen.len() {
            text.push('\n');
        } else if !is_closed {
            close(&mut text, screen);
        }

        let end_of_screen = text.len();
        let _ = match run.ending {
            Ending::Exited(0) | Ending::Broken(_) => Ok(()),
            Ending::Exited(status) => writeln!(text, "⟦exit {status}⟧"),
            Ending::Stopped if is_stopped_at_a_prompt => Ok(()),
            Ending::Stopped => writeln!(text, "⟦stopped⟧"),
            Ending::Interrupted(signal) => writeln!(text, "⟦signal {signal}⟧"),
        };
        if run.actions.lines_not_read != 0 {
            let _ = writeln!(text, "⟦{} not read⟧", count(run.actions.lines_not_read, "line"));
        }
        for SandboxFile { name, contents } in &run.files {
            let _ = writeln!(text, "⟦file {}⟧", visible(name));
            match contents {
                Contents::Whole(contents) => {
                    push_escaped(&mut text, contents);
                    close(&mut text, contents);
                }
                Contents::Summary(words) => _ = writeln!(text, "⟦binary: {}⟧", escaped_name(words)),
                Contents::Missing => text.push_str("⟦no such file⟧\n"),
            }
        }
        Self { text, typed_at, end_of_input, end_of_screen }
    }
}

/// Ends the text of `raw`, with a mark where insta or an editor would lose how it ends.
fn close(text: &mut String, raw: &[u8]) {
    let before_lf = raw.strip_suffix(b"\n").unwrap_or_default();
    let last = String::from_utf8_lossy(&before_lf[before_lf.len().saturating_sub(4)..])
        .chars()
        .next_back();
    if last.is_none_or(char::is_whitespace) {
        text.push_str("⟦end⟧");
    }
    if !text.ends_with('\n') {
        text.push('\n');
    }
}

#[cfg(test)]
pub(super) mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The screen, the end of input, the status, the lines not read and the files.
    type Run = (Vec<u8>, Option<usize>, i32, usize, Vec<SandboxFile>);

    fn tricky_bytes() -> impl Strategy<Value = Vec<u8>> {
        let texts = "a|\n|\n|\r| |\t|---|source: x|⟦|⟧|⟦end⟧|⟦1b⟧|⟦exit 3⟧|\x1b|\0|\u{85}|\u{a0}|\u{2028}|\u{feff}|é";
        let mut pieces: Vec<&[u8]> = texts.split('|').map(str::as_bytes).collect();
        pieces.extend([&b"\xff"[..], b"\xe2\x9f", b"\xa6"]);
        prop::collection::vec(prop::sample::select(pieces), 0..7).prop_map(|pieces| pieces.concat())
    }

    pub fn any_run() -> impl Strategy<Value = Rendering> {
        let files = prop::collection::vec(
            ("[ab]", prop::option::of(tricky_bytes())).prop_map(|(name, bytes)| SandboxFile {
                name,
                contents: bytes.map_or(Contents::Missing, Contents::Whole),
            }),
            0..3,
        );
        (tricky_bytes(), prop::option::of(0..20usize), -1..3, 0..3usize, files).prop_map(
            |(screen, end, status, lines_not_read, files)| {
                let mut run = Rendering::showing(screen);
                run.actions.ends_of_input.extend(end.map(|end| end.min(run.text.len())));
                run.actions.lines_not_read = lines_not_read;
                Rendering { ending: Ending::Exited(status), files, ..run }
            },
        )
    }

    /// Reads golden text back. A text that can be read back is shared by no other run.
    fn decode(text: &str) -> Run {
        let mut parts = text.split("⟦file ");
        let (screen, end_of_input, status, not_read) = decode_part(parts.next().unwrap());
        let files = parts.map(|part| {
            let (name, contents) = part.split_once("⟧\n").unwrap();
            let contents = (contents != "⟦no such file⟧\n").then(|| decode_part(contents).0);
            SandboxFile {
                name: name.to_owned(),
                contents: contents.map_or(Contents::Missing, Contents::Whole),
            }
        });
        (screen, end_of_input, status, not_read, files.collect())
    }

    fn decode_part(text: &str) -> (Vec<u8>, Option<usize>, i32, usize) {
        let mut pieces = text.split('⟦');
        let mut bytes = pieces.next().unwrap().as_bytes().to_vec();
        let mut end = None;
        let mut status = 0;
        let mut not_read = 0;
        for piece in pieces {
            let (mark, mut rest) = piece.split_once('⟧').unwrap();
            match mark.split(' ').collect::<Vec<_>>()[..] {
                ["start"] => {}
                ["end"] => rest = "",
                ["end", "of", "input"] => {
                    end = Some(bytes.len());
                    if rest == "\n" && bytes.ends_with(b"\n") && !text.contains("⟦end⟧") {
                        rest = "";
                    }
                }
                ["exit", code] => (status, rest) = (code.parse().unwrap(), ""),
                [lines, _, "not", "read"] => (not_read, rest) = (lines.parse().unwrap(), ""),
                _ => bytes.push(u8::from_str_radix(mark, 16).unwrap()),
            }
            bytes.extend(rest.as_bytes());
        }
        (bytes, end, status, not_read)
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(5000))]

        #[test]
        fn golden_text_is_injective(run in any_run()) {
            let text = GoldenText::of(&run).text;
            prop_assert_eq!(decode(&text), (run.text, run.actions.end_of_input(), run.ending.status().unwrap(), run.actions.lines_not_read, run.files));
        }
    }

    #[test]
    fn marks_are_as_documented() {
        for (screen, golden) in [
            ("a\n", "a\n"),
            ("", "⟦end⟧\n"),
            ("a", "a⟦end⟧\n"),
            ("a\n\n", "a\n\n⟦end⟧\n"),
            ("a \n", "a \n⟦end⟧\n"),
            ("\na\n", "⟦start⟧\na\n"),
            ("---", "⟦start⟧---⟦end⟧\n"),
            ("---\na\n", "⟦start⟧---\na\n"),
            ("a\r\n", "a⟦0d⟧\n⟦end⟧\n"),
            ("\t\x1b\x7fé\n", "\t⟦1b⟧⟦7f⟧é\n"),
            ("\u{feff}⟦\n", "⟦ef⟧⟦bb⟧⟦bf⟧⟦e2⟧⟦9f⟧⟦a6⟧\n"),
        ] {
            assert_eq!(GoldenText::of(&Rendering::showing(screen)).text, golden);
        }
    }
}
