//! Golden-transcript tests for interactive terminal programs.

mod atomic_file;
#[cfg(feature = "maze")]
#[doc(hidden)]
pub mod maze;
