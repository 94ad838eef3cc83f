//! Types a session of lines: whole, or key by key where there is a screen and the program takes keys.

use std::time::Duration;

use super::clocked::{self, Until};
use super::dialogue::Dialogue;
use super::halt::Halt;
use super::waiting::{Asked, WaitGoal};
use crate::harness::os::pty::LONGEST_LINE;
use crate::harness::screen::{END, Modes, SignalKey};
use crate::harness::support::error::Error;
use crate::harness::transcript::{Action, Actions, Moment, Warning};

/// A line that a terminal would cut goes in parts of this length.
const PART: usize = LONGEST_LINE / 1000 * 1000;
/// Of a longer line, the rest is pasted.
const MOST_SINGLE_KEYS: usize = 1000;

pub fn wait_for_prompt(dialogue: &mut Dialogue) -> Result<(), Halt> {
    let has_screen = dialogue.link.model.has_screen();
    let next_is_signal = match dialogue.link.builder.driver.peek(0) {
        Some(Action::Line(line)) => {
            has_screen && line.bytes().next().and_then(SignalKey::usually).is_some()
        }
        _ => false,
    };
    if dialogue.link.has_clock() {
        let until = Until::Turned { asked: Asked::NewLine, next_is_signal };
        return clocked::pass(dialogue, dialogue.session.settings.pause, until);
    }
    dialogue.wait_for(WaitGoal { next_is_signal, ..WaitGoal::FRAME }, Asked::NewLine)?;
    if has_screen && dialogue.may_be_at_work() && !dialogue.link.pty.modes()?.gathers_lines {
        dialogue.wait_out_late_work(None)?;
    }
    Ok(())
}

pub fn type_line(dialogue: &mut Dialogue, line: String, modes: Modes) -> Result<(), Halt> {
    if dialogue.link.model.has_screen() {
        return type_as_a_person(dialogue, &line, modes);
    }
    if line.contains(char::from(END)) {
        return Err(no_end_byte(dialogue).into());
    }
    paste(dialogue, &(line + "\n"), modes)
}

fn type_as_a_person(dialogue: &mut Dialogue, line: &str, modes: Modes) -> Result<(), Halt> {
    let asked = dialogue.link.model.window();
    let mut rest = line;
    let mut keys = 0;
    while let Some(first) = rest.chars().next() {
        if keys > 0 {
            wait_within_line(dialogue, WaitGoal::KEY)?;
        }
        keys += 1;
        let modes = dialogue.link.pty.modes()?;
        let is_pasted = !first.is_control() && (modes.gathers_lines || keys > MOST_SINGLE_KEYS);
        let mut length = first.len_utf8();
        if is_pasted {
            length = rest.find(char::is_control).unwrap_or(rest.len());
        }
        if modes.gathers_lines
            && dialogue.link.model.discipline.gathered + length.min(PART) > LONGEST_LINE
        {
            dialogue.link.send_end()?;
            wait_within_line(dialogue, WaitGoal::KEY)?;
        }
        if is_pasted {
            paste(dialogue, &rest[..length], modes)?;
        } else {
            dialogue.link.type_key(&rest.as_bytes()[..length])?;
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
        let goal = if modes.gathers_lines { WaitGoal::KEY } else { WaitGoal::FRAME };
        wait_within_line(dialogue, goal)?;
        dialogue.link.take_shot();
        dialogue.link.builder.mark(Moment::BeforeEnter);
        if !modes.gathers_lines
            && let (Some(asked), Some(now)) = (asked, dialogue.link.model.window())
            && now.has_moved_on(&asked, line)
        {
            let number = dialogue.link.builder.so_far().actions.typed().len();
            dialogue.link.builder.warn(Warning::EnterLeftOver(number));
        }
    }
    dialogue.link.send(b"\r")
}

fn paste(dialogue: &mut Dialogue, text: &str, mut modes: Modes) -> Result<(), Halt> {
    let mut rest = text;
    while rest.len() > PART {
        let cut = (0..=PART).rev().find(|&at| rest.is_char_boundary(at)).unwrap_or(PART);
        dialogue.link.send(&rest.as_bytes()[..cut])?;
        if modes.gathers_lines {
            dialogue.link.send_end()?;
        }
        rest = &rest[cut..];
        wait_within_line(dialogue, WaitGoal::KEY)?;
        modes = dialogue.link.pty.modes()?;
    }
    dialogue.link.send(rest.as_bytes())
}

fn wait_within_line(dialogue: &mut Dialogue, goal: WaitGoal) -> Result<(), Halt> {
    if dialogue.link.has_clock() {
        return clocked::pass(dialogue, Duration::ZERO, Until::Taken);
    }
    dialogue.wait_for(goal, Asked::RestOfLine)
}

fn no_end_byte(dialogue: &Dialogue) -> Error {
    let number = dialogue.link.builder.so_far().actions.typed().len();
    let error = Error::new(
        "a ^D byte cannot be typed, since a terminal takes it as the end of input",
        "remove it; the input ends where the file does",
    );
    error.at(&format!("{}:{number}", dialogue.session.source()))
}
