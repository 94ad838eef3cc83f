//! Why a call on a live program has failed, in kinds that a client can tell apart.

use serde::{Deserialize, Serialize};

use crate::harness::support::error::Error;
use crate::harness::transcript::Broken;

#[derive(Clone)]
pub struct Failure {
    pub kind: FailureKind,
    pub error: Error,
}

/// The names are the protocol's codes.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// The call was wrong, and has changed nothing.
    BadRequest,
    /// A gesture has found no place, or a check has failed.
    Unmet,
    /// The step has come after the program's end.
    Ended,
    Crashed,
    Hung,
    /// Anything else that breaks a session.
    Broken,
    /// The runner could not do its own part.
    Refused,
}

impl FailureKind {
    pub fn of(broken: &Broken) -> Self {
        match broken {
            Broken::Crashed(_) | Broken::Panicked { .. } | Broken::Signalled(_) => Self::Crashed,
            Broken::TimedOut(_)
            | Broken::Stalled(_)
            | Broken::NeverSettles(_)
            | Broken::NeverShown(..)
            | Broken::SpinsAfterHangUp => Self::Hung,
            Broken::Refused(_) => Self::Refused,
            _ => Self::Broken,
        }
    }

    pub fn with(self, error: Error) -> Failure {
        Failure { kind: self, error }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        FailureKind::BadRequest.with(error)
    }
}
