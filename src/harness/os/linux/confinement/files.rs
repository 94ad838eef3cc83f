//! Which files a confined run may change.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::harness::os::bounds::Bounds;

pub const DEVICES: [&str; 8] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts/ptmx",
];
/// Landlock allows all in these two, and the guard only what is the run's own.
pub const TERMINALS: &str = "/dev/pts";
pub const SHARED_MEMORY: &str = "/dev/shm";
pub struct Files {
    pub bounds: Bounds,
    /// What the run has made at the top of `SHARED_MEMORY`, as a semaphore needs.
    shared_memory: HashSet<PathBuf>,
}

impl Files {
    pub fn new(bounds: Bounds) -> Self {
        Self { bounds, shared_memory: HashSet::new() }
    }

    pub fn lets_change(&mut self, path: &Path) -> bool {
        let Bounds { own, writable, .. } = &self.bounds;
        if own.iter().chain(writable).chain(&self.shared_memory).any(|top| path.starts_with(top)) {
            return true;
        }
        let is_new_memory =
            path.parent() == Some(SHARED_MEMORY.as_ref()) && path.symlink_metadata().is_err();
        is_new_memory && self.shared_memory.insert(path.to_owned())
    }

    pub fn remove_shared_memory(&mut self) {
        for path in self.shared_memory.drain() {
            let _ = std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path));
        }
    }
}

/// Opening the folder of shared memory makes a file without a name there.
pub fn is_harmless_device(path: &Path) -> bool {
    DEVICES.iter().chain([&SHARED_MEMORY]).any(|device| path == Path::new(device))
}
