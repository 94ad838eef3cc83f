//! How a run ended: with a status, or in a way that can never become a golden.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Missed, Stall};
use crate::harness::os::Signal;
use crate::harness::screen::Overflow;
use crate::harness::support::error::Error;
use crate::harness::support::visible::excerpt;
use crate::harness::support::wording::some_of;

/// What happens when a program asks for a line and none is left.
#[derive(Clone, Copy, PartialEq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AtEnd {
    EndOfInput,
    Stop,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Exited(i32),
    /// The keys, or with `AtEnd::Stop` the lines, ran out while the program was still waiting.
    Stopped,
    /// A key or a step raised this signal, and the program died of it.
    Interrupted(Signal),
    Broken(Broken),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Broken {
    Panicked {
        /// The file, line and column, if they are known.
        place: Option<String>,
        message: String,
    },
    /// The output tells of a panic or a traceback with this message, and the session expects none.
    Crashed(String),
    /// The run could not go on for a reason outside the program.
    Refused(Error),
    /// The program did not show or ask for what a step needs.
    Unmet(Error),
    /// A frame has this text, which a pattern of `forbid` matches.
    Forbidden {
        text: String,
        pattern: String,
        /// The `file:line` of the pattern.
        place: String,
    },
    SpinsAfterHangUp,
    /// A service, `setup` or a `<run>` has failed, and its output ended in this text.
    Helper(Error, String),
    TooLarge,
    AsksWithoutEnd,
    PrintsWithoutEnd,
    ScrollsWithoutEnd,
    Signalled(i32),
    Suspended,
    TimedOut(Duration),
    /// These rows of the window kept changing, counting from 1. With none, only the cursor did.
    NeverSettles(Vec<usize>),
    /// A `<wait>` was not over in this time.
    NeverShown(Missed, Duration),
    /// The program ended before a `<wait>` was over.
    EndedUnshown(Missed),
    /// The text of a `<wait>` was gone again when the program waited.
    PassedBy(String, Glimpse),
    /// Under the clock, a step did not come to its end.
    Stalled(Stall),
}

/// When a text was to be seen, counted from the key before its `<wait>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Glimpse {
    pub came: Duration,
    pub went: Duration,
}

impl Ending {
    /// Names the ending for a trace, which must hold no text of the session's or the program's.
    pub fn kind_in_words(&self) -> String {
        match self {
            Self::Exited(status) => format!("exited with status {status}"),
            Self::Stopped => "stopped while waiting".into(),
            Self::Interrupted(signal) => format!("ended by {}", signal.name),
            Self::Broken(_) => "broken".into(),
        }
    }

    pub fn broken(&self) -> Option<&Broken> {
        match self {
            Self::Broken(broken) => Some(broken),
            _ => None,
        }
    }

    /// Why a run that ended so has failed. `crash` is the message of a trace that is not expected.
    pub fn failure(&self, crash: Option<&str>) -> Option<Broken> {
        self.broken().cloned().or_else(|| Some(Broken::Crashed(crash?.to_owned())))
    }

    pub fn status(&self) -> Option<i32> {
        match self {
            Self::Exited(status) => Some(*status),
            _ => None,
        }
    }

    /// Marks the run as broken, unless it has an earlier cause.
    pub fn break_with(&mut self, cause: impl Into<Broken>) {
        if self.broken().is_none() {
            *self = Self::Broken(cause.into());
        }
    }
}

impl From<Broken> for Ending {
    fn from(broken: Broken) -> Self {
        Self::Broken(broken)
    }
}

impl From<Overflow> for Broken {
    fn from(_: Overflow) -> Self {
        Self::ScrollsWithoutEnd
    }
}

impl From<Error> for Broken {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl Broken {
    /// Whether it was given up on when the real time was up.
    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::TimedOut(_) | Self::Stalled(Stall::NeverSleeps(..)))
    }

    /// Leaves out a panic's message, which may quote the input, and any times.
    pub fn kind(&self) -> Self {
        match self {
            Self::Panicked { place, .. } => {
                Self::Panicked { place: place.clone(), message: String::new() }
            }
            Self::PassedBy(text, _) => {
                Self::PassedBy(text.clone(), Glimpse { came: Duration::ZERO, went: Duration::ZERO })
            }
            Self::Unmet(error) => Self::Unmet(Error { cause: String::new(), ..error.clone() }),
            Self::TimedOut(_) => Self::TimedOut(Duration::ZERO),
            Self::Helper(error, _) => Self::Helper(error.clone(), String::new()),
            Self::Forbidden { pattern, place, .. } => Self::Forbidden {
                text: String::new(),
                pattern: pattern.clone(),
                place: place.clone(),
            },
            Self::Crashed(message) => {
                Self::Crashed(message.split(':').next().unwrap_or_default().to_owned())
            }
            Self::Stalled(stall) => Self::Stalled(stall.kind()),
            other => other.clone(),
        }
    }

    pub fn explain(&self) -> Error {
        const FIX: &str = "fix the program; a run that ends this way never becomes a golden";
        match self {
            Self::Panicked { place: Some(place), message } => {
                Error::new(format_args!("the program panicked at {place}: {message}"), FIX)
            }
            Self::Panicked { place: None, message } => {
                Error::new(format_args!("the program panicked: {message}"), FIX)
            }
            Self::Crashed(message) => Error::new(
                format_args!("the program crashed: {message}"),
                "fix the program; if the crash is what this session tests, set \
                 `expect_crash = true` for it in session.toml",
            ),
            Self::Signalled(signal) => {
                Error::new(format_args!("the program was killed by signal {signal}"), FIX)
            }
            Self::TimedOut(limit) => Error::new(
                format_args!(
                    "timed out: the program neither asked for a line nor ended in {} s",
                    limit.as_secs_f64()
                ),
                "if it is only slow, raise --timeout or `timeout` in session.toml; \
                 if a `command` was in fact waiting, set `prompt` there to match, and if it \
                 sleeps or polls, `clock = true`",
            ),
            Self::PrintsWithoutEnd => Error::new(
                "the program printed more than the limit of 64 MiB",
                "look for a loop that prints without end",
            ),
            Self::ScrollsWithoutEnd => Error::new(
                "the screen passed the limit of 1,000,000 rows of scrollback or 64 MiB of text",
                "look for a loop that prints without end, or set `screen = false` for this session",
            ),
            Self::Suspended => Error::new(
                "the program was suspended, and nothing is there to resume it",
                "to test Ctrl-Z, make a shell the `command` and start the program from there",
            ),
            Self::NeverSettles(rows) => never_settles(rows),
            Self::NeverShown(missed, limit) => Error::new(
                format_args!("timed out: the screen {missed} in {} s", limit.as_secs_f64()),
                missed.remedy(
                    "correct the text of the <wait>; if the program is only slow, raise `timeout`",
                ),
            ),
            Self::EndedUnshown(missed) => Error::new(
                format_args!("the program ended, and {missed}"),
                missed.remedy("correct the text of the <wait>, or take the <wait> out"),
            ),
            Self::Forbidden { text, pattern, place } => Error::new(
                format_args!("the screen shows `{}`, which is forbidden", excerpt(text, 100)),
                format_args!(
                    "fix the program, or narrow '{}' in `forbid` at {place}; no accept overrides it",
                    excerpt(pattern, 100)
                ),
            ),
            Self::Helper(error, output) => with_output(error, output),
            Self::SpinsAfterHangUp => Error::new(
                "the program kept spinning after its terminal had closed",
                "have it end on SIGHUP, or when a read of the terminal gives nothing or fails",
            ),
            Self::PassedBy(text, Glimpse { came, went }) => Error::new(
                format_args!(
                    "{text} was shown after {:.1} s and went after {:.1} s, before the program waited for a key",
                    came.as_secs_f64(),
                    went.as_secs_f64()
                ),
                "a frame is only taken while the program waits, so wait for a text that stays",
            ),
            Self::AsksWithoutEnd => Error::new(
                "the program kept asking after the end of input",
                "add the lines that quit it to the session, or set `at_end = \"stop\"` in session.toml",
            ),
            Self::TooLarge => Error::new(
                "the golden would be over the limit of 100 MiB, with its marks and `files`",
                "split the session, or take the bulk out with `filters` or from `files`",
            ),
            Self::Stalled(stall) => stall.explain(),
            Self::Refused(error) | Self::Unmet(error) => error.clone(),
        }
    }
}

fn with_output(error: &Error, output: &str) -> Error {
    const MOST_LINES: usize = 20;
    let lines: Vec<&str> = output.trim_end().lines().collect();
    let mut cause = error.cause.clone();
    cause += if lines.is_empty() { "\nit printed nothing" } else { "\nthe end of its output:" };
    for line in &lines[lines.len().saturating_sub(MOST_LINES)..] {
        cause += format!("\n  │ {}", excerpt(line, 300)).trim_end();
    }
    Error::new(cause, &error.remedy)
}

fn never_settles(rows: &[usize]) -> Error {
    const MOST_NAMED: usize = 10;
    let named: Vec<String> = rows.iter().take(MOST_NAMED).map(usize::to_string).collect();
    let what = match rows {
        [] => {
            return Error::new(
                "the screen never settled: the cursor kept blinking or moving, or the title kept changing",
                "in session.toml, set `clock = true`; or leave the cursor out with `styles = false`, \
                 and hide what moves in a title with `filters`",
            );
        }
        [row] => format!("row {row}"),
        _ => format!("rows {}", some_of(&named, rows.len())),
    };
    Error::new(
        format_args!("the screen never settled: {what} of the window kept changing"),
        "set `clock = true` in session.toml, which makes a clock, a spinner or a game exact; or \
         hide what moves with `filters`, and a cursor that the program blinks with \
         `styles = false`; if the change comes to an end, raise `timeout`",
    )
}
