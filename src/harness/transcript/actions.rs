//! The log of what was done in a run, each action with its place in the output or in a text made from it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::Stroke;
use super::{Form, KeyStep};
use crate::harness::screen::{Echo, Point, Size};

#[derive(Clone, Debug, Default)]
pub struct Actions {
    log: Vec<Logged>,
    /// How many of those were typed. Only ends of input follow them.
    typed: usize,
    /// The text of each, ended by LF, as a session's file would have it.
    input: String,
    /// How many lines or steps the program did not get to.
    pub left_over: usize,
    /// How many keys of the last step it did not read.
    pub keys_left: usize,
    /// Whether the last step has closed the terminal.
    pub has_hung_up: bool,
    /// Under the clock, these are the program's times before each action, and at the end.
    pub times: Vec<Duration>,
    /// Whether the first frame is left out, as the session begins with included steps.
    pub begins_included: bool,
    /// Among all the inputs that the steps spell out, these were typed in secret, counting from 0.
    pub secret_inputs: BTreeSet<usize>,
    /// A person's run can also have these as the first strokes of the steps with these indices, if a
    /// replay agrees.
    pub clicks_by_text: Vec<(usize, Stroke)>,
}

#[derive(Clone, Debug)]
pub struct Logged {
    pub place: usize,
    pub what: Done,
    /// With a screen, this tells what happened in the middle of the action, and at which place in the
    /// output.
    pub moments: Vec<(usize, Moment)>,
    /// The `file:line` of the last included step that it came to.
    pub included: Option<Arc<str>>,
    /// Where its text begins in `input`.
    input_at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Done {
    Line(Echo),
    /// `line` is the one of its file.
    Step {
        line: usize,
        is_secret: bool,
    },
    /// The program asked for a line when none was left.
    EndOfInput,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    /// The text of a line has been typed, and the program is still waiting.
    BeforeEnter,
    Resize(Size),
    /// The mouse has acted on this cell.
    Mouse(Point),
    /// An included step begins, and the frame before it is left out.
    LeftOut,
}

impl Actions {
    /// With a screen, a line that is only ^D ends the input once.
    pub const END_OF_INPUT: &str = "\x04";

    /// Leaves room for a typical session, which then never has to grow.
    pub fn with_usual_capacity() -> Self {
        Self { log: Vec::with_capacity(32), input: String::with_capacity(256), ..Self::default() }
    }

    /// Copies what tells of the run as a whole, for a log that is written anew.
    pub fn without_steps(&self) -> Self {
        let Self { keys_left, has_hung_up, begins_included, .. } = *self;
        Self { keys_left, has_hung_up, begins_included, ..Self::default() }
    }

    /// `text` is that of a line or a step.
    pub fn add(&mut self, what: Done, text: &str, place: usize) {
        let input_at = self.input.len();
        self.log.push(Logged { place, what, moments: Vec::new(), included: None, input_at });
        if what != Done::EndOfInput {
            self.input.extend([text, "\n"]);
            self.typed += 1;
        }
    }

    pub fn add_step(&mut self, step: &KeyStep, place: usize) {
        self.add(Done::Step { line: step.line, is_secret: false }, &step.text, place);
    }

    /// Forgets a step of which nothing was done.
    pub fn take_back_last(&mut self) {
        if let Some(last) = self.log.pop() {
            self.input.truncate(last.input_at);
            self.typed -= 1;
        }
    }

    /// Sets the included step that the last action has come to.
    pub fn set_included(&mut self, place: Option<Arc<str>>) {
        if let Some(last) = self.log.last_mut() {
            last.included = place;
        }
    }

    /// Adds to the last action.
    pub fn add_moment(&mut self, moment: Moment, place: usize) {
        if let Some(last) = self.log.last_mut() {
            last.moments.push((place, moment));
        }
    }

    pub fn hide_step(&mut self, index: usize) {
        if let Done::Step { is_secret, .. } = &mut self.log[index].what {
            *is_secret = true;
        }
    }

    pub fn hide_last_step(&mut self) {
        self.typed.checked_sub(1).into_iter().for_each(|last| self.hide_step(last));
    }

    pub fn log(&self) -> &[Logged] {
        &self.log
    }

    /// The lines or the steps.
    pub fn typed(&self) -> &[Logged] {
        &self.log[..self.typed]
    }

    pub fn input(&self) -> &str {
        &self.input
    }

    /// The text of a line or a step, counting from 0.
    pub fn text(&self, index: usize) -> &str {
        let end = self.log.get(index + 1).map_or(self.input.len(), |next| next.input_at);
        &self.input[self.log[index].input_at..end - 1]
    }

    /// The line of the session's file that it stands on.
    pub fn line_number(&self, index: usize) -> usize {
        match self.log[index].what {
            Done::Step { line, .. } => line,
            Done::Line(_) | Done::EndOfInput => index + 1,
        }
    }

    /// Where the program first asked for a line when none was left.
    pub fn end_of_input(&self) -> Option<usize> {
        self.log.get(self.typed).map(|end| end.place)
    }

    /// The places of all actions, in rising order.
    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        self.log.iter_mut().map(|action| &mut action.place)
    }

    /// Lists the places of the actions and of their moments.
    pub fn all_places_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        self.log.iter_mut().flat_map(|Logged { place, moments, .. }| {
            [place].into_iter().chain(moments.iter_mut().map(|(place, _)| place))
        })
    }

    /// Gives the actions new places, in their order.
    pub fn move_to(&mut self, places: impl IntoIterator<Item = usize>) {
        self.places_mut().zip(places).for_each(|(place, moved)| *place = moved);
    }

    /// What `shown` has after so many lines or steps and before the next, less the echo.
    pub fn response_to<'a>(&self, typed: usize, shown: &'a [u8]) -> &'a [u8] {
        let until_next = &shown[..self.typed().get(typed).map_or(shown.len(), |next| next.place)];
        let Some(last) = typed.checked_sub(1) else { return until_next };
        let response = &until_next[self.log[last].place..];
        match response.strip_prefix(self.text(last).as_bytes()) {
            Some([b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..]) => rest,
            _ => response,
        }
    }

    /// Whether a line or a step was kept out of `shown`, as a password is.
    pub fn is_secret(&self, index: usize, shown: &[u8], form: Form) -> bool {
        let text = self.text(index).as_bytes();
        let Logged { place, what, .. } = self.log[index];
        match what {
            _ if text.is_empty() => false,
            Done::Step { is_secret, .. } => is_secret,
            Done::Line(Echo::Program) => {
                let end = match form {
                    Form::Exact => memchr::memchr(b'\n', &shown[place..]).map(|at| place + at),
                    // A prompt that is redrawn shows the answer further down.
                    _ => self.typed().get(index + 1).map(|next| next.place),
                };
                memchr::memmem::find(&shown[place..end.unwrap_or(shown.len())], text).is_none()
            }
            what => what == Done::Line(Echo::Off),
        }
    }

    /// The first line that is a single key, which the program read as one and did not show first,
    /// as a line editor would. Its Enter was left for the next question.
    pub fn first_single_key(&self, shown: &[u8]) -> Option<usize> {
        (0..self.typed.saturating_sub(usize::from(self.left_over == 0))).find(|&index| {
            let Logged { place, what, .. } = self.log[index];
            let text = self.text(index);
            what == Done::Line(Echo::Program)
                && text.len() == 1
                && !shown[place..].starts_with(text.as_bytes())
        })
    }
}
