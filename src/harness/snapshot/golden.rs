//! A transcript as golden text. Different runs never share one, and insta leaves it unchanged.

use std::fmt::Write;

use crate::harness::escape::push_escaped;
use crate::harness::transcript::Transcript;
use crate::harness::visible::visible;
use crate::harness::wording::count;

pub struct Golden {
    /// Ends in something other than whitespace, then one LF.
    pub text: String,
    /// Where in the text each line was typed.
    pub typed_at: Vec<usize>,
    pub end_of_input: Option<usize>,
}

impl Golden {
    pub fn of(transcript: &Transcript) -> Self {
        let screen = &transcript.screen[..];
        let mut text = String::with_capacity(screen.len() + 64);
        if screen.starts_with(b"\n") || screen.starts_with(b"---\n") || screen == b"---" {
            text.push_str("⟦start⟧");
        }
        let mut copied = 0;
        let mut copy_to = |text: &mut String, place: usize| {
            push_escaped(text, &screen[copied..place]);
            copied = place;
            text.len()
        };
        let typed_at =
            transcript.typed.iter().map(|typed| copy_to(&mut text, typed.screen_at)).collect();
        let end_of_input = transcript.end_of_input.map(|place| copy_to(&mut text, place));
        if end_of_input.is_some() {
            text.push_str("⟦end of input⟧");
        }
        copy_to(&mut text, screen.len());
        close(&mut text, screen);

        if transcript.status != 0 {
            let _ = writeln!(text, "⟦exit {}⟧", transcript.status);
        }
        if transcript.lines_not_read != 0 {
            let _ = writeln!(text, "⟦{} not read⟧", count(transcript.lines_not_read, "line"));
        }
        for (name, contents) in &transcript.files {
            let _ = writeln!(text, "⟦file {}⟧", visible(name));
            match contents {
                Some(contents) => {
                    push_escaped(&mut text, contents);
                    close(&mut text, contents);
                }
                None => text.push_str("⟦no such file⟧\n"),
            }
        }
        Self { text, typed_at, end_of_input }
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
    type Run = (Vec<u8>, Option<usize>, i32, usize, Vec<(String, Option<Vec<u8>>)>);

    fn tricky_bytes() -> impl Strategy<Value = Vec<u8>> {
        let texts = "a|\n|\n|\r| |\t|---|source: x|⟦|⟧|⟦end⟧|⟦1b⟧|⟦exit 3⟧|\x1b|\0|\u{85}|\u{a0}|\u{2028}|\u{feff}|é";
        let mut pieces: Vec<&[u8]> = texts.split('|').map(str::as_bytes).collect();
        pieces.extend([&b"\xff"[..], b"\xe2\x9f", b"\xa6"]);
        prop::collection::vec(prop::sample::select(pieces), 0..7).prop_map(|pieces| pieces.concat())
    }

    pub fn any_run() -> impl Strategy<Value = Transcript> {
        let files = prop::collection::vec(("[ab]", prop::option::of(tricky_bytes())), 0..3);
        (tricky_bytes(), prop::option::of(0..20usize), -1..3, 0..3usize, files).prop_map(
            |(screen, end, status, lines_not_read, files)| {
                let end_of_input = end.map(|end| end.min(screen.len()));
                Transcript {
                    screen,
                    end_of_input,
                    status,
                    lines_not_read,
                    files,
                    ..Transcript::default()
                }
            },
        )
    }

    /// Reads golden text back. A text that can be read back is shared by no other run.
    fn decode(text: &str) -> Run {
        let mut parts = text.split("⟦file ");
        let (screen, end_of_input, status, not_read) = decode_part(parts.next().unwrap());
        let files = parts.map(|part| {
            let (name, contents) = part.split_once("⟧\n").unwrap();
            (name.to_owned(), (contents != "⟦no such file⟧\n").then(|| decode_part(contents).0))
        });
        (screen, end_of_input, status, not_read, files.collect())
    }

    fn decode_part(text: &str) -> (Vec<u8>, Option<usize>, i32, usize) {
        let mut pieces = text.split('⟦');
        let (mut bytes, mut end, mut status, mut not_read) =
            (pieces.next().unwrap().as_bytes().to_vec(), None, 0, 0);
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
        #![proptest_config(crate::harness::seeded_cases(5000))]

        #[test]
        fn golden_text_is_injective(run in any_run()) {
            let text = Golden::of(&run).text;
            prop_assert_eq!(decode(&text), (run.screen, run.end_of_input, run.status, run.lines_not_read, run.files));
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
            assert_eq!(
                Golden::of(&Transcript { screen: screen.into(), ..Transcript::default() }).text,
                golden
            );
        }
    }
}
