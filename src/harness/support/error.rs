//! The one error type: what went wrong, where, and what to do about it.

use std::fmt::{self, Display};
use std::io;
use std::panic::Location;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Error {
    /// The cause begins with the file and line, where there are any.
    pub cause: String,
    pub remedy: String,
}

impl Error {
    pub fn new(cause: impl Display, remedy: impl Display) -> Self {
        Self { cause: cause.to_string(), remedy: remedy.to_string() }
    }

    /// Says the error of `place`, which is a file and a line.
    pub fn at(self, place: &str) -> Self {
        Self { cause: format!("{place}: {}", self.cause), ..self }
    }

    pub fn at_any(self, place: Option<&str>) -> Self {
        place.into_iter().fold(self, Self::at)
    }

    /// Reports a fault in the runner itself, at the caller's place in its source.
    #[track_caller]
    pub fn bug() -> Self {
        let caller = Location::caller();
        // In another crate's build the path begins with the folders of the user's machine.
        let file = caller.file().rsplit_once("src/").map_or(caller.file(), |(_, file)| file);
        let cause = format!("the runner itself failed, at src/{file}:{}", caller.line());
        Self::new(cause, "please report this as a bug")
    }

    pub fn no_thread(error: &io::Error) -> Self {
        Self::new(format_args!("cannot start a thread: {error}"), SHORTAGE)
    }

    /// A failed file operation, such as `Error::io("read", path, error)`.
    pub fn io(verb: &str, path: impl Display, error: &io::Error) -> Self {
        let remedy = match error.kind() {
            _ if is_shortage(error) => SHORTAGE,
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                "check the permissions of the file and its folder"
            }
            io::ErrorKind::StorageFull => "free some disk space",
            io::ErrorKind::AlreadyExists => "move that file away, or choose another name",
            _ => "check that the path and its folders are what they should be",
        };
        Self::new(format_args!("cannot {verb} {path}: {error}"), remedy)
    }
}

pub trait OrBug<T> {
    /// Takes a value that only a fault in the runner could leave out.
    #[track_caller]
    fn or_bug(self) -> Result<T>;
}

impl<T> OrBug<T> for Option<T> {
    fn or_bug(self) -> Result<T> {
        // A closure would hide the caller's place.
        match self {
            Some(value) => Ok(value),
            None => Err(Error::bug()),
        }
    }
}

/// This is the remedy when the system, and not a file or a program, is at fault.
pub const SHORTAGE: &str =
    "the system is short of open files, processes or memory; raise its limits, or lower --jobs";

pub fn is_shortage(error: &io::Error) -> bool {
    #[cfg(unix)]
    if let Some(libc::EMFILE | libc::ENFILE | libc::EAGAIN) = error.raw_os_error() {
        return true;
    }
    error.kind() == io::ErrorKind::OutOfMemory
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n  help: {}", self.cause, self.remedy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bug_names_its_place() {
        let (error, line) = (None::<()>.or_bug().unwrap_err(), line!());
        assert!(
            error.cause.ends_with(&format!(" at src/harness/support/error.rs:{line}")),
            "{error}"
        );
    }
}
