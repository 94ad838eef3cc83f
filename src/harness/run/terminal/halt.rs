//! Why a run is over.

use std::io;
use std::process::ExitStatus;

use crate::harness::support::error::Error;
use crate::harness::transcript::Broken;

pub enum Halt {
    Ended(ExitStatus),
    /// There is nothing more to type.
    Stopped,
    Broken(Broken),
    Failed(Error),
}

impl From<Broken> for Halt {
    fn from(broken: Broken) -> Self {
        Self::Broken(broken)
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Broken(error.into())
    }
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        Error::new(format_args!("the terminal failed: {error}"), "run the session again").into()
    }
}
