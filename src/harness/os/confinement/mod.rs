//! The way to keep a run from the files, processes and servers outside it.

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod impossible;

use std::path::PathBuf;

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use super::linux::confinement::{Confinement, Restrictions};
use crate::harness::support::error::Error;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub use impossible::{Confinement, Restrictions};

/// What a run may change, by real paths.
#[derive(Clone, Default, PartialEq)]
pub struct Bounds {
    /// The folders that were made for it.
    pub own: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

/// What a run has tried, and was not let to do.
#[derive(Clone, PartialEq)]
pub enum Denial {
    Change(PathBuf),
    Process,
    /// With its address.
    Server(String),
}

pub fn impossible(cause: impl std::fmt::Display) -> Error {
    Error::new(
        format_args!("a run cannot be confined here: {cause}"),
        "use Linux 5.19 or later on x86-64 or aarch64, with Landlock turned on and no emulator in between",
    )
}
