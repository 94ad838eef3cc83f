//! How a run ended: with a status, or in a way that can never become a golden.

use std::time::Duration;

use crate::harness::support::error::Error;

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Exited(i32),
    Broken(Broken),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Broken {
    Panicked {
        /// The file, line and column, if they are known.
        place: Option<String>,
        message: String,
    },
    /// The run could not go on for a reason outside the program.
    Refused(Error),
    TooLarge,
    AsksWithoutEnd,
    PrintsWithoutEnd,
    Signalled(i32),
    TimedOut(Duration),
}

impl Ending {
    pub fn broken(&self) -> Option<&Broken> {
        match self {
            Self::Exited(_) => None,
            Self::Broken(broken) => Some(broken),
        }
    }

    pub fn status(&self) -> Option<i32> {
        match self {
            Self::Exited(status) => Some(*status),
            Self::Broken(_) => None,
        }
    }

    /// Marks the run as broken, unless it has an earlier cause.
    pub fn break_with(&mut self, cause: impl Into<Broken>) {
        if self.broken().is_none() {
            *self = Self::Broken(cause.into());
        }
    }
}

impl From<Error> for Broken {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl Broken {
    pub fn explain(&self) -> Error {
        const FIX: &str = "fix the program; a run that ends this way never becomes a golden";
        match self {
            Self::Panicked { place: Some(place), message } => {
                Error::new(format_args!("the program panicked at {place}: {message}"), FIX)
            }
            Self::Panicked { place: None, message } => {
                Error::new(format_args!("the program panicked: {message}"), FIX)
            }
            Self::Signalled(signal) => {
                Error::new(format_args!("the program was killed by signal {signal}"), FIX)
            }
            Self::TimedOut(limit) => Error::new(
                format_args!(
                    "timed out: the program neither asked for a line nor ended in {} s",
                    limit.as_secs_f64()
                ),
                "if it is only slow, raise --timeout or `timeout` in session.toml; \
                 if a `command` was in fact waiting, set `prompt` there to match",
            ),
            Self::PrintsWithoutEnd => Error::new(
                "the program printed more than the limit of 64 MiB",
                "look for a loop that prints without end",
            ),
            Self::AsksWithoutEnd => Error::new(
                "the program kept asking after the end of input",
                "make it stop at the end of input, or add the lines that quit it to the session",
            ),
            Self::TooLarge => Error::new(
                "the golden would be over the limit of 100 MiB, with its marks and `files`",
                "split the session, or take the bulk out with `filters` or from `files`",
            ),
            Self::Refused(error) => error.clone(),
        }
    }
}
