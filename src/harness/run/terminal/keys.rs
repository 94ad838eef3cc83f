//! Types a session of keys, each when the program waits for it.

use std::convert::Infallible;

use super::dialogue::{Asked, Dialogue};
use super::link::{Halt, Step};
use super::pty::is_signal_key;
use super::waiting::{Before, Want};
use crate::harness::support::error::Error;
use crate::harness::transcript::{Code, CursorKeys, Key, KeyStep, Stroke};

/// A terminal that gathers a line silently drops what comes after this many bytes.
const LONGEST_LINE: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };

pub fn type_all(dialogue: &mut Dialogue, steps: &[KeyStep]) -> Step<Infallible> {
    let strokes: Vec<&Stroke> = steps.iter().flat_map(|step| &step.strokes).collect();
    let mut done = 0;
    let mut gathered = 0;
    for step in steps {
        for (index, stroke) in step.strokes.iter().enumerate() {
            let (earlier, coming) = strokes.split_at(done);
            let want = want_between(earlier.last().copied(), coming);
            let has_just_waited = matches!(earlier.last(), Some(Stroke::WaitFor(_)));
            if index == 0 {
                if !has_just_waited {
                    dialogue.wait_for(Want { before: Before::Frame, ..want }, Asked::Keys)?;
                }
                let echo = dialogue.link.pty.input_mode()?.echo;
                dialogue.link.builder.begin_step(step, echo);
            } else if !has_just_waited && !matches!(stroke, Stroke::WaitFor(_)) {
                dialogue.wait_for(want, Asked::Keys)?;
            }
            match stroke {
                Stroke::Press(key) => press(dialogue, *key, &mut gathered)?,
                Stroke::Resize(size) => dialogue.link.resize(*size)?,
                Stroke::WaitFor(text) => {
                    dialogue.wait_for_text(text, Want { before: Before::Frame, ..want })?;
                }
            }
            done += 1;
        }
    }
    if !matches!(strokes.last(), Some(Stroke::WaitFor(_))) {
        let want = want_between(strokes.last().copied(), &[]);
        dialogue.wait_for(Want { before: Before::Frame, ..want }, Asked::Keys)?;
    }
    Err(Halt::Stopped)
}

/// What to wait for inside a step.
fn want_between(last: Option<&Stroke>, coming: &[&Stroke]) -> Want {
    let next = coming.iter().take(2).find(|stroke| !matches!(stroke, Stroke::WaitFor(_)));
    let next_is_signal = matches!(next, Some(Stroke::Press(key)) if raises_signal(*key));
    match last {
        Some(Stroke::Press(key)) => Want { next_is_signal, ..want_after(*key) },
        _ => Want { next_is_signal, ..Want::FRAME },
    }
}

/// After most keys, a known tick need not be waited out. These others often start something.
pub fn want_after(key: Key) -> Want {
    match key.code {
        Code::Esc => Want { follows_esc: true, ..Want::FRAME },
        Code::Char('[') if key.modifiers.ctrl => Want { follows_esc: true, ..Want::FRAME },
        _ if key == Key::ENTER || raises_signal(key) => Want::FRAME,
        _ => Want::KEY,
    }
}

pub fn raises_signal(key: Key) -> bool {
    matches!(key.bytes(CursorKeys::Normal)[..], [byte] if is_signal_key(byte))
}

/// `gathered` counts the bytes of the line that the terminal holds back.
fn press(dialogue: &mut Dialogue, key: Key, gathered: &mut usize) -> Step<()> {
    *gathered = key.text().map_or(0, |character| *gathered + character.len_utf8());
    if *gathered > LONGEST_LINE && dialogue.link.pty.input_mode()?.gathers_lines {
        return Err(Halt::from(Error::new(
            format_args!("the terminal takes no more than {LONGEST_LINE} bytes in a line"),
            "type so long a line from a .in file, which hands it over in parts",
        )));
    }
    dialogue.link.press(key)
}
