//! Performs steps of keys, each stroke when the program waits for it.

use std::collections::VecDeque;

use super::awaited::Awaited;
use super::dialogue::Dialogue;
use super::halt::Halt;
use super::secrecy::Secrecy;
use super::text_wait;
use super::waiting::{Asked, Before, WaitGoal};
use crate::harness::os::pty::LONGEST_LINE;
use crate::harness::screen::{Key, Modes};
use crate::harness::support::error::Error;
use crate::harness::transcript::{Action, Echo, Stroke};

#[derive(Default)]
pub struct StepPlayer {
    last: Option<Stroke>,
    /// What is not yet done of this step.
    rest: VecDeque<Stroke>,
    secrecy: Secrecy,
}

impl StepPlayer {
    pub fn wait_for_frame(&mut self, dialogue: &mut Dialogue) -> Result<(), Halt> {
        if self.last.is_none() {
            self.look_out_for_next_text(dialogue);
        }
        if !self.has_just_waited() {
            let goal = WaitGoal { before: Before::Frame, ..self.goal(dialogue) };
            dialogue.wait_for(goal, Asked::Keys)?;
            // A step that begins with a wait is there for what comes late.
            if dialogue.awaited.is_none() {
                dialogue.wait_out_late_work(self.last.as_ref().and_then(Stroke::key))?;
            }
        }
        self.note_secrets(dialogue, None);
        Ok(())
    }

    pub fn perform(
        &mut self,
        dialogue: &mut Dialogue,
        strokes: Vec<Stroke>,
        mut modes: Modes,
    ) -> Result<(), Halt> {
        self.rest = strokes.into();
        let mut is_first = true;
        while let Some(stroke) = self.rest.front().cloned() {
            if !std::mem::take(&mut is_first) && stroke.awaited_text().is_none() {
                if !self.has_just_waited() {
                    dialogue.wait_for(self.goal(dialogue), Asked::Keys)?;
                }
                modes = dialogue.link.pty.modes()?;
            }
            match &stroke {
                Stroke::Press(key) => self.press(dialogue, *key, modes)?,
                Stroke::Resize(size) => dialogue.link.resize(*size)?,
                Stroke::WaitFor(text) => {
                    let goal = WaitGoal { before: Before::Frame, ..self.goal(dialogue) };
                    text_wait::wait_for_text(dialogue, text, goal)?;
                }
            }
            self.last = self.rest.pop_front();
            self.look_out_for_next_text(dialogue);
        }
        Ok(())
    }

    pub fn check_waits_to_come(&self, dialogue: &mut Dialogue, halt: Halt) -> Halt {
        let texts = self.coming(dialogue).filter_map(Stroke::awaited_text);
        let texts: Vec<String> = texts.map(str::to_owned).collect();
        text_wait::after_the_end(dialogue, halt, &texts)
    }

    fn press(&mut self, dialogue: &mut Dialogue, key: Key, modes: Modes) -> Result<(), Halt> {
        self.note_secrets(dialogue, Some((key, modes.echo())));
        dialogue.link.press(key)?;
        if dialogue.link.model.discipline.gathered > LONGEST_LINE {
            return Err(Halt::from(Error::new(
                format_args!("the terminal takes no more than {LONGEST_LINE} bytes in a line"),
                "type so long a line from a .in file, which hands it over in parts",
            )));
        }
        Ok(())
    }

    fn note_secrets(&mut self, dialogue: &mut Dialogue, next: Option<(Key, Echo)>) {
        let Some(window) = dialogue.watch.window() else { return };
        let step = dialogue.link.builder.so_far().actions.typed().len().saturating_sub(1);
        dialogue.link.builder.hide_steps(self.secrecy.before_key(next, step, window));
    }

    fn look_out_for_next_text(&self, dialogue: &mut Dialogue) {
        let now = dialogue.link.program_time();
        let text = self.coming(dialogue).next().and_then(Stroke::awaited_text);
        dialogue.awaited = text.map(|text| Awaited::new(text, now));
    }

    fn has_just_waited(&self) -> bool {
        self.last.as_ref().is_some_and(|last| last.awaited_text().is_some())
    }

    /// The strokes of this step and the later ones, as far as the driver knows them.
    fn coming<'a>(&'a self, dialogue: &'a Dialogue) -> impl Iterator<Item = &'a Stroke> {
        let later =
            (0..).map_while(|skipped| match dialogue.link.builder.driver.peek(skipped)? {
                Action::Step(step) => Some(&step.strokes),
                Action::Line(_) | Action::Press(_) => None,
            });
        self.rest.iter().chain(later.flatten())
    }

    /// What to wait for between the last stroke and the next.
    fn goal(&self, dialogue: &Dialogue) -> WaitGoal {
        let next = self.coming(dialogue).take(2).find(|stroke| stroke.awaited_text().is_none());
        let next_is_signal = next.and_then(Stroke::key).is_some_and(Key::raises_signal);
        let last_key = self.last.as_ref().and_then(Stroke::key);
        WaitGoal { next_is_signal, ..WaitGoal::after(last_key) }
    }
}
