//! The golden that a run gives. Different runs never share one, and insta leaves it unchanged.

use super::Rendering;
use crate::harness::golden::{END, END_OF_INPUT, Golden, Mark, START, TYPED};
use crate::harness::screen::Leftover;
use crate::harness::support::escape::{escaped_name, push_escaped};
use crate::harness::support::visible::visible;
use crate::harness::transcript::{Actions, Contents, Ending, Form, SandboxFile};

pub struct FreshGolden {
    /// Any frames are whole here.
    pub golden: Golden,
    /// What is stored in its place, if that differs.
    short: Option<String>,
    /// Where in the whole text each line was typed.
    pub typed_at: Vec<usize>,
    pub end_of_input: Option<usize>,
    /// Where the screen ends, and the status and the files begin.
    pub end_of_screen: usize,
}

impl Rendering {
    /// The run must not be broken.
    pub fn golden_text(&self) -> String {
        let fresh = FreshGolden::of(self);
        fresh.short.unwrap_or(fresh.golden.into_text())
    }
}

impl FreshGolden {
    /// Gives the text as it is stored. It ends in something other than whitespace, then one LF.
    pub fn text(&self) -> &str {
        self.short.as_deref().unwrap_or(self.golden.text())
    }

    /// The run must not be broken.
    pub fn of(run: &Rendering) -> Self {
        let screen = run.text.as_slice();
        let mut text = String::with_capacity(screen.len() + 64);
        if screen.starts_with(b"\n") || screen.starts_with(b"---\n") || screen == b"---" {
            text.push_str(START);
        }
        let push = |text: &mut String, part: &[u8]| match run.form {
            Form::Exact => push_escaped(text, part),
            Form::Scrollback | Form::Frames => text.push_str(&run.escaped(part)),
        };
        let mut copied = 0;
        let mut typed_at = Vec::with_capacity(run.actions.typed().len());
        let mut unshown = run.unshown.iter().peekable();
        for (index, line) in run.actions.typed().iter().enumerate() {
            push(&mut text, &screen[copied..line.place]);
            copied = line.place;
            typed_at.push(text.len());
            text.extend(unshown.next_if_eq(&&index).map(|_| TYPED));
        }
        let is_stopped_at_a_prompt = run.ending == Ending::Stopped && run.form != Form::Frames;
        let mut end_of_input = None;
        if let Some(place) = run.actions.end_of_input() {
            push(&mut text, &screen[copied..place]);
            copied = place;
            end_of_input = Some(text.len());
            if is_stopped_at_a_prompt {
                text += &Mark::Stopped.to_string();
            } else {
                text += END_OF_INPUT;
            }
        }
        push(&mut text, &screen[copied..]);
        // The spaces before a mark are not at the end of a screen's line.
        let is_closed = run.short.is_some() || (run.form != Form::Exact && text.ends_with("⟧\n"));
        if is_stopped_at_a_prompt && copied == screen.len() {
            text.push('\n');
        } else if !is_closed {
            close(&mut text, screen);
        }

        let end_of_screen = text.len();
        let ending = match run.ending {
            Ending::Exited(0) | Ending::Broken(_) => None,
            Ending::Exited(status) => Some(Mark::Exit(status)),
            Ending::Stopped => (!is_stopped_at_a_prompt).then_some(Mark::Stopped),
            Ending::Interrupted(signal) => Some(Mark::Signal(signal.name.into())),
        };
        let Actions { keys_left, left_over, .. } = run.actions;
        let counts_keys = run.form == Form::Frames && run.edition.rules().sees_leftovers;
        let marks = [
            ending,
            (!run.leftovers.is_empty()).then(|| Mark::LeftBroken(Leftover::list(&run.leftovers))),
            (counts_keys && keys_left > 0).then_some(Mark::KeysNotRead(keys_left)),
            (left_over > 0).then_some(Mark::NotRead(left_over)),
        ];
        marks.into_iter().flatten().for_each(|mark| mark.add_to(&mut text));
        for SandboxFile { name, contents, is_executable } in &run.files {
            Mark::File(visible(name)).add_to(&mut text);
            if *is_executable && run.edition.rules().sees_rare_things {
                Mark::Executable.add_to(&mut text);
            }
            match contents {
                Contents::Whole(contents) => {
                    push_escaped(&mut text, contents);
                    close(&mut text, contents);
                }
                Contents::Summary(words) => Mark::Binary(escaped_name(words)).add_to(&mut text),
                Contents::Missing => Mark::NoSuchFile.add_to(&mut text),
            }
        }
        let short = run.short.as_ref().map(|frames| {
            let mut short = frames.clone();
            close(&mut short, frames.as_bytes());
            short + &text[end_of_screen..]
        });
        Self {
            golden: Golden::of_frames(text, run.frames.clone()),
            short,
            typed_at,
            end_of_input,
            end_of_screen,
        }
    }
}

/// Ends the text of `raw`, with a mark where insta or an editor would lose how it ends.
fn close(text: &mut String, raw: &[u8]) {
    let before_lf = raw.strip_suffix(b"\n").unwrap_or_default();
    let last = String::from_utf8_lossy(&before_lf[before_lf.len().saturating_sub(4)..])
        .chars()
        .next_back();
    if last.is_none_or(char::is_whitespace) {
        text.push_str(END);
    }
    if !text.ends_with('\n') {
        text.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The screen, the end of input, the status, the lines not read and the files.
    type Run = (Vec<u8>, Option<usize>, i32, usize, Vec<SandboxFile>);

    /// Reads golden text back. A text that can be read back is shared by no other run.
    fn decode(text: &str) -> Run {
        let mut parts = text.split("⟦file ");
        let (screen, end_of_input, status, not_read) = decode_part(parts.next().unwrap());
        let files = parts.map(|part| {
            let (name, contents) = part.split_once("⟧\n").unwrap();
            let contents = (contents != "⟦no such file⟧\n").then(|| decode_part(contents).0);
            SandboxFile {
                name: name.to_owned(),
                is_executable: false,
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
        fn golden_text_is_injective(run in Rendering::any_tricky()) {
            let text = run.golden_text();
            prop_assert_eq!(decode(&text), (run.text, run.actions.end_of_input(), run.ending.status().unwrap(), run.actions.left_over, run.files));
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
            assert_eq!(Rendering::showing(screen).golden_text(), golden);
        }
    }
}
