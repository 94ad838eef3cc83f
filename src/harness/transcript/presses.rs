//! Turns what a person did into the actions of a session: lines, or else steps.

use std::time::Duration;

use super::{Actions, Done, Echo, KeyStep, Moment, Stroke};
use crate::harness::screen::{Code, Key};

pub struct Press {
    pub stroke: Stroke,
    /// A click can also be written by each text that stood there, and the best comes first.
    pub by_text: Vec<Stroke>,
    /// How much output there was before it.
    pub place: usize,
    pub echo: Echo,
    /// Whether the program took it as a text field would, and not as a command.
    pub was_text: bool,
    pub is_secret: bool,
    /// Whether the next key came while the program gave the rest of a chord its time.
    pub begins_chord: bool,
    /// Under the clock, this is the time that passed after the press.
    pub wait: Option<Duration>,
}

/// Under the clock: how much output there was at the start, and how long until the first key.
pub struct Opening {
    pub place: usize,
    pub length: Duration,
}

impl Press {
    /// Whether `next` belongs to the same step, so that no frame comes between the two.
    pub fn is_continued_by(&self, next: &Stroke) -> bool {
        match next {
            _ if self.begins_chord => true,
            Stroke::Press(Key::ENTER) => self.was_text,
            _ if self.was_text => is_editing(next),
            Stroke::Press(_) => self.stroke == *next,
            Stroke::Mouse(gesture) => gesture.kind.is_wheel() && self.stroke == *next,
            _ => false,
        }
    }

    fn is(&self, key: Key) -> bool {
        self.stroke.key() == Some(key)
    }
}

/// Whether it can be part of typing a line.
pub fn is_editing(stroke: &Stroke) -> bool {
    stroke.key().is_some_and(|key| key.text().is_some() || key == Key::plain(Code::Backspace))
}

/// Returns `None` unless only whole lines were typed. Slips that were rubbed out are left out.
pub fn as_lines(presses: &[Press]) -> Option<Actions> {
    let last_of_a_line = presses.iter().rposition(|press| !press.is(Key::END_OF_INPUT));
    let (typed, ends) = presses.split_at(last_of_a_line.map_or(0, |last| last + 1));
    let mut actions = Actions::default();
    for line in typed.split_inclusive(|press| !is_editing(&press.stroke)) {
        let (last, edits) = line.split_last()?;
        let Press { place, echo, .. } = line[0];
        if last.is(Key::ENTER) {
            actions.add(Done::Line(echo), &text_of(edits)?, place);
            actions.add_moment(Moment::BeforeEnter, last.place);
        } else if last.is(Key::END_OF_INPUT) && edits.is_empty() {
            actions.add(Done::Line(echo), Actions::END_OF_INPUT, place);
        } else {
            return None;
        }
    }
    for end in ends {
        actions.add(Done::EndOfInput, "", end.place);
    }
    Some(actions)
}

fn text_of(edits: &[Press]) -> Option<String> {
    let mut text = String::new();
    for edit in edits {
        if !edit.was_text {
            return None;
        }
        match edit.stroke.key()?.text() {
            Some(character) => text.push(character),
            None => _ = text.pop(),
        }
    }
    Some(text)
}

pub fn as_steps(opening: Option<Opening>, presses: &[Press]) -> Actions {
    let mut actions = Actions::default();
    if let Some(Opening { place, length }) = opening {
        actions.add_step(&KeyStep::of(1, vec![Stroke::Wait(length)]), place);
    }
    for together in presses.chunk_by(|press, next| press.is_continued_by(&next.stroke)) {
        let index = actions.typed().len();
        let is_secret = together.iter().any(|press| press.is_secret);
        let mut strokes = Vec::new();
        for press in together {
            strokes.push(press.stroke.clone());
            strokes.extend(press.wait.map(Stroke::Wait));
        }
        actions
            .clicks_by_text
            .extend(together[0].by_text.iter().map(|click| (index, click.clone())));
        let KeyStep { line, text, .. } = KeyStep::of(index + 1, strokes);
        actions.add(Done::Step { line, is_secret }, &text, together[0].place);
    }
    actions
}
