//! Types a session of lines: whole, or key by key where there is a screen and the program takes keys.

use super::dialogue::{Asked, Dialogue};
use super::discipline::{LONGEST_LINE, is_signal_key};
use super::late_work::LateWork;
use super::link::Step;
use super::pty::{END, InputMode};
use super::waiting::Want;
use crate::harness::support::error::Error;
use crate::harness::transcript::{Action, Actions, Moment, Warning};

/// A line that a terminal would cut goes in parts of this length.
const PART: usize = if cfg!(target_os = "linux") { 4000 } else { 1000 };
/// Of a longer line, the rest is pasted.
const MOST_SINGLE_KEYS: usize = 1000;

pub fn wait_for_prompt(dialogue: &mut Dialogue, late_work: &mut LateWork) -> Step<()> {
    let has_screen = dialogue.link.emulator.is_some();
    let next_is_signal = match dialogue.link.builder.driver.peek(0) {
        Some(Action::Line(line)) => has_screen && line.bytes().next().is_some_and(is_signal_key),
        _ => false,
    };
    dialogue.wait_for(Want { next_is_signal, ..Want::FRAME }, Asked::NewLine)?;
    if has_screen && dialogue.may_be_at_work() && !dialogue.link.pty.input_mode()?.gathers_lines {
        late_work.wait_out(dialogue, None)?;
    }
    Ok(())
}

pub fn type_line(dialogue: &mut Dialogue, line: String, mode: InputMode) -> Step<()> {
    if dialogue.link.emulator.is_some() {
        return type_as_a_person(dialogue, &line, mode);
    }
    if line.contains(char::from(END)) {
        return Err(no_end_byte(dialogue).into());
    }
    paste(dialogue, &(line + "\n"), mode)
}

fn type_as_a_person(dialogue: &mut Dialogue, line: &str, mode: InputMode) -> Step<()> {
    let asked = dialogue.window();
    let mut rest = line;
    let mut keys = 0;
    while let Some(first) = rest.chars().next() {
        if keys > 0 {
            dialogue.wait_for(Want::KEY, Asked::RestOfLine)?;
        }
        keys += 1;
        let mode = dialogue.link.pty.input_mode()?;
        let is_pasted = !first.is_control() && (mode.gathers_lines || keys > MOST_SINGLE_KEYS);
        let mut length = first.len_utf8();
        if is_pasted {
            length = rest.find(char::is_control).unwrap_or(rest.len());
        }
        if mode.gathers_lines && dialogue.link.discipline.gathered + length.min(PART) > LONGEST_LINE
        {
            dialogue.link.send_end()?;
            dialogue.wait_for(Want::KEY, Asked::RestOfLine)?;
        }
        if is_pasted {
            paste(dialogue, &rest[..length], mode)?;
        } else {
            dialogue.link.type_key(&rest.as_bytes()[..length])?;
        }
        rest = &rest[length..];
    }
    if line == Actions::END_OF_INPUT || line.bytes().next_back().is_some_and(is_signal_key) {
        return Ok(());
    }
    if !line.is_empty() {
        // While the terminal gathers a line, the program sees nothing of it.
        let want = if mode.gathers_lines { Want::KEY } else { Want::FRAME };
        dialogue.wait_for(want, Asked::RestOfLine)?;
        dialogue.link.builder.mark(Moment::BeforeEnter);
        if !mode.gathers_lines
            && let (Some(asked), Some(now)) = (asked, dialogue.window())
            && now.has_moved_on(&asked, line)
        {
            let number = dialogue.link.builder.so_far().actions.typed().len();
            dialogue.link.builder.warn(Warning::EnterLeftOver(number));
        }
    }
    dialogue.link.send(b"\r")
}

fn paste(dialogue: &mut Dialogue, text: &str, mut mode: InputMode) -> Step<()> {
    let mut rest = text;
    while rest.len() > PART {
        let cut = (0..=PART).rev().find(|&at| rest.is_char_boundary(at)).unwrap_or(PART);
        dialogue.link.send(&rest.as_bytes()[..cut])?;
        if mode.gathers_lines {
            dialogue.link.send_end()?;
        }
        rest = &rest[cut..];
        dialogue.wait_for(Want::KEY, Asked::RestOfLine)?;
        mode = dialogue.link.pty.input_mode()?;
    }
    dialogue.link.send(rest.as_bytes())
}

fn no_end_byte(dialogue: &Dialogue) -> Error {
    let number = dialogue.link.builder.so_far().actions.typed().len();
    let error = Error::new(
        "a ^D byte cannot be typed, since a terminal takes it as the end of input",
        "remove it; the input ends where the file does",
    );
    error.at(&format!("{}:{number}", dialogue.session.source()))
}
