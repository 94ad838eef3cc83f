//! Types a session of lines: whole, or key by key to a program that takes keys, where there is a
//! screen or a gap between keys.

use super::halt::Halt;
use super::keyboard;
use super::link::Link;
use super::waiter::{Wait, Waiter};
use crate::harness::os::pty::LONGEST_LINE;
use crate::harness::screen::{END, Modes, SignalKey};
use crate::harness::support::error::Error;
use crate::harness::transcript::{Action, Actions, Moment, Warning};

/// A line that a terminal would cut goes in parts of this length.
const PART: usize = LONGEST_LINE / 1000 * 1000;
/// The rest of a longer line is pasted.
const MOST_SINGLE_KEYS: usize = 1000;

pub fn wait_for_prompt(link: &mut Link, waiter: &mut dyn Waiter) -> Result<(), Halt> {
    let has_screen = link.model.has_screen();
    let next_is_signal = match link.builder.driver.peek(0) {
        Some(Action::Line(line)) => {
            has_screen && line.bytes().next().and_then(SignalKey::usually).is_some()
        }
        _ => false,
    };
    waiter.wait(link, Wait::Line { next_is_signal })
}

pub fn type_line(
    link: &mut Link,
    waiter: &mut dyn Waiter,
    line: String,
    mut modes: Modes,
) -> Result<(), Halt> {
    if link.model.has_screen() {
        return type_as_a_person(link, waiter, &line, modes);
    }
    if line.contains(char::from(END)) {
        return Err(no_end_byte(link).into());
    }
    let mut rest = line.as_str();
    if !modes.gathers_lines && !link.session.settings.gap_between_keys().is_zero() {
        for key in line.chars().take(MOST_SINGLE_KEYS) {
            let (key, later) = rest.split_at(key.len_utf8());
            keyboard::type_text(link, waiter, key.as_bytes())?;
            waiter.wait(link, Wait::RestOfLine)?;
            rest = later;
        }
        modes = link.pty.modes()?;
    }
    paste(link, waiter, &format!("{rest}\n"), modes)
}

fn type_as_a_person(
    link: &mut Link,
    waiter: &mut dyn Waiter,
    line: &str,
    modes: Modes,
) -> Result<(), Halt> {
    let asked = link.model.window();
    let mut rest = line;
    let mut keys = 0;
    while let Some(first) = rest.chars().next() {
        if keys > 0 {
            waiter.wait(link, Wait::RestOfLine)?;
        }
        keys += 1;
        let modes = link.pty.modes()?;
        let is_pasted = !first.is_control() && (modes.gathers_lines || keys > MOST_SINGLE_KEYS);
        let mut length = first.len_utf8();
        if is_pasted {
            length = rest.find(char::is_control).unwrap_or(rest.len());
        }
        if modes.gathers_lines && link.model.discipline.gathered + length.min(PART) > LONGEST_LINE {
            keyboard::type_end(link, waiter)?;
            waiter.wait(link, Wait::RestOfLine)?;
        }
        if is_pasted {
            paste(link, waiter, &rest[..length], modes)?;
        } else {
            keyboard::type_key(link, waiter, &rest.as_bytes()[..length])?;
        }
        rest = &rest[length..];
    }
    if line == Actions::END_OF_INPUT
        || line.bytes().next_back().and_then(SignalKey::usually).is_some()
    {
        return Ok(());
    }
    if !line.is_empty() {
        // While the terminal gathers a line, the program sees nothing of it.
        waiter.wait(
            link,
            if modes.gathers_lines { Wait::RestOfLine } else { Wait::EndOfDrawnLine },
        )?;
        link.take_shot();
        link.builder.mark(Moment::BeforeEnter);
        if !modes.gathers_lines
            && let (Some(asked), Some(now)) = (asked, link.model.window())
            && now.has_moved_on(&asked, line)
        {
            let number = link.builder.so_far().actions.typed().len();
            link.builder.warn(Warning::EnterLeftOver(number));
        }
    }
    keyboard::type_text(link, waiter, b"\r")
}

fn paste(
    link: &mut Link,
    waiter: &mut dyn Waiter,
    text: &str,
    mut modes: Modes,
) -> Result<(), Halt> {
    let mut rest = text;
    while rest.len() > PART {
        let cut = (0..=PART).rev().find(|&at| rest.is_char_boundary(at)).unwrap_or(PART);
        keyboard::type_text(link, waiter, &rest.as_bytes()[..cut])?;
        if modes.gathers_lines {
            keyboard::type_end(link, waiter)?;
        }
        rest = &rest[cut..];
        waiter.wait(link, Wait::RestOfLine)?;
        modes = link.pty.modes()?;
    }
    keyboard::type_text(link, waiter, rest.as_bytes())
}

fn no_end_byte(link: &Link) -> Error {
    let number = link.builder.so_far().actions.typed().len();
    let error = Error::new(
        "a ^D byte cannot be typed, since a terminal takes it as the end of input",
        "remove it; the input ends where the file does",
    );
    error.at(&format!("{}:{number}", link.session.source()))
}
