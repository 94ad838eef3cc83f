//! The one loop of a run: wait for the program, ask the driver, and perform its action.

use std::convert::Infallible;

use super::attended::Attended;
use super::dialogue::Dialogue;
use super::halt::Halt;
use super::keys::StepPlayer;
use super::lines;
use crate::harness::support::error::Result;
use crate::harness::transcript::{Action, AtEnd, Manner, Transcript};

/// What is remembered from one turn to the next.
#[derive(Default)]
struct Turns {
    steps: StepPlayer,
    attended: Attended,
}

pub fn take_all(mut dialogue: Dialogue) -> Result<Transcript> {
    let at_end = dialogue.session.settings.at_end;
    let mut turns = Turns::default();
    let Err(halt) = turns.take(&mut dialogue);
    let halt = turns.steps.check_waits_to_come(&mut dialogue, halt);
    let (mut builder, ending) = dialogue.end(halt)?;
    turns.attended.finish(&mut builder, &ending, at_end);
    Ok(builder.finish(ending))
}

impl Turns {
    fn take(&mut self, dialogue: &mut Dialogue) -> Result<Infallible, Halt> {
        let manner = dialogue.link.builder.driver.manner();
        let sends_end = manner == Manner::Lines && dialogue.session.settings.at_end != AtEnd::Stop;
        loop {
            match manner {
                Manner::Lines => lines::wait_for_prompt(dialogue)?,
                Manner::Steps => self.steps.wait_for_frame(dialogue)?,
                Manner::Presses { .. } => self.attended.wait_for_both(dialogue)?,
            }
            let modes = dialogue.link.pty.modes()?;
            let window = dialogue.link.model.window();
            match dialogue.link.builder.next_action(window.as_deref(), modes.echo())? {
                Some(Action::Line(line)) => {
                    let line = line.to_owned();
                    lines::type_line(dialogue, line, modes)?;
                }
                Some(Action::Step(step)) => {
                    let strokes = step.strokes.clone();
                    self.steps.perform(dialogue, strokes, modes)?;
                }
                Some(Action::Press(key)) => self.attended.press(dialogue, key, modes)?,
                None if sends_end => dialogue.link.send_end()?,
                None => return Err(Halt::Stopped),
            }
        }
    }
}
