//! Records a run as it happens and holds it to the limits, in memory and on a terminal alike.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{
    Action, Actions, Broken, Done, Driver, Echo, Ending, FolderPaths, Form, KeyStep, MAX_OUTPUT,
    Manner, Medium, Moment, ServicePort, Timing, Transcript, Turn, Unshowable, Warning,
};
use crate::harness::screen::{Leftover, Shots, Size, Window};

/// How often a program may be told that the input has ended.
const MAX_ENDS_OF_INPUT: usize = 100;

pub struct TranscriptBuilder {
    pub driver: Box<dyn Driver>,
    transcript: Transcript,
}

impl TranscriptBuilder {
    pub fn new(driver: Box<dyn Driver>, medium: Medium, screen: Option<Size>) -> Self {
        // A program may show a value before it is typed, or end before that.
        let mut unshowable = Unshowable::default();
        driver.coming_steps().for_each(|step| unshowable.add_values_of(step));
        let transcript = Transcript {
            output: Vec::with_capacity(8192),
            medium,
            form: match (screen, driver.manner()) {
                (None, _) => Form::Exact,
                (Some(_), Manner::Lines) => Form::Scrollback,
                (Some(_), Manner::Steps | Manner::Presses { .. }) => Form::Frames,
            },
            screen,
            shots: None,
            actions: Actions::with_usual_capacity(),
            ending: Ending::Exited(0),
            leftovers: Vec::new(),
            files: Vec::new(),
            unshowable,
            denial: None,
            warnings: BTreeSet::new(),
            timing: None,
        };
        Self { driver, transcript }
    }

    /// Sets the actions of a person's run, which are known only at its end.
    pub fn set_actions(&mut self, actions: Actions, form: Form) {
        let keys_left = self.transcript.actions.keys_left;
        self.transcript.actions = actions;
        self.transcript.actions.keys_left = keys_left;
        self.transcript.form = form;
    }

    pub fn set_shots(&mut self, shots: Option<Shots>) {
        self.transcript.shots = shots;
    }

    pub fn set_places(&mut self, folders: Vec<FolderPaths>, ports: Vec<ServicePort>) {
        self.transcript.unshowable.folders = folders;
        self.transcript.unshowable.ports = ports;
    }

    pub fn actions(&mut self) -> &mut Actions {
        &mut self.transcript.actions
    }

    pub fn so_far(&self) -> &Transcript {
        &self.transcript
    }

    pub fn so_far_mut(&mut self) -> &mut Transcript {
        &mut self.transcript
    }

    pub fn warn(&mut self, warning: Warning) {
        self.transcript.warnings.insert(warning);
    }

    pub fn timing(&mut self) -> &mut Timing {
        self.transcript.timing.get_or_insert_default()
    }

    pub fn add_output(&mut self, bytes: &[u8]) -> Result<(), Broken> {
        let output = &mut self.transcript.output;
        let room = MAX_OUTPUT - output.len();
        output.extend_from_slice(&bytes[..bytes.len().min(room)]);
        if bytes.len() > room { Err(Broken::PrintsWithoutEnd) } else { Ok(()) }
    }

    pub fn let_driver_watch(&mut self) {
        self.driver.watch(&self.transcript);
    }

    /// Notes what happens now in the middle of an action, if there is a screen.
    pub fn mark(&mut self, moment: Moment) {
        if self.transcript.screen.is_some() {
            self.transcript.actions.add_moment(moment, self.transcript.output.len());
        }
    }

    /// Asks the driver for the next line of a run in memory, and logs its answer.
    pub fn next_action(&mut self, echo: Echo) -> Result<Option<Action<'_>>, Broken> {
        let manner = self.driver.manner();
        let action = ask(&mut *self.driver, &self.transcript, None, echo);
        log(&mut self.transcript, manner, action, echo).map(|()| action)
    }

    pub fn ask_driver(&mut self, window: Option<&Window>, echo: Echo) -> Turn {
        Turn::of(ask(&mut *self.driver, &self.transcript, window, echo))
    }

    /// Logs an action unless it is a check. The caller performs it, and sees to the echo.
    pub fn log(&mut self, action: Option<Action>, echo: Echo) -> Result<(), Broken> {
        log(&mut self.transcript, self.driver.manner(), action, echo)
    }

    /// Logs a step that was not logged, so that the report can name it.
    pub fn log_failed(&mut self, step: &KeyStep) {
        self.transcript.actions.add_step(step, self.transcript.output.len());
    }

    /// Notes the program's own time at a frame or a prompt.
    pub fn note_time(&mut self, time: Duration) {
        self.transcript.actions.times.push(time);
    }

    /// The program must have ended by itself.
    pub fn note_what_was_left(&mut self, leftovers: Vec<Leftover>, keys: usize) {
        self.transcript.leftovers = leftovers;
        self.transcript.actions.keys_left = keys;
    }

    pub fn finish(mut self, ending: Ending) -> Transcript {
        let Transcript { timing, form, warnings, .. } = &mut self.transcript;
        warnings.extend(timing.as_ref().and_then(|timing| timing.warning(*form)));
        let mut run = Transcript { ending, ..self.transcript };
        run.actions.left_over = self.driver.finish(&run);
        run
    }
}

/// A driver is not asked again once it has ended the input.
fn ask<'a>(
    driver: &'a mut dyn Driver,
    so_far: &Transcript,
    window: Option<&Window>,
    echo: Echo,
) -> Option<Action<'a>> {
    if so_far.actions.end_of_input().is_some() {
        None
    } else {
        driver.next_action(so_far, window, echo)
    }
}

fn log(
    run: &mut Transcript,
    manner: Manner,
    action: Option<Action>,
    echo: Echo,
) -> Result<(), Broken> {
    let Transcript { actions, output, unshowable, .. } = run;
    match action {
        Some(Action::Line(line)) => actions.add(Done::Line(echo), line, output.len()),
        Some(Action::Step(step)) if step.is_check() => {}
        Some(Action::Step(step)) => {
            unshowable.add_values_of(step);
            actions.add_step(step, output.len());
        }
        None if manner == Manner::Lines => actions.add(Done::EndOfInput, "", output.len()),
        Some(Action::Press(_)) | None => {}
    }
    if actions.log().len() > actions.typed().len() + MAX_ENDS_OF_INPUT {
        return Err(Broken::AsksWithoutEnd);
    }
    Ok(())
}
