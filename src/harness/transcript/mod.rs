//! One run of a program as it happened: its raw output, what was typed and where, and how it ended.

mod actions;
mod builder;
mod driver;
mod ending;
mod expectation;
pub mod filter;
mod folders;
mod gesture;
pub mod pattern;
pub mod presses;
mod stall;
mod steps;
mod stirs;
mod timing;
pub mod tracked;
mod warning;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

pub use crate::harness::screen::Echo;
use crate::harness::screen::{Leftover, Shots, Size};
use crate::harness::support::error::Error;
pub use actions::{Actions, Done, Logged, Moment};
pub use builder::TranscriptBuilder;
pub use driver::{Action, Driver, Manner, Turn};
pub use ending::{AtEnd, Broken, Ending, Glimpse};
pub use expectation::{Expectation, Missed, match_in};
pub use folders::{FolderKind, FolderPaths, ServicePort};
pub use gesture::{Gesture, GestureKind, Place};
pub use stall::{Limit, Stall};
pub use steps::{HiddenValue, KeyStep, KeySteps, Stroke};
pub use stirs::Stirs;
pub use timing::{Doubt, Timing};
pub use warning::{OF_ITS_OWN_WORLD, Warning};

/// The largest output of one run, in bytes.
pub const MAX_OUTPUT: usize = 64 << 20;
/// The largest golden text, in bytes.
pub const MAX_GOLDEN: usize = 100 << 20;
/// Only the end of a longer response can be a prompt.
const LONGEST_RESPONSE: usize = 64 << 10;

#[derive(Clone)]
pub struct Transcript {
    /// Every byte that reached the screen, the echo of typed lines included.
    pub output: Vec<u8>,
    pub medium: Medium,
    pub form: Form,
    /// The size that the window had at the start, if the session has a screen.
    pub screen: Option<Size>,
    /// The screen is shot before each action, before each Enter of a line, and at the end. There are
    /// no shots of a run in memory, of a person's, whose actions are known only afterwards, or of a
    /// flood.
    pub shots: Option<Shots>,
    pub actions: Actions,
    pub ending: Ending,
    /// These are the leftovers that the kernel keeps, of a program that has ended by itself.
    pub leftovers: Vec<Leftover>,
    pub files: Vec<SandboxFile>,
    pub unshowable: Unshowable,
    /// What the confinement did not let the program do, as in "change notes.txt", and the remedy.
    pub denial: Option<Error>,
    pub warnings: BTreeSet<Warning>,
    /// Only a run on a terminal has a timing.
    pub timing: Option<Timing>,
}

/// What the golden of a run shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// Every byte that was written. Only this form is not yet escaped, and may be any bytes.
    Exact,
    /// What a person saw while typing lines.
    Scrollback,
    /// What a person saw after each step of keys.
    Frames,
}

/// What the program wrote its output to.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Memory,
    Terminal,
}

/// One of the `files` that a golden shows.
#[derive(Clone, Debug, PartialEq)]
pub struct SandboxFile {
    pub name: String,
    pub contents: Contents,
    pub is_executable: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    Missing,
    Whole(Vec<u8>),
    /// The size and hash of a binary file, in words.
    Summary(Vec<u8>),
}

/// What the output may show, and a golden must not.
#[derive(Clone, Debug, Default)]
pub struct Unshowable {
    pub folders: Vec<FolderPaths>,
    pub ports: Vec<ServicePort>,
    pub values: Vec<Arc<HiddenValue>>,
}

impl Unshowable {
    fn add_values_of(&mut self, step: &KeyStep) {
        for value in step.hidden_values() {
            if !self.values.contains(value) {
                self.values.push(Arc::clone(value));
            }
        }
    }
}

impl Contents {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Missing => &[],
            Self::Whole(bytes) | Self::Summary(bytes) => bytes,
        }
    }
}

impl Transcript {
    /// The end of what the program has shown since the last action, less its echo.
    pub fn latest_response(&self) -> Cow<'_, [u8]> {
        let response = match self.actions.log().last() {
            Some(last) if last.what == Done::EndOfInput => &self.output[last.place..],
            _ => self.actions.response_to(self.actions.typed().len(), &self.output),
        };
        self.plain_text(&response[response.len().saturating_sub(LONGEST_RESPONSE)..])
    }

    /// A piece of the output with LF line ends, and without the escape codes that a screen acts on.
    pub fn plain_text<'a>(&self, output: &'a [u8]) -> Cow<'a, [u8]> {
        if self.screen.is_none() {
            return self.medium.with_lf_line_ends(output);
        }
        let mut text = anstream::adapter::strip_bytes(output).into_vec();
        text.retain(|&byte| byte != b'\r');
        text.into()
    }
}

impl Medium {
    /// A terminal shows CR LF as a line end, just as it shows LF.
    pub fn with_lf_line_ends(self, output: &[u8]) -> Cow<'_, [u8]> {
        if self == Self::Memory || !output.contains(&b'\r') {
            return output.into();
        }
        let mut folded = Vec::with_capacity(output.len());
        let mut copied = 0;
        for cr in memchr::memmem::find_iter(output, b"\r\n") {
            folded.extend_from_slice(&output[copied..cr]);
            copied = cr + 1;
        }
        folded.extend_from_slice(&output[copied..]);
        folded.into()
    }
}
