//! Turns the keys that a person pressed into the actions of a session: lines, or else steps.

use super::{Actions, Code, Echo, Key, KeyStep, Moment};

pub struct Press {
    pub key: Key,
    /// How much output there was before it.
    pub place: usize,
    pub echo: Echo,
    /// Whether the program took it as a text field would, and not as a command.
    pub was_text: bool,
    pub is_secret: bool,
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
        actions.moments.push((place, Moment::BeforeLine));
        if last.key == Key::ENTER {
            actions.add_line(&text_of(edits)?, place, echo);
            actions.moments.push((last.place, Moment::BeforeEnter));
        } else if last.key == Key::END_OF_INPUT && edits.is_empty() {
            actions.add_line(Actions::END_OF_INPUT, place, echo);
        } else {
            return None;
        }
    }
    for end in ends {
        actions.ends_of_input.push(end.place);
        actions.moments.push((end.place, Moment::EndOfInput));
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

pub fn as_steps(presses: &[Press]) -> Actions {
    let mut actions = Actions::default();
    let mut steps = Vec::new();
    for together in presses.chunk_by(|press, next| press.is_continued_by(next.key)) {
        let keys: Vec<Key> = together.iter().map(|press| press.key).collect();
        let step = KeyStep::of_keys(steps.len() + 1, &keys);
        let place = together[0].place;
        let is_secret = together.iter().any(|press| press.is_secret);
        actions.add_line(&step.text, place, if is_secret { Echo::Off } else { Echo::Terminal });
        actions.moments.push((place, Moment::BeforeLine));
        steps.push(step);
    }
    actions.steps = Some(steps.into());
    actions
}
