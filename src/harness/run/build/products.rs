//! What the builds of a root have made. Tests on other threads of this process use the same files.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, RwLock};

use crate::harness::corpus::Root;
use crate::harness::corpus::config::Words;
use crate::harness::support::lock;

#[derive(Default)]
pub struct Products {
    /// This is empty before the first build, and once cargo has had its turn.
    pub last_build: Mutex<Words>,
    builds_run: AtomicUsize,
    /// Sessions share this lock, and a build takes it alone.
    pub in_use: RwLock<()>,
}

impl Products {
    pub fn of(root: &Root) -> Arc<Self> {
        static BY_ROOT: Mutex<BTreeMap<PathBuf, Arc<Products>>> = Mutex::new(BTreeMap::new());
        Arc::clone(lock(&BY_ROOT).entry(root.path().to_owned()).or_default())
    }

    pub fn builds_run(&self) -> usize {
        self.builds_run.load(Ordering::SeqCst)
    }

    pub fn count_build(&self) {
        self.builds_run.fetch_add(1, Ordering::SeqCst);
    }
}
