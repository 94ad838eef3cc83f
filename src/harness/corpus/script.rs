//! A session's file as a driver: its lines or steps come one after another, whatever the screen shows.

use std::sync::Arc;

use crate::harness::screen::Window;
use crate::harness::transcript::{Action, Driver, Echo, KeySteps, Manner, Transcript};

#[derive(Clone)]
pub struct Script {
    contents: Contents,
    /// How many bytes of the lines have been given, or how many steps.
    given: usize,
}

#[derive(Clone)]
enum Contents {
    Lines(Arc<str>),
    Steps(KeySteps),
}

impl Script {
    /// The largest session file, in bytes.
    pub const MAX_SIZE: usize = 16 << 20;

    /// `text` has LF between its lines; the last needs none.
    pub fn of_text(text: &str) -> Self {
        Self { contents: Contents::Lines(text.into()), given: 0 }
    }

    pub fn of_steps(steps: KeySteps) -> Self {
        Self { contents: Contents::Steps(steps), given: 0 }
    }

    /// The lines of its file, with blanks in the place of comments.
    pub fn lines(&self) -> Vec<String> {
        match &self.contents {
            Contents::Lines(text) => lines_of(text),
            Contents::Steps(steps) => {
                let mut lines = Vec::new();
                for step in steps.iter() {
                    lines.resize(step.line - 1, String::new());
                    lines.push(step.text.clone());
                }
                lines
            }
        }
    }
}

pub fn lines_of(text: &str) -> Vec<String> {
    text.split_terminator('\n').map(str::to_owned).collect()
}

pub fn text_of(lines: &[String]) -> String {
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

impl Driver for Script {
    fn manner(&self) -> Manner {
        match self.contents {
            Contents::Lines(_) => Manner::Lines,
            Contents::Steps(_) => Manner::Steps,
        }
    }

    fn next_action(&mut self, _: &Transcript, _: Option<&Window>, _: Echo) -> Option<Action<'_>> {
        match &self.contents {
            Contents::Lines(text) => {
                let line = text[self.given..].split_inclusive('\n').next()?;
                self.given += line.len();
                Some(Action::Line(line.strip_suffix('\n').unwrap_or(line)))
            }
            Contents::Steps(steps) => {
                let step = steps.get(self.given)?;
                self.given += 1;
                Some(Action::Step(step))
            }
        }
    }

    fn peek(&self, skipped: usize) -> Option<Action<'_>> {
        match &self.contents {
            Contents::Lines(text) => {
                text[self.given..].split_terminator('\n').nth(skipped).map(Action::Line)
            }
            Contents::Steps(steps) => steps.get(self.given + skipped).map(Action::Step),
        }
    }

    fn finish(&mut self, _: &Transcript) -> usize {
        match &self.contents {
            Contents::Lines(text) => {
                text[self.given..].trim_end_matches('\n').split_terminator('\n').count()
            }
            Contents::Steps(steps) => {
                steps[self.given..].iter().filter(|it| !it.is_check()).count()
            }
        }
    }
}
