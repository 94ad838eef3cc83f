//! Turns the keys that a person pressed into the actions of a session: lines, or else steps.

use std::time::Duration;

use super::{Actions, Done, Echo, KeyStep, Moment, Secret};
use crate::harness::screen::{Code, Key};
use crate::harness::support::span;

pub struct Press {
    pub key: Key,
    /// How much output there was before it.
    pub place: usize,
    pub echo: Echo,
    /// Whether the program took it as a text field would, and not as a command.
    pub was_text: bool,
    pub secret: Option<Secret>,
    /// Under the clock: what passed after it.
    pub wait: Option<Wait>,
}

#[derive(Clone, Copy)]
pub struct Wait {
    pub length: Duration,
    /// Whether a replay does the same between two keys of a step without being told.
    pub goes_unsaid: bool,
}

/// Under the clock: how much output there was at the start, and how long until the first key.
pub struct Opening {
    pub place: usize,
    pub length: Duration,
}

impl Press {
    /// Whether `next` belongs to the same step, so that no frame comes between the two.
    pub fn is_continued_by(&self, next: Key) -> bool {
        if self.was_text {
            return is_editing(next) || next == Key::ENTER;
        }
        self.key == next && next != Key::ENTER
    }
}

/// Whether a key can be part of typing a line.
pub fn is_editing(key: Key) -> bool {
    key.text().is_some() || key == Key::plain(Code::Backspace)
}

/// `None` unless only whole lines were typed. Slips that were rubbed out are left out.
pub fn as_lines(presses: &[Press]) -> Option<Actions> {
    let last_of_a_line = presses.iter().rposition(|press| press.key != Key::END_OF_INPUT);
    let (typed, ends) = presses.split_at(last_of_a_line.map_or(0, |last| last + 1));
    let mut actions = Actions::default();
    for line in typed.split_inclusive(|press| !is_editing(press.key)) {
        let (last, edits) = line.split_last()?;
        let Press { place, echo, .. } = line[0];
        if last.key == Key::ENTER {
            actions.add(Done::Line(echo), &text_of(edits)?, place);
            actions.add_moment(Moment::BeforeEnter, last.place);
        } else if last.key == Key::END_OF_INPUT && edits.is_empty() {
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
        match edit.key.text() {
            Some(character) => text.push(character),
            None => _ = text.pop(),
        }
    }
    Some(text)
}

pub fn as_steps(opening: Option<Opening>, presses: &[Press]) -> Actions {
    let mut actions = Actions::default();
    if let Some(Opening { place, length }) = opening {
        actions.add(Done::Step { line: 1, secret: None }, &wait_of(length), place);
    }
    for together in presses.chunk_by(|press, next| press.is_continued_by(next.key)) {
        let line = actions.typed().len() + 1;
        let secret = together.iter().filter_map(|press| press.secret).max();
        let mut text = String::new();
        for part in together.split_inclusive(|press| press.wait.is_some_and(|it| !it.goes_unsaid)) {
            let keys: Vec<Key> = part.iter().map(|press| press.key).collect();
            text += &KeyStep::of_keys(line, &keys).text;
            text.extend(part.last().and_then(|last| last.wait).map(|wait| wait_of(wait.length)));
        }
        actions.add(Done::Step { line, secret }, &text, together[0].place);
    }
    actions
}

fn wait_of(length: Duration) -> String {
    format!("<wait {}>", span::written(length))
}
