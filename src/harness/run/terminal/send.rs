//! Sends one key, gesture, paste, burst or change of focus, in the form that the program has asked for.
//!
//! What has several parts, such as a click and its release, goes part by part. Many programs take
//! only one event from each read.

use super::halt::Halt;
use super::keyboard;
use super::link::Link;
use super::waiter::{Wait, Waiter};
use crate::harness::os::pty::LONGEST_LINE;
use crate::harness::screen::input::{
    BLUR, Button, FOCUS, Motion, MouseEvent, PASTE_END, PASTE_START,
};
use crate::harness::screen::{Code, Key, Point};
use crate::harness::support::error::Error;
use crate::harness::transcript::{Gesture, GestureKind, Stroke, Warning};

/// A terminal holds few more bytes than this, and what does not fit would arrive at no fixed moment.
const LONGEST_PART: usize = LONGEST_LINE / 2;

/// Only the first part of an input counts as a key that the program may leave unread.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    First,
    Later,
}

/// `aim` has the cells of a gesture's places.
pub fn input(
    link: &mut Link,
    waiter: &mut dyn Waiter,
    stroke: &Stroke,
    aim: [Point; 2],
) -> Result<(), Halt> {
    match stroke {
        Stroke::Press(key) => press(link, waiter, *key),
        Stroke::Mouse(gesture) => point(link, waiter, gesture, aim),
        Stroke::Paste(text) => paste(link, waiter, text),
        Stroke::Burst(keys) => burst(link, waiter, keys),
        Stroke::Focus(is_gained) if link.model.wishes().reports_focus => {
            send(link, waiter, if *is_gained { FOCUS } else { BLUR }.as_bytes(), Part::First)
        }
        Stroke::Focus(_) => {
            link.builder.warn(Warning::FocusUnheard);
            Ok(())
        }
        _ => Err(Error::bug().into()),
    }
}

fn press(link: &mut Link, waiter: &mut dyn Waiter, key: Key) -> Result<(), Halt> {
    let wishes = link.model.wishes();
    if let Some(other) = key.mistaken_for(&wishes) {
        link.builder.warn(Warning::KeyMistaken {
            pressed: key.to_string(),
            taken_for: other.to_string(),
            edition: link.session.settings.edition,
        });
    }
    send(link, waiter, &key.bytes(&wishes), Part::First)?;
    if key.bytes_of_release(&wishes).is_empty() {
        return Ok(());
    }
    waiter.wait(link, Wait::Part)?;
    // The key may have made the program turn the protocol off.
    let release = key.bytes_of_release(&link.model.wishes());
    send(link, waiter, &release, Part::Later)
}

fn point(
    link: &mut Link,
    waiter: &mut dyn Waiter,
    gesture: &Gesture,
    [at, to]: [Point; 2],
) -> Result<(), Halt> {
    let click = |button: Button| [(Motion::Press(button), at), (Motion::Release(button), at)];
    let motions = match gesture.kind {
        GestureKind::Click(wheel) if wheel.is_wheel() => {
            if link.model.wishes().tracking.is_none() {
                return press(link, waiter, arrow_for(wheel));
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
            (_, GestureKind::Drag) => waiter.wait(link, Wait::HeldButton)?,
            _ => waiter.wait(link, Wait::Part)?,
        }
        let event = MouseEvent { motion, modifiers: gesture.modifiers, at };
        let bytes = event.bytes(&link.model.wishes());
        send(link, waiter, &bytes, if index == 0 { Part::First } else { Part::Later })?;
    }
    Ok(())
}

fn arrow_for(wheel: Button) -> Key {
    Key::plain(Code::Cursor(if wheel == Button::WheelUp { 'A' } else { 'B' }))
}

fn paste(link: &mut Link, waiter: &mut dyn Waiter, text: &str) -> Result<(), Halt> {
    let mut whole = text.replace('\n', "\r");
    if link.model.wishes().brackets_paste {
        whole = [PASTE_START, &whole, PASTE_END].concat();
    }
    send_whole(link, waiter, whole.as_bytes())
}

fn burst(link: &mut Link, waiter: &mut dyn Waiter, keys: &[Key]) -> Result<(), Halt> {
    let wishes = link.model.wishes();
    let bytes = keys.iter().flat_map(|key| [key.bytes(&wishes), key.bytes_of_release(&wishes)]);
    send_whole(link, waiter, &Vec::from_iter(bytes.flatten()))
}

/// Sends all at once, as far as a terminal lets that be exact.
fn send_whole(link: &mut Link, waiter: &mut dyn Waiter, mut rest: &[u8]) -> Result<(), Halt> {
    let mut part = Part::First;
    loop {
        let mut length = rest.len();
        // The last part may be longer, so that the closing bracket is never cut.
        if length > LONGEST_PART + PASTE_END.len() {
            let begins_a_character = |at: &usize| rest[*at] & 0xc0 != 0x80;
            length = (1..=LONGEST_PART).rfind(begins_a_character).unwrap_or(LONGEST_PART);
        }
        // The echo of a later line would race with the answer to this one.
        if link.pty.modes()?.gathers_lines {
            let line_end = memchr::memchr(b'\r', &rest[..length]);
            check_line_fits(link, line_end.unwrap_or(length))?;
            length = line_end.map_or(length, |end| end + 1);
        }
        send(link, waiter, &rest[..length], part)?;
        rest = &rest[length..];
        if rest.is_empty() {
            return Ok(());
        }
        part = Part::Later;
        waiter.wait(link, Wait::Part)?;
    }
}

fn send(link: &mut Link, waiter: &mut dyn Waiter, bytes: &[u8], part: Part) -> Result<(), Halt> {
    if !bytes.is_empty() {
        link.last_key_length = (part == Part::First).then_some(bytes.len());
        keyboard::type_key(link, waiter, bytes)?;
    }
    check_line_fits(link, 0)
}

/// Checks that the line which the terminal is gathering has room for so many bytes `more`.
fn check_line_fits(link: &Link, more: usize) -> Result<(), Halt> {
    if link.model.discipline.gathered + more <= LONGEST_LINE {
        return Ok(());
    }
    Err(Halt::from(Error::new(
        format_args!("the terminal takes no more than {LONGEST_LINE} bytes in a line"),
        "type so long a line from a .in file, which hands it over in parts",
    )))
}
