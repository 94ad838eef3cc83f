//! Whoever drives a program: a session's file, a person, a test, or the generator.

use super::{Echo, KeyStep, Stroke, Transcript, Warning};
use crate::harness::screen::Window;
use crate::harness::support::error::Result;

#[derive(Clone, Copy)]
pub enum Action<'a> {
    /// The line has no LF.
    Line(&'a str),
    Step(&'a KeyStep),
    /// One key, click or paste of a person's. Which line or step it belongs to is known only at the end.
    Press(&'a Stroke),
}

/// An action that belongs to no driver, or the lack of one.
pub enum Turn {
    Line(String),
    Step(KeyStep),
    Press(Stroke),
    EndOfInput,
}

impl Turn {
    pub fn of(action: Option<Action>) -> Self {
        match action {
            Some(Action::Line(line)) => Self::Line(line.to_owned()),
            Some(Action::Step(step)) => Self::Step(step.clone()),
            Some(Action::Press(stroke)) => Self::Press(stroke.clone()),
            None => Self::EndOfInput,
        }
    }

    pub fn action(&self) -> Option<Action<'_>> {
        match self {
            Self::Line(line) => Some(Action::Line(line)),
            Self::Step(step) => Some(Action::Step(step)),
            Self::Press(stroke) => Some(Action::Press(stroke)),
            Self::EndOfInput => None,
        }
    }
}

/// Which actions a driver gives. That decides what is waited for before each, and the golden's form.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Lines,
    /// Only an executable can take steps.
    Steps,
    /// Only an executable with a screen can take presses. If only lines are typed, they may be kept
    /// as such.
    Presses {
        allows_lines: bool,
    },
}

/// It is asked for an action each time that the program is ready for one.
pub trait Driver: Send {
    fn manner(&self) -> Manner {
        Manner::Lines
    }

    /// `None` ends the input. `window` is that of an executable with a screen.
    fn next_action(
        &mut self,
        so_far: &Transcript,
        window: Option<&Window>,
        echo: Echo,
    ) -> Option<Action<'_>>;

    /// The action that will come after `skipped` others, if that is known already.
    fn peek(&self, _skipped: usize) -> Option<Action<'_>> {
        None
    }

    /// With `Manner::Presses`, it is called when stdin can be read, and says whether more may come.
    fn read_keyboard(&mut self, _warnings: &mut Vec<Warning>) -> Result<bool> {
        Ok(false)
    }

    /// Sees the output when it has grown.
    fn watch(&mut self, _so_far: &Transcript) {}

    /// Sees the whole run, and says how many lines or steps were left over.
    fn finish(&mut self, _run: &Transcript) -> usize {
        0
    }
}

impl dyn Driver {
    /// Lists the steps to come, as far as they are known.
    pub fn coming_steps(&self) -> impl Iterator<Item = &KeyStep> {
        (0..).map_while(|skipped| match self.peek(skipped)? {
            Action::Step(step) => Some(step),
            Action::Line(_) | Action::Press(_) => None,
        })
    }
}
