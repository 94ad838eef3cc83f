//! Whoever types into a program: a session file, a person recording, or the generator.

use super::{Echo, Key, KeySteps, Transcript};
use crate::harness::support::error::Result;

/// What drives one run.
pub enum Driver {
    Lines(Box<dyn Typist>),
    Keys(KeySteps),
    /// Only for an executable with a screen.
    Person(Box<dyn Person>),
}

/// Gives a program whole lines.
pub trait Typist: Send {
    /// The line to type now, without its LF, or `None` for the end of input.
    fn next_line(&mut self, so_far: &Transcript, echo: Echo) -> Option<&str>;

    /// The line that `next_line` will give, if that is known already.
    fn peek(&self) -> Option<&str> {
        None
    }

    /// Sees the output each time it grows.
    fn watch(&mut self, _so_far: &Transcript) {}

    /// Sees the final output, and says how many lines were left over.
    fn finish(&mut self, _run: &Transcript) -> usize {
        0
    }
}

/// Someone at the runner's own terminal, who sees the program's screen and presses keys at will.
pub trait Person: Send {
    /// Sees the next piece of output.
    fn show(&mut self, output: &[u8]);

    /// Called when stdin can be read.
    fn read_keys(&mut self) -> Result<Typed>;

    /// Whether the keys may be kept as lines, if only lines are typed.
    fn allows_lines(&self) -> bool;
}

pub struct Typed {
    pub keys: Vec<Key>,
    /// Whether the person has asked to stop the program after these.
    pub is_last: bool,
}

impl<T: Typist + 'static> From<T> for Driver {
    fn from(typist: T) -> Self {
        Self::Lines(Box::new(typist))
    }
}
