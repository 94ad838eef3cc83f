//! A file that lists one runner's temporary folders. The runner keeps it locked, so one that can be
//! locked was left by a runner that was killed.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

const PREFIX: &str = "session-runner-";
const SUFFIX: &str = ".folders";
/// An empty ledger that is younger may be about to be locked.
const AGE_OF_THE_EMPTY: Duration = Duration::from_secs(3600);

/// Each path in it ends in a NUL. It is removed when this is dropped.
pub struct Ledger(NamedTempFile);

impl Ledger {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let file = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).tempfile_in(folder)?;
        file.as_file().lock()?;
        Ok(Self(file))
    }

    pub fn add(&mut self, folder: &Path) -> io::Result<()> {
        self.0.write_all(&[folder.as_os_str().as_bytes(), b"\0"].concat())
    }
}

/// Has `remove` take each folder of this user's killed runners.
pub fn clear_abandoned(ledgers: &Path, remove: fn(&Path)) {
    for entry in fs::read_dir(ledgers).into_iter().flatten().flatten() {
        let is_ledger = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
        if entry.file_name().to_str().is_some_and(is_ledger)
            && let Some(list) = abandoned_list(&entry.path())
        {
            for path in
                list.split_inclusive(|&byte| byte == 0).filter_map(|it| it.strip_suffix(b"\0"))
            {
                let path = Path::new(OsStr::from_bytes(path));
                // Paths are listed with their links resolved, so one that has a link now is another's.
                if path.canonicalize().is_ok_and(|real| real == path)
                    && path.metadata().is_ok_and(|found| found.is_dir() && is_own(&found))
                {
                    remove(path);
                }
            }
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn abandoned_list(ledger: &Path) -> Option<Vec<u8>> {
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    let mut file = File::options().read(true).custom_flags(flags).open(ledger).ok()?;
    let found = file.metadata().ok().filter(|found| found.is_file() && is_own(found))?;
    if found.len() == 0 && found.modified().ok()?.elapsed().ok()? < AGE_OF_THE_EMPTY {
        return None;
    }
    file.try_lock().ok()?;
    let mut list = Vec::new();
    file.read_to_end(&mut list).ok()?;
    Some(list)
}

fn is_own(file: &Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw()
}
