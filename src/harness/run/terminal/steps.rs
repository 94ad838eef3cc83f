//! Performs steps of keys, each stroke when the waiter says that the program is ready for it.

use std::collections::VecDeque;
use std::sync::Arc;

use super::halt::Halt;
use super::launch::Launcher;
use super::link::Link;
use super::secrecy::{self, Secrecy};
use super::sightings::Sightings;
use super::waiter::{Gap, Wait, Waiter};
use super::{aim, checks, incidents, keyboard, send};
use crate::harness::screen::{Point, Window};
use crate::harness::transcript::{Broken, Echo, GestureKind, KeyStep, Moment, Stirs, Stroke};

#[derive(Default)]
pub struct StepPlayer {
    /// The last stroke that acted.
    last: Option<Stroke>,
    follows_incident: bool,
    /// The strokes of this step that are not yet begun.
    rest: VecDeque<Stroke>,
    /// Whether a frame has been waited for since `last`.
    has_frame: bool,
    secrecy: Secrecy,
    /// The `file:line` of the included step that is being performed.
    included: Option<Arc<str>>,
    /// How many of the next keys are those of an `<env>`.
    keys_of_a_value: usize,
    /// The index of the step of each input that a heading has spelled out.
    steps_of_inputs: Vec<usize>,
    /// The cells of the last gesture.
    aim: [Point; 2],
}

impl StepPlayer {
    pub fn wait_for_frame(&mut self, link: &mut Link, waiter: &mut dyn Waiter) -> Result<(), Halt> {
        if std::mem::replace(&mut self.has_frame, true) {
            return Ok(());
        }
        let gap = self.gap(link);
        if !gap.follows_wait {
            waiter.wait(link, Wait::Frame(gap))?;
        }
        self.note_secrets(link, waiter, None);
        Ok(())
    }

    pub fn perform(
        &mut self,
        link: &mut Link,
        waiter: &mut dyn Waiter,
        launcher: &mut Launcher,
        step: &KeyStep,
    ) -> Result<(), Halt> {
        self.rest = step.strokes.iter().cloned().collect();
        self.included = None;
        self.begin_sightings(link);
        let performed = self.perform_rest(link, waiter, launcher);
        if step.is_check() {
            if performed.is_ok() {
                return Ok(());
            }
            link.builder.log_failed(step);
        }
        link.builder.actions().set_included(self.included.clone());
        performed
    }

    /// A step that is cut short may be in the middle of a secret, or still have one to come.
    pub fn note_end(&mut self, link: &mut Link, waiter: &dyn Waiter, halt: &Halt) {
        let is_broken = matches!(halt, Halt::Broken(_));
        if is_broken {
            self.note_secrets(link, waiter, None);
        }
        let unsent = self.rest.iter().skip(self.keys_of_a_value);
        if (is_broken || link.rules().hides_unsent_words)
            && self.included.is_none()
            && secrecy::may_hold_one(unsent, self.secrecy.is_in_a_field())
        {
            let (actions, sent) = (link.builder.actions(), self.steps_of_inputs.len());
            actions.hide_last_step();
            actions.secret_inputs.extend(sent..sent + self.keys_left());
        }
    }

    /// Whether the step has come to a halt at a gesture or a check.
    pub fn has_missed(&self) -> bool {
        self.rest.front().is_some_and(Stroke::can_miss)
    }

    /// Gives the strokes of this step that are then never done.
    pub fn give_up(&mut self) -> VecDeque<Stroke> {
        std::mem::take(&mut self.rest)
    }

    /// Counts the inputs and incidents of the last step that were never sent.
    pub fn keys_left(&self) -> usize {
        self.rest.iter().filter(|stroke| stroke.is_input() || stroke.is_incident()).count()
    }

    /// A program that has ended is broken, unless its last screen meets the waits and the
    /// expectations that were to come.
    pub fn check_what_is_to_come(
        &self,
        link: &mut Link,
        waiter: &dyn Waiter,
    ) -> Result<(), Broken> {
        let mut texts = self.all_to_come(link).filter_map(Stroke::awaited);
        texts.try_for_each(|text| checks::text_at_the_end(link, waiter, text))?;
        drop(texts);
        checks::expectations_at_the_end(link, self.rest.clone().into())
    }

    fn perform_rest(
        &mut self,
        link: &mut Link,
        waiter: &mut dyn Waiter,
        launcher: &mut Launcher,
    ) -> Result<(), Halt> {
        while let Some(stroke) = self.rest.front().cloned() {
            match stroke {
                Stroke::Expect(expectation) => {
                    self.wait_for_frame(link, waiter)?;
                    checks::expectation(link, &expectation)?;
                }
                Stroke::From { place, begins_a_step } => {
                    self.wait_for_frame(link, waiter)?;
                    (self.included, self.secrecy) = (place, Secrecy::default());
                    if begins_a_step {
                        checks::nothing_forbidden(link)?;
                        self.begin_sightings(link);
                        link.builder.actions().begins_included |= self.last.is_none();
                        link.take_shot();
                        link.builder.mark(Moment::LeftOut);
                    }
                }
                Stroke::Env(variable) => self.keys_of_a_value = variable.value.chars().count(),
                _ => {
                    self.act(link, waiter, launcher, stroke)?;
                    continue;
                }
            }
            self.rest.pop_front();
        }
        Ok(())
    }

    /// `stroke` is the first of `rest`.
    fn act(
        &mut self,
        link: &mut Link,
        waiter: &mut dyn Waiter,
        launcher: &mut Launcher,
        stroke: Stroke,
    ) -> Result<(), Halt> {
        if matches!(&stroke, Stroke::Mouse(gesture) if gesture.needs_the_window()) {
            self.wait_for_frame(link, waiter)?;
        }
        let gap = self.gap(link);
        match &stroke {
            Stroke::Wait(length) => waiter.wait(link, Wait::Time(*length))?,
            Stroke::WaitFor(awaited) => {
                let ends_step = !self.rest.iter().skip(1).any(Stroke::acts);
                waiter.wait(link, Wait::Text { awaited, gap, ends_step })?;
                // A later wait for the same text needs it to show again.
                link.sightings.forget(awaited);
                if self.rest.iter().skip(1).any(|later| *later == stroke) {
                    link.sightings.add(awaited, &link.model);
                }
            }
            _ if gap.follows_text && !self.has_frame => waiter.wait(link, Wait::KeyAfterText)?,
            _ if gap.follows_wait => {}
            _ => {
                let may_send_secret = &|window: &Window| self.secrecy.is_in_doubt(&stroke, window);
                waiter
                    .wait(link, Wait::Stroke { gap, has_frame: self.has_frame, may_send_secret })?;
            }
        }
        if let Stroke::Resize(size) = stroke {
            keyboard::resize(link, waiter, size)?;
        } else if stroke.is_input() {
            self.prepare_for(link, waiter, &stroke)?;
        }
        if !stroke.is_wait() {
            link.builder.timing().stirs = Stirs::after(link.output().len());
        }
        // A program that ends before a key is released has still read that key.
        self.last = self.rest.pop_front();
        self.has_frame = false;
        self.follows_incident = stroke.is_incident() || (self.follows_incident && stroke.is_wait());
        match stroke {
            Stroke::Signal(signal, service) => {
                incidents::signal(link, waiter, signal, service.as_deref())
            }
            Stroke::Run(command) => launcher.run(link, waiter, &command),
            Stroke::HangUp => Err(incidents::hang_up(link, waiter)?),
            _ if stroke.is_input() => send::input(link, waiter, &stroke, self.aim),
            _ => Ok(()),
        }
    }

    fn begin_sightings(&self, link: &mut Link) {
        let begins_another = |it: &&Stroke| matches!(it, Stroke::From { begins_a_step: true, .. });
        let own = self.rest.iter().skip_while(begins_another).take_while(|it| !begins_another(it));
        link.sightings = Sightings::default();
        own.filter_map(Stroke::awaited).for_each(|it| link.sightings.add(it, &link.model));
    }

    fn prepare_for(
        &mut self,
        link: &mut Link,
        waiter: &dyn Waiter,
        input: &Stroke,
    ) -> Result<(), Halt> {
        if let Stroke::Mouse(gesture) = input {
            gesture.kind.check_heard(&link.model.wishes()).map_err(Broken::Unmet)?;
            if !gesture.is_repeat {
                let edition = link.session.settings.edition;
                self.aim = aim::cells_of(gesture, &link.model, edition).map_err(Broken::Unmet)?;
                let places = if gesture.kind == GestureKind::Drag { 2 } else { 1 };
                for &cell in &self.aim[..places] {
                    link.builder.mark(Moment::Mouse(cell));
                }
            }
        }
        // No heading spells these keys out, so they have no secret to give away.
        if self.keys_of_a_value > 0 || self.included.is_some() {
            self.keys_of_a_value = self.keys_of_a_value.saturating_sub(1);
        } else {
            let echo = link.pty.modes()?.echo();
            self.note_secrets(link, waiter, Some((input, echo)));
        }
        Ok(())
    }

    fn note_secrets(
        &mut self,
        link: &mut Link,
        waiter: &dyn Waiter,
        next: Option<(&Stroke, Echo)>,
    ) {
        let (actions, number) = (link.builder.actions(), self.steps_of_inputs.len());
        self.steps_of_inputs.extend(next.map(|_| actions.typed().len().saturating_sub(1)));
        let Some(sight) = waiter.last_window() else { return };
        for input in self.secrecy.before_input(next, number, sight) {
            actions.hide_step(self.steps_of_inputs[input]);
            actions.secret_inputs.insert(input);
        }
    }

    /// Lists the strokes of this step and the later ones, as far as the driver knows them.
    fn all_to_come<'a>(&'a self, link: &'a Link) -> impl Iterator<Item = &'a Stroke> {
        let later = link.builder.driver.coming_steps().flat_map(|step| &step.strokes);
        self.rest.iter().chain(later)
    }

    /// Only the strokes that act count, so that an `<expect>` or an `<include>` changes no wait.
    fn gap(&self, link: &Link) -> Gap {
        let coming: Vec<&Stroke> = self.all_to_come(link).filter(|it| it.acts()).take(2).collect();
        let next = coming.iter().find(|stroke| !stroke.is_wait());
        Gap {
            is_start: self.last.is_none(),
            last_key: self.last.as_ref().and_then(Stroke::key),
            follows_wait: self.last.as_ref().is_some_and(Stroke::is_wait),
            follows_text: self.last.as_ref().and_then(Stroke::awaited).is_some(),
            precedes_wait: coming.first().is_some_and(|stroke| stroke.is_wait()),
            awaited: coming.first().and_then(|stroke| stroke.awaited()).cloned(),
            next_is_signal: next.is_some_and(|stroke| stroke.needs_no_reader()),
            follows_incident: self.follows_incident,
        }
    }
}
