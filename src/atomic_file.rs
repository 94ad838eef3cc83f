//! Writes a file so that a reader, or a crash, sees all of it or none of it.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const DRAFT_PREFIX: &str = ".session-runner-";
const DRAFT_SUFFIX: &str = ".tmp";

/// A finished file that is hidden beside its place. Dropping it removes it.
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
}

impl Draft {
    /// Has `fill` write what is to become the regular file `path`.
    pub fn new(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        // Renaming over a link would cut it, so the file it points to is replaced instead.
        let target = match existing {
            Some(_) => fs::canonicalize(path)?,
            None => std::path::absolute(path)?,
        };
        // Opened by hand, to get the usual permissions and errors that do not name the random file.
        let mut file = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .suffix(DRAFT_SUFFIX)
            .make_in(target.parent().unwrap_or(&target), |draft| File::create_new(draft))?;
        // The lock tells `is_abandoned_draft` that the writer is alive.
        let _ = file.as_file().try_lock();
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions())?;
        }
        fill(file.as_file_mut())?;
        Ok(Self { file, target })
    }

    /// Puts the file in its place, whatever is there.
    pub fn replace(self) -> io::Result<()> {
        self.file.persist(self.target)?;
        Ok(())
    }

    /// Puts the file in its place, and fails if anything is there.
    pub fn create(self) -> io::Result<()> {
        self.file.persist_noclobber(self.target)?;
        Ok(())
    }
}

/// Has `fill` write the file `path`, in the place of any that is there.
pub fn write(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    if is_special(path) {
        // A device or a pipe must be written to, not replaced; a folder fails here.
        return fill(&mut File::options().append(true).open(path)?);
    }
    Draft::new(path, fill)?.replace()
}

/// Whether something other than a regular file is at `path`. A standard stream counts even if it
/// leads to one, since that file holds other output too.
pub fn is_special(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| path.starts_with(stream))
        || fs::metadata(path).is_ok_and(|found| !found.is_file())
}

/// Whether the regular file `path` is a draft whose writer was killed.
pub fn is_abandoned_draft(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(DRAFT_PREFIX)
        && name.ends_with(DRAFT_SUFFIX)
        && File::open(path).is_ok_and(|file| file.try_lock().is_ok())
}
