//! The ways in which a step under the clock does not come to its end.

use std::fmt::{self, Display};
use std::time::Duration;

use super::Missed;
use crate::harness::support::error::Error;
use crate::harness::support::visible::excerpt;

pub const START_IT_INSIDE: &str =
    "start that server, or a mock of it, under `services` in session.toml";

pub fn place_outside(address: Option<&str>) -> String {
    let address = address.map(|address| format!("{}, ", excerpt(address, 200)));
    format!("{}outside the session", address.unwrap_or_default())
}

/// Each that holds a time is a timeout, after so much real time.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stall {
    NeverTurns(Limit),
    NeverTakesKey(Limit),
    /// The run words this anew, since it knows which helper it has waited for.
    NeverHelps(Limit),
    NeverShows(Missed, Limit),
    /// It has the name of the busy process, if that is known.
    NeverSleeps(Duration, Option<String>),
    TooManyTimers(Duration),
    /// It has the address, if that is known.
    AwaitsOutside(Duration, Option<String>),
}

/// What has ended the wait for a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Limit {
    /// After so much of the program's time, nothing was left to wake it.
    NoTimer(Duration),
    Day,
    Timeout {
        real: Duration,
        own: Duration,
    },
}

impl Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = |time: &Duration| time.as_millis() as f64 / 1000.0;
        match self {
            Self::NoTimer(own) => {
                write!(
                    out,
                    "before it fell asleep for good, after {} s of its own time",
                    seconds(own)
                )
            }
            Self::Day => out.write_str("in a day of its own time, the most that one step may take"),
            Self::Timeout { real, own } => write!(
                out,
                "in {} s of its own time, which took all of the `timeout` of {} s",
                seconds(own),
                seconds(real)
            ),
        }
    }
}

impl Stall {
    /// Leaves out what may differ from run to run.
    pub fn kind(&self) -> Self {
        match self {
            Self::NeverTurns(_) => Self::NeverTurns(Limit::Day),
            Self::NeverTakesKey(_) => Self::NeverTakesKey(Limit::Day),
            Self::NeverShows(missed, _) => Self::NeverShows(missed.clone(), Limit::Day),
            Self::NeverSleeps(..) => Self::NeverSleeps(Duration::ZERO, None),
            Self::AwaitsOutside(limit, _) => Self::AwaitsOutside(*limit, None),
            other => other.clone(),
        }
    }

    pub fn explain(&self) -> Error {
        let timed_out = |limit: &Duration, cause: &str, remedy: &str| {
            Error::new(format_args!("timed out after {} s: {cause}", limit.as_secs_f64()), remedy)
        };
        match self {
            Self::NeverTurns(limit) => Error::new(
                format_args!("the program neither turned to the terminal nor ended {limit}"),
                "look for what it waits on; to see a program that reads no keys, use a .keys file, \
                 and begin it and end each step with a wait, like <wait 1s>",
            ),
            Self::NeverTakesKey(limit) => Error::new(
                format_args!("the program did not read what was typed {limit}"),
                "look for what it waits on; to type ahead of it, put <wait 0s> between the keys",
            ),
            Self::NeverHelps(_) => Error::bug(),
            Self::NeverShows(missed, limit) => Error::new(
                format_args!("the screen {missed} {limit}"),
                missed.remedy(
                    "correct the text of the <wait>; a text counts only if it is there while the \
                     program sleeps",
                ),
            ),
            Self::NeverSleeps(limit, process) => timed_out(
                limit,
                &format!(
                    "{} kept running, so the program's time stood still",
                    process.as_ref().map_or("a thread".into(), |name| format!(
                        "the process `{}`",
                        excerpt(name, 100)
                    ))
                ),
                "if it is only slow, raise `timeout` in session.toml; a thread that spins until \
                 another has slept cannot work with `clock`",
            ),
            Self::TooManyTimers(limit) => timed_out(
                limit,
                "the program woke up too often for the step's time to pass",
                "let less time pass, or raise `timeout` in session.toml",
            ),
            Self::AwaitsOutside(limit, address) => timed_out(
                limit,
                &format!(
                    "the program awaited a reply from {}, so its time passed no faster than really",
                    place_outside(address.as_deref())
                ),
                &format!("{START_IT_INSIDE}, or raise `timeout` in session.toml"),
            ),
        }
    }
}
