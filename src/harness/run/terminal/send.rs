//! Sends one key, gesture, paste or change of focus, in the form that the program has asked for.
//!
//! What has several parts, such as a click and its release, goes part by part. Many programs take
//! only one event from each read.

use std::time::Duration;

use super::clocked::{self, Until};
use super::dialogue::Dialogue;
use super::halt::Halt;
use super::link::Part;
use super::waiting::patience::HELD_IN_A_DRAG;
use super::waiting::{Asked, WaitGoal};
use crate::harness::os::pty::LONGEST_LINE;
use crate::harness::screen::input::{
    BLUR, Button, FOCUS, Motion, MouseEvent, PASTE_END, PASTE_START,
};
use crate::harness::screen::{Code, Key, Point};
use crate::harness::support::error::Error;
use crate::harness::transcript::{Gesture, GestureKind, Stroke, Warning};

/// In bytes. A terminal holds little more, and what does not fit would arrive at no fixed moment.
const LONGEST_PART: usize = LONGEST_LINE / 2;

/// `aim` has the cells of a gesture's places.
pub fn input(dialogue: &mut Dialogue, stroke: &Stroke, aim: [Point; 2]) -> Result<(), Halt> {
    match stroke {
        Stroke::Press(key) => press(dialogue, *key),
        Stroke::Mouse(gesture) => point(dialogue, gesture, aim),
        Stroke::Paste(text) => paste(dialogue, text),
        Stroke::Focus(is_gained) if dialogue.link.model.wishes().reports_focus => {
            send(dialogue, if *is_gained { FOCUS } else { BLUR }.as_bytes(), Part::First)
        }
        Stroke::Focus(_) => {
            dialogue.link.builder.warn(Warning::FocusUnheard);
            Ok(())
        }
        _ => Err(Error::bug().into()),
    }
}

fn press(dialogue: &mut Dialogue, key: Key) -> Result<(), Halt> {
    let wishes = dialogue.link.model.wishes();
    if let Some(other) = key.mistaken_for(&wishes) {
        dialogue.link.builder.warn(Warning::KeyMistaken {
            pressed: key.to_string(),
            taken_for: other.to_string(),
            edition: dialogue.session.settings.edition,
        });
    }
    send(dialogue, &key.bytes(&wishes), Part::First)?;
    if key.bytes_of_release(&wishes).is_empty() {
        return Ok(());
    }
    wait_until_taken(dialogue)?;
    // The key may have made the program turn the protocol off.
    let release = key.bytes_of_release(&dialogue.link.model.wishes());
    send(dialogue, &release, Part::Later)
}

fn point(dialogue: &mut Dialogue, gesture: &Gesture, [at, to]: [Point; 2]) -> Result<(), Halt> {
    let click = |button: Button| [(Motion::Press(button), at), (Motion::Release(button), at)];
    let motions = match gesture.kind {
        GestureKind::Click(wheel) if wheel.is_wheel() => {
            if dialogue.link.model.wishes().tracking.is_none() {
                return press(dialogue, arrow_for(wheel));
            }
            vec![(Motion::Press(wheel), at)]
        }
        GestureKind::Click(button) => click(button).into(),
        GestureKind::DoubleClick => click(Button::Left).repeat(2),
        GestureKind::Hover => vec![(Motion::Move(None), at)],
        GestureKind::Drag => vec![
            (Motion::Press(Button::Left), at),
            (Motion::Move(Some(Button::Left)), to),
            (Motion::Release(Button::Left), to),
        ],
    };
    for (index, (motion, at)) in motions.into_iter().enumerate() {
        match (index, gesture.kind) {
            (0, _) => {}
            (_, GestureKind::Drag) => hold_the_button(dialogue)?,
            _ => wait_until_taken(dialogue)?,
        }
        let event = MouseEvent { motion, modifiers: gesture.modifiers, at };
        let bytes = event.bytes(&dialogue.link.model.wishes());
        send(dialogue, &bytes, if index == 0 { Part::First } else { Part::Later })?;
    }
    Ok(())
}

fn arrow_for(wheel: Button) -> Key {
    Key::plain(Code::Cursor(if wheel == Button::WheelUp { 'A' } else { 'B' }))
}

fn paste(dialogue: &mut Dialogue, text: &str) -> Result<(), Halt> {
    let mut whole = text.replace('\n', "\r");
    if dialogue.link.model.wishes().brackets_paste {
        whole = [PASTE_START, &whole, PASTE_END].concat();
    }
    let mut rest = whole.as_str();
    let mut part = Part::First;
    loop {
        let mut length = rest.len();
        // The last part may be longer, so that the closing bracket is never cut.
        if length > LONGEST_PART + PASTE_END.len() {
            length = (0..=LONGEST_PART).rfind(|&at| rest.is_char_boundary(at)).unwrap_or(length);
        }
        // The echo of a later line would race with the answer to this one.
        if dialogue.link.pty.modes()?.gathers_lines {
            length = rest[..length].find('\r').map_or(length, |end| end + 1);
            check_line_fits(dialogue, rest[..length].trim_end_matches('\r').len())?;
        }
        send(dialogue, &rest.as_bytes()[..length], part)?;
        rest = &rest[length..];
        if rest.is_empty() {
            return Ok(());
        }
        part = Part::Later;
        wait_until_taken(dialogue)?;
    }
}

fn send(dialogue: &mut Dialogue, bytes: &[u8], part: Part) -> Result<(), Halt> {
    if !bytes.is_empty() {
        dialogue.link.press(bytes, part)?;
    }
    check_line_fits(dialogue, 0)
}

/// Of the line that the terminal is gathering, with so many bytes `more`.
fn check_line_fits(dialogue: &Dialogue, more: usize) -> Result<(), Halt> {
    if dialogue.link.model.discipline.gathered + more <= LONGEST_LINE {
        return Ok(());
    }
    Err(Halt::from(Error::new(
        format_args!("the terminal takes no more than {LONGEST_LINE} bytes in a line"),
        "type so long a line from a .in file, which hands it over in parts",
    )))
}

/// No timer is waited out, as a program tells a click from a long press by one.
fn wait_until_taken(dialogue: &mut Dialogue) -> Result<(), Halt> {
    if dialogue.link.has_clock() {
        return clocked::pass(dialogue, Duration::ZERO, Until::Taken);
    }
    dialogue.wait_for(WaitGoal::PART, Asked::Keys)
}

fn hold_the_button(dialogue: &mut Dialogue) -> Result<(), Halt> {
    if dialogue.link.has_clock() {
        return clocked::pass(dialogue, HELD_IN_A_DRAG, Until::Taken);
    }
    dialogue.wait_for(WaitGoal::KEY, Asked::Keys)
}
