//! A temporary folder that is removed whatever a program has done to it, even on a signal.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::harness::support::lock;

/// How long interrupted sessions get to stop their programs and remove their own folders.
const GRACE: Duration = Duration::from_millis(300);

static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub struct TempFolder(PathBuf);

impl TempFolder {
    pub fn new(name: &tempfile::Builder, above: &Path) -> io::Result<Self> {
        let mut live = lock(&LIVE);
        let path = name.tempdir_in(above)?.keep();
        live.push(path.clone());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        remove(&self.0);
        lock(&LIVE).retain(|path| *path != self.0);
    }
}

/// Removes every folder, for a process about to end. None can be made while the result is held.
pub fn remove_all() -> impl Sized {
    let started = Instant::now();
    while !lock(&LIVE).is_empty() && started.elapsed() < GRACE {
        std::thread::sleep(Duration::from_millis(5));
    }
    let live = lock(&LIVE);
    for path in live.iter() {
        remove(path);
    }
    live
}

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
