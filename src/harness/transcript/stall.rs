//! The ways in which a step under the clock does not come to its end.

use std::time::Duration;

use crate::harness::support::error::Error;
use crate::harness::support::visible::excerpt;

/// Each that holds a time is a timeout, after so much real time.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stall {
    NeverTurns,
    NeverTakesKey,
    NeverShows(String),
    NeverSleeps(Duration),
    TooManyTimers(Duration),
    AwaitsOutside(Duration),
}

impl Stall {
    pub fn explain(&self) -> Error {
        const LIMITS: &str = "in a day of its own time, or as much of one as `timeout` let pass";
        let timed_out = |limit: &Duration, cause: &str, remedy: &str| {
            Error::new(format_args!("timed out after {} s: {cause}", limit.as_secs_f64()), remedy)
        };
        match self {
            Self::NeverTurns => Error::new(
                format_args!("the program neither turned to the terminal nor ended {LIMITS}"),
                "look for what it waits on; to see a program that reads no keys, use a .keys file, \
                 and begin it and end each step with a wait, like <wait 1s>",
            ),
            Self::NeverTakesKey => Error::new(
                format_args!("the program did not read what was typed {LIMITS}"),
                "look for what it waits on; to type ahead of it, put <wait 0s> between the keys",
            ),
            Self::NeverShows(text) => Error::new(
                format_args!("the screen did not show `{}` {LIMITS}", excerpt(text, 100)),
                "correct the text of the <wait>; a text counts only if it is there while the \
                 program sleeps",
            ),
            Self::NeverSleeps(limit) => timed_out(
                limit,
                "a thread of the program kept running, so its time stood still",
                "if it is only slow, raise `timeout` in session.toml; a thread that spins until \
                 another has slept cannot work with `clock`",
            ),
            Self::TooManyTimers(limit) => timed_out(
                limit,
                "the program woke up too often for the step's time to pass",
                "let less time pass, or raise `timeout` in session.toml",
            ),
            Self::AwaitsOutside(limit) => timed_out(
                limit,
                "the program awaited a reply from outside the session, so its time passed no \
                 faster than really",
                "start the server from the session's `command`, or raise `timeout` in session.toml",
            ),
        }
    }
}
