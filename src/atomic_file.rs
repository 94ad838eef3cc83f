//! Writes a file so that a reader, or a crash, sees all of it or none of it.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Has `fill` write a hidden file beside `path`, then renames that over `path`.
pub fn write(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        // A device or a pipe must be written to, not replaced; a folder fails here.
        return fill(&mut File::create(path)?);
    }
    // Renaming over a link would cut it, so the file it points to is replaced instead.
    let target = match existing {
        Some(_) => fs::canonicalize(path)?,
        None => std::path::absolute(path)?,
    };
    // Opened by hand, to get the usual permissions and errors that do not name the random file.
    let mut draft = tempfile::Builder::new()
        .suffix(".tmp")
        .make_in(target.parent().unwrap_or(&target), |draft| File::create_new(draft))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    fill(draft.as_file_mut())?;
    draft.persist(target).map(drop).map_err(|failed| failed.error)
}
