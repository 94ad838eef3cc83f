//! Performs steps of keys, each stroke when the program waits for it.

use std::collections::VecDeque;
use std::time::Duration;

use super::awaited::Awaited;
use super::clocked::{self, Until};
use super::dialogue::Dialogue;
use super::halt::Halt;
use super::secrecy::Secrecy;
use super::text_wait;
use super::waiting::patience::AFTER_LONE_ESC;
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
    /// The program's time when the last stroke was done.
    last_done_at: Duration,
}

impl StepPlayer {
    pub fn wait_for_frame(&mut self, dialogue: &mut Dialogue) -> Result<(), Halt> {
        if self.last.is_none() {
            self.look_out_for_next_text(dialogue);
        }
        if dialogue.link.has_clock() {
            self.let_pause_pass(dialogue)?;
        } else if !self.has_just_waited() {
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
            if !stroke.is_wait() && !self.has_just_waited() {
                self.wait_before_stroke(dialogue, is_first)?;
            }
            if !std::mem::take(&mut is_first) || dialogue.link.has_clock() {
                modes = dialogue.link.pty.modes()?;
            }
            match &stroke {
                Stroke::Press(key) => self.press(dialogue, *key, modes)?,
                Stroke::Resize(size) => dialogue.link.resize(*size)?,
                Stroke::Wait(length) => clocked::pass(dialogue, *length, Until::Nothing)?,
                Stroke::WaitFor(text) if dialogue.link.has_clock() => {
                    clocked::pass(dialogue, Duration::ZERO, Until::Shown(text))?;
                }
                Stroke::WaitFor(text) => {
                    let goal = WaitGoal { before: Before::Frame, ..self.goal(dialogue) };
                    text_wait::wait_for_text(dialogue, text, goal)?;
                }
            }
            self.last = self.rest.pop_front();
            self.last_done_at = dialogue.link.program_time();
            self.look_out_for_next_text(dialogue);
        }
        Ok(())
    }

    /// Of the step that was being performed.
    pub fn keys_left(&self) -> usize {
        self.rest.iter().filter_map(Stroke::key).count()
    }

    pub fn check_waits_to_come(&self, dialogue: &mut Dialogue, halt: Halt) -> Halt {
        let texts = self.coming(dialogue).filter_map(Stroke::awaited_text);
        let texts: Vec<String> = texts.map(str::to_owned).collect();
        text_wait::after_the_end(dialogue, halt, &texts)
    }

    /// At the start, and at the end of a step.
    fn let_pause_pass(&self, dialogue: &mut Dialogue) -> Result<(), Halt> {
        let begins_with_wait = self.coming(dialogue).next().is_some_and(Stroke::is_wait);
        if self.last.is_none() && begins_with_wait {
            return clocked::pass(dialogue, Duration::ZERO, Until::Nothing);
        }
        if self.has_just_waited() {
            return Ok(());
        }
        let next_is_signal = self.goal(dialogue).next_is_signal;
        let until = Until::Turned { asked: Asked::Keys, next_is_signal };
        clocked::pass(dialogue, dialogue.session.settings.pause, until)
    }

    /// The first of a step follows a frame, which has been waited for.
    fn wait_before_stroke(&self, dialogue: &mut Dialogue, is_first: bool) -> Result<(), Halt> {
        let mut goal = self.goal(dialogue);
        if !dialogue.link.has_clock() {
            if self.may_send_a_secret(dialogue) {
                goal.before = Before::Frame;
            }
            return if is_first { Ok(()) } else { dialogue.wait_for(goal, Asked::Keys) };
        }
        let least = if goal.follows_esc { AFTER_LONE_ESC } else { Duration::ZERO };
        let left = (self.last_done_at + least).saturating_sub(dialogue.link.program_time());
        if is_first && left.is_zero() {
            return Ok(());
        }
        clocked::pass(dialogue, left, Until::Taken)
    }

    /// Edition 2 writes a step by whether masks were shown, so they must have had time to be drawn.
    fn may_send_a_secret(&self, dialogue: &Dialogue) -> bool {
        let next = self.rest.front().and_then(Stroke::key).zip(dialogue.watch.window());
        !dialogue.session.settings.edition.is_first()
            && next.is_some_and(|(key, window)| self.secrecy.is_in_doubt(key, window))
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
        if let Some((steps, secret)) = self.secrecy.before_key(next, step, window) {
            dialogue.link.builder.hide_steps(steps, secret);
        }
    }

    fn look_out_for_next_text(&self, dialogue: &mut Dialogue) {
        let now = dialogue.link.program_time();
        let text = self.coming(dialogue).next().and_then(Stroke::awaited_text);
        dialogue.awaited = text.map(|text| Awaited::new(text, now));
    }

    fn has_just_waited(&self) -> bool {
        self.last.as_ref().is_some_and(Stroke::is_wait)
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
        let next = self.coming(dialogue).take(2).find(|stroke| !stroke.is_wait());
        let next_is_signal = next.and_then(Stroke::key).is_some_and(Key::raises_signal);
        let last_key = self.last.as_ref().and_then(Stroke::key);
        WaitGoal { next_is_signal, ..WaitGoal::after(last_key) }
    }
}
