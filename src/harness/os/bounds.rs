//! What a confined run may change and what it has been denied, on any system.

use std::path::PathBuf;

use crate::harness::support::error::Error;

/// What a run may change, by real paths.
#[derive(Clone, Default, PartialEq)]
pub struct Bounds {
    /// The folders that were made for it.
    pub own: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    /// Whether it starts helpers before its program, whose processes and sockets are its own too.
    pub has_helpers: bool,
}

/// What a run has tried, and was not let to do.
#[derive(Clone, PartialEq)]
pub enum Denial {
    Change(PathBuf),
    Process,
    /// The text is the server's address.
    Server(String),
}

pub fn impossible(cause: impl std::fmt::Display) -> Error {
    Error::new(
        format_args!("a run cannot be confined here: {cause}"),
        "use Linux 5.19 or later on x86-64 or aarch64, with Landlock turned on and no emulator in between",
    )
}
