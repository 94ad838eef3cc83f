//! Copies a folder of sandbox files.

use std::path::Path;
use std::{fs, io};

use walkdir::WalkDir;

use super::interrupt;

/// Copies what is in `from`, if that exists, into `to`. Links become copies, so that a program
/// cannot write through one to the original.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return Ok(());
    }
    for entry in WalkDir::new(from).follow_links(true) {
        if interrupt::is_raised() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else if entry.file_type().is_file() {
            copy_file(entry.path(), &copy)?;
        }
    }
    Ok(())
}

/// It takes the place of an earlier copy, even of one that may not be written to.
pub fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let _ = fs::remove_file(to);
    fs::copy(from, to).map(drop)
}
