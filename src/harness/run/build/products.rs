//! What the builds of a root have made. Tests on other threads of this process use the same files.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, RwLock};

use crate::harness::corpus::Root;
use crate::harness::corpus::config::Words;
use crate::harness::support::lock;

#[derive(Default)]
pub struct Products {
    pub last_build: Mutex<Option<Words>>,
    /// Sessions share this lock, and a build takes it alone.
    pub in_use: RwLock<()>,
}

impl Products {
    pub fn of(root: &Root) -> Arc<Self> {
        static BY_ROOT: Mutex<BTreeMap<PathBuf, Arc<Products>>> = Mutex::new(BTreeMap::new());
        Arc::clone(lock(&BY_ROOT).entry(root.path().to_owned()).or_default())
    }
}
