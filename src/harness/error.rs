//! The one error type: what went wrong, where, and what to do about it.

use std::fmt::{self, Display};
use std::io;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// Begins with the file and line, where there are any.
    pub cause: String,
    pub remedy: String,
}

impl Error {
    pub fn new(cause: impl Display, remedy: impl Display) -> Self {
        Self { cause: cause.to_string(), remedy: remedy.to_string() }
    }

    /// A fault in the runner itself.
    pub fn bug() -> Self {
        Self::new("the runner itself failed", "please report this as a bug")
    }

    /// A failed file operation, such as `Error::io("read", path, error)`.
    pub fn io(verb: &str, path: impl Display, error: &io::Error) -> Self {
        let remedy = match error.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                "check the permissions of the file and its folder"
            }
            io::ErrorKind::StorageFull => "free some disk space",
            _ => "check that the path and its folders are what they should be",
        };
        Self::new(format_args!("cannot {verb} {path}: {error}"), remedy)
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n  help: {}", self.cause, self.remedy)
    }
}
