//! A temporary folder that is removed whatever a program has done to it, even on a signal, and by
//! a later runner if this one is killed.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use super::ledger::{self, Ledger};
use crate::harness::support::lock;

/// How long interrupted sessions get to stop their programs and remove their own folders.
const GRACE: Duration = Duration::from_millis(300);

static LIVE: Mutex<Live> = Mutex::new(Live { folders: Vec::new(), ledger: None });

struct Live {
    folders: Vec<PathBuf>,
    /// There is one for as long as there are folders.
    ledger: Option<Ledger>,
}

pub struct TempFolder(PathBuf);

impl TempFolder {
    /// Its path is put on record in the folder `ledgers`.
    pub fn new(name: &tempfile::Builder, above: &Path, ledgers: &Path) -> io::Result<Self> {
        static CLEARED: Once = Once::new();
        CLEARED.call_once(|| remove_abandoned(ledgers));
        let live = &mut *lock(&LIVE);
        let mut ledger = live.ledger.take().map_or_else(|| Ledger::new(ledgers), Ok)?;
        let made = name
            .tempdir_in(above)
            .and_then(|folder| ledger.add(folder.path()).map(|()| folder.keep()));
        live.folders.extend(made.as_ref().ok().cloned());
        live.ledger = (!live.folders.is_empty()).then_some(ledger);
        made.map(Self)
    }

    /// Gives it another random name in the same folder.
    pub fn rename(&mut self, name: &tempfile::Builder) -> io::Result<()> {
        let live = &mut *lock(&LIVE);
        let move_to = |path: &Path| {
            if path.symlink_metadata().is_ok() {
                return Err(io::ErrorKind::AlreadyExists.into());
            }
            live.ledger.iter_mut().try_for_each(|ledger| ledger.add(path))?;
            fs::rename(&self.0, path)
        };
        let (_, path) = name.make_in(self.0.parent().unwrap_or(&self.0), move_to)?.keep()?;
        live.folders.retain(|old| *old != self.0);
        live.folders.push(path.clone());
        self.0 = path;
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        remove(&self.0);
        let live = &mut *lock(&LIVE);
        live.folders.retain(|path| *path != self.0);
        live.ledger.take_if(|_| live.folders.is_empty());
    }
}

/// Removes what killed runners have put on record in the folder `ledgers`.
pub fn remove_abandoned(ledgers: &Path) {
    ledger::clear_abandoned(ledgers, remove);
}

/// Removes every folder, for a process about to end. None can be made while the result is held.
pub fn remove_all() -> impl Sized {
    let started = Instant::now();
    while !lock(&LIVE).folders.is_empty() && started.elapsed() < GRACE {
        std::thread::sleep(Duration::from_millis(5));
    }
    let mut live = lock(&LIVE);
    for path in &live.folders {
        remove(path);
    }
    live.ledger = None;
    live
}

/// It follows no link.
fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_err() {
        make_writable(folder);
        let _ = fs::remove_dir_all(folder);
    }
}

/// walkdir would open each folder before its permissions could be mended.
fn make_writable(top: &Path) {
    let mut to_visit = vec![top.to_owned()];
    while let Some(path) = to_visit.pop() {
        if path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
            let _ = fs::set_permissions(&path, Permissions::from_mode(0o700));
            let entries = fs::read_dir(&path).into_iter().flatten().flatten();
            to_visit.extend(entries.map(|entry| entry.path()));
        }
    }
}
