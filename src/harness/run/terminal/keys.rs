//! Performs steps of keys, each stroke when the program waits for it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::awaited::Awaited;
use super::clocked::{self, Until};
use super::dialogue::Dialogue;
use super::halt::Halt;
use super::secrecy::{self, Secrecy, Sight};
use super::waiting::patience::{AFTER_LONE_ESC, TIME_TO_DRAW};
use super::waiting::{Asked, Before, Skips, WaitGoal};
use super::{aim, expectation, send, text_wait};
use crate::harness::screen::{Key, Point};
use crate::harness::transcript::{Broken, Echo, GestureKind, KeyStep, Moment, Stroke};

#[derive(Default)]
pub struct StepPlayer {
    /// The last stroke that acted.
    last: Option<Stroke>,
    /// What is not yet begun of this step.
    rest: VecDeque<Stroke>,
    /// Whether the window has been waited for as a frame since `last`.
    is_settled: bool,
    secrecy: Secrecy,
    /// The `file:line` of the included step that it is in.
    included: Option<Arc<str>>,
    /// How many of the next keys are those of an `<env>`.
    keys_of_a_value: usize,
    /// The cells of the last gesture.
    aim: [Point; 2],
    /// The program's time when the last stroke was done.
    last_done_at: Duration,
    /// The same for the last stroke that was no wait.
    last_typed_at: Duration,
}

impl StepPlayer {
    pub fn wait_for_frame(&mut self, dialogue: &mut Dialogue) -> Result<(), Halt> {
        if std::mem::replace(&mut self.is_settled, true) {
            return Ok(());
        }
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

    pub fn perform(&mut self, dialogue: &mut Dialogue, step: KeyStep) -> Result<(), Halt> {
        self.rest = step.strokes.iter().cloned().collect();
        self.included = None;
        let performed = self.perform_rest(dialogue);
        if step.is_check() {
            if performed.is_ok() {
                // An empty step is a test's way to ask whether the program is still there.
                return if step.strokes.is_empty() {
                    dialogue.link.check_still_going()
                } else {
                    Ok(())
                };
            }
            dialogue.link.builder.log_failed(&step);
        }
        dialogue.link.builder.actions().set_included(self.included.clone());
        performed
    }

    /// A step that is cut short may be in the middle of a secret, or still have one to come.
    pub fn note_end(&mut self, dialogue: &mut Dialogue, halt: &Halt) {
        let is_broken = matches!(halt, Halt::Broken(_));
        if is_broken {
            self.note_secrets(dialogue, None);
        }
        let may_hide = is_broken || dialogue.session.settings.edition.rules().hides_unsent_words;
        let unsent = self.rest.iter().skip(self.keys_of_a_value);
        if may_hide
            && self.included.is_none()
            && secrecy::may_hold_one(unsent, self.secrecy.is_in_a_field())
        {
            dialogue.link.builder.actions().hide_last_step();
        }
    }

    /// Of the step that was being performed.
    pub fn keys_left(&self) -> usize {
        self.rest.iter().filter(|stroke| stroke.is_input()).count()
    }

    /// A program that has ended is broken, unless its last screen meets the waits and the
    /// expectations that were to come.
    pub fn check_what_is_to_come(&self, dialogue: &mut Dialogue, halt: Halt) -> Result<Halt, Halt> {
        let Halt::Ended(status) = halt else { return Ok(halt) };
        let is_check = |stroke: &Stroke| matches!(stroke, Stroke::WaitFor(_) | Stroke::Expect(_));
        // A crash says more than a check that it has cut short.
        if !self.all_to_come(dialogue).any(is_check)
            || dialogue.link.ending_of(status).broken().is_some()
        {
            return Ok(halt);
        }
        dialogue.hear_out_survivors()?;
        text_wait::check_shown_at_end(
            dialogue,
            self.coming(dialogue).filter_map(Stroke::awaited_text),
        )?;
        expectation::check_after_the_end(dialogue, self.rest.clone().into())?;
        Ok(halt)
    }

    fn perform_rest(&mut self, dialogue: &mut Dialogue) -> Result<(), Halt> {
        while let Some(stroke) = self.rest.front().cloned() {
            match stroke {
                Stroke::Expect(expectation) => {
                    self.wait_for_frame(dialogue)?;
                    expectation::check(dialogue, &expectation)?;
                }
                Stroke::From { place, begins_a_step } => {
                    self.wait_for_frame(dialogue)?;
                    (self.included, self.secrecy) = (place, Secrecy::default());
                    if begins_a_step {
                        dialogue.link.builder.actions().begins_included |= self.last.is_none();
                        dialogue.link.take_shot();
                        dialogue.link.builder.mark(Moment::LeftOut);
                    }
                }
                Stroke::Env(variable) => self.keys_of_a_value = variable.value.chars().count(),
                _ => {
                    self.act(dialogue, stroke)?;
                    continue;
                }
            }
            self.rest.pop_front();
        }
        Ok(())
    }

    /// `stroke` is the first of `rest`.
    fn act(&mut self, dialogue: &mut Dialogue, stroke: Stroke) -> Result<(), Halt> {
        if matches!(&stroke, Stroke::Mouse(gesture) if gesture.needs_the_window()) {
            self.wait_for_frame(dialogue)?;
        }
        if !stroke.is_wait() && !self.has_just_waited() {
            self.wait_before_stroke(dialogue)?;
        }
        match &stroke {
            Stroke::Resize(size) => dialogue.link.resize(*size)?,
            Stroke::Wait(length) => clocked::pass(dialogue, *length, Until::Nothing)?,
            Stroke::WaitFor(text) if dialogue.link.has_clock() => {
                clocked::pass(dialogue, Duration::ZERO, Until::Shown(text))?;
            }
            Stroke::WaitFor(text) => {
                let mut goal = self.goal(dialogue);
                // No frame comes before a key of the same step, so a signal need not wait for one.
                let is_urgent = goal.next_is_signal && self.rest.iter().skip(1).any(Stroke::acts);
                goal.before = if is_urgent { Before::Part } else { Before::Frame };
                text_wait::wait_for_text(dialogue, text, goal)?;
            }
            input => self.prepare_for(dialogue, input)?,
        }
        // A program that ends before a key is released has still read that key.
        self.last = self.rest.pop_front();
        self.is_settled = false;
        if stroke.is_input() {
            send::input(dialogue, &stroke, self.aim)?;
            self.last_typed_at = dialogue.link.program_time();
        }
        self.last_done_at = dialogue.link.program_time();
        self.look_out_for_next_text(dialogue);
        Ok(())
    }

    fn prepare_for(&mut self, dialogue: &mut Dialogue, input: &Stroke) -> Result<(), Halt> {
        if let Stroke::Mouse(gesture) = input {
            let model = &dialogue.link.model;
            gesture.kind.check_heard(&model.wishes()).map_err(Broken::Unmet)?;
            if !gesture.is_repeat {
                let edition = dialogue.session.settings.edition;
                self.aim = aim::cells_of(gesture, model, edition).map_err(Broken::Unmet)?;
                let places = if gesture.kind == GestureKind::Drag { 2 } else { 1 };
                for &cell in &self.aim[..places] {
                    dialogue.link.builder.mark(Moment::Mouse(cell));
                }
            }
        }
        // No heading spells these keys out, so they have no secret to give away.
        if self.keys_of_a_value > 0 || self.included.is_some() {
            self.keys_of_a_value = self.keys_of_a_value.saturating_sub(1);
        } else {
            let echo = dialogue.link.pty.modes()?.echo();
            self.note_secrets(dialogue, Some((input, echo)));
        }
        Ok(())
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

    fn wait_before_stroke(&self, dialogue: &mut Dialogue) -> Result<(), Halt> {
        let mut goal = self.goal(dialogue);
        let rules = dialogue.session.settings.edition.rules();
        if !dialogue.link.has_clock() {
            if goal.before == Before::Key {
                goal.skips = Skips::ChordTimers;
            }
            if rules.hides_secrets && self.may_send_a_secret(dialogue) {
                goal.before = Before::Frame;
            }
            return if self.is_settled { Ok(()) } else { dialogue.wait_for(goal, Asked::Keys) };
        }
        let least = if goal.follows_esc { AFTER_LONE_ESC } else { Duration::ZERO };
        let left = (self.last_done_at + least).saturating_sub(dialogue.link.program_time());
        if self.is_settled && left.is_zero() {
            return Ok(());
        }
        clocked::pass(dialogue, left, Until::Taken)?;
        if rules.lets_fields_draw && self.may_yet_draw(dialogue) && self.may_send_a_secret(dialogue)
        {
            clocked::pass(dialogue, TIME_TO_DRAW, Until::Nothing)?;
        }
        Ok(())
    }

    /// A step is written by whether masks were shown, so they must have had time to be drawn.
    fn may_send_a_secret(&self, dialogue: &Dialogue) -> bool {
        let next = self.rest.front().zip(dialogue.watch.window());
        next.is_some_and(|(stroke, window)| self.secrecy.is_in_doubt(stroke, window))
    }

    /// Under the clock: whether a timer is still to come that may draw the last key.
    fn may_yet_draw(&self, dialogue: &Dialogue) -> bool {
        dialogue.next_due.is_some_and(|due| due <= self.last_typed_at + TIME_TO_DRAW)
    }

    fn note_secrets(&mut self, dialogue: &mut Dialogue, next: Option<(&Stroke, Echo)>) {
        let Some(window) = dialogue.watch.window() else { return };
        let step = dialogue.link.builder.so_far().actions.typed().len().saturating_sub(1);
        let sight = Sight { window, is_drawn: !self.may_yet_draw(dialogue) };
        for step in self.secrecy.before_input(next, step, sight) {
            dialogue.link.builder.actions().hide_step(step);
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
    fn all_to_come<'a>(&'a self, dialogue: &'a Dialogue) -> impl Iterator<Item = &'a Stroke> {
        let later = dialogue.link.builder.driver.coming_steps().flat_map(|step| &step.strokes);
        self.rest.iter().chain(later)
    }

    /// Those of them that act, so that an `<expect>` or an `<include>` changes no wait.
    fn coming<'a>(&'a self, dialogue: &'a Dialogue) -> impl Iterator<Item = &'a Stroke> {
        self.all_to_come(dialogue).filter(|stroke| stroke.acts())
    }

    /// What to wait for between the last stroke and the next.
    fn goal(&self, dialogue: &Dialogue) -> WaitGoal {
        let next = self.coming(dialogue).take(2).find(|stroke| !stroke.is_wait());
        let next_is_signal = next.and_then(Stroke::key).is_some_and(Key::raises_signal);
        let last_key = self.last.as_ref().and_then(Stroke::key);
        WaitGoal { next_is_signal, ..WaitGoal::after(last_key) }
    }
}
