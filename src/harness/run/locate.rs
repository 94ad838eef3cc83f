//! Finds the file that a command names.

use std::path::{Path, PathBuf};

/// Gives the file to run for a command's first word. A bare name is left for the search of `PATH`.
pub fn locate(program: &str, folder: &Path) -> PathBuf {
    if program.contains(std::path::is_separator) { folder.join(program) } else { program.into() }
}
