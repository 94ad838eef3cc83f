//! How a run stands when its program waits or has ended, for an owner that steps it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use crate::harness::screen::{Leftover, Window};
use crate::harness::support::error::Error;
use crate::harness::transcript::{Broken, Doubt, Ending, Transcript, Unshowable, Warning};

pub struct Standing {
    /// No filter has been applied to it.
    pub window: Window,
    pub unshowable: Unshowable,
    /// This is the verdict that the run would get as a session, whatever its golden.
    pub failure: Option<Broken>,
    /// Why the moment of a key or a frame was only guessed, if one was.
    pub doubt: Option<Doubt>,
    pub warnings: BTreeSet<Warning>,
    /// The `file:line` of the included step that the run has come to.
    pub included: Option<Arc<str>>,
    /// Why the last step was cut short, if it was.
    pub miss: Option<Miss>,
    pub end: Option<End>,
}

pub struct End {
    pub ending: Ending,
    pub keys_left: usize,
    pub leftovers: Vec<Leftover>,
}

impl End {
    /// Gives the exit status, or 128 and the number of a signal that a step has raised.
    pub fn status(&self) -> Option<i32> {
        match self.ending {
            Ending::Interrupted(signal) => Some(128 + signal.number),
            _ => self.ending.status(),
        }
    }
}

/// A gesture that has found no place, or a check that has failed.
pub struct Miss {
    pub error: Error,
    /// Which of the step's gestures and checks it is, where 1 is the last.
    pub from_the_end: usize,
    /// Whether the program has got anything of the step.
    pub has_acted: bool,
}

#[derive(Clone)]
pub struct SoFar {
    pub transcript: Transcript,
    pub opening: Option<Opening>,
}

/// The time that has passed under the clock before the first frame.
#[derive(Clone, Copy)]
pub struct Opening {
    /// There was so much output before any of it.
    pub place: usize,
    pub time: Duration,
}
