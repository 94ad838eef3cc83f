//! Sees to it that a session runs against its own `build`, so that no other binary can pass.
//!
//! Two builds may write the same file. So a session runs only while its build is the last to have
//! run, and another build waits until no such session is left.

mod bin;
mod command;
mod nextest;
mod products;

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, RwLockReadGuard};

use crate::harness::corpus::config::{Settings, Words};
use crate::harness::corpus::{Root, Session};
use crate::harness::support::error::Result;
use crate::harness::support::lock;
pub use bin::BinFiles;
use products::Products;

pub struct Builds {
    root: Root,
    /// One holder of each different build in this run, in the order in which they are to run.
    planned: Vec<Arc<Settings>>,
    /// Where each build is in `planned`.
    places: HashMap<Words, usize>,
    /// Set where other processes run the other sessions of the same run.
    pub nextest_run: Option<OsString>,
    pub is_in_cargo_test: bool,
    results: Mutex<Results>,
    /// Those that cargo has built since the last `build`, which may have written over them.
    bins: Mutex<HashMap<Arc<str>, Result<PathBuf>>>,
    products: Arc<Products>,
}

/// Of the builds that this run has started.
type Results = HashMap<Words, Result<()>>;

/// While this lives, no other build runs.
pub struct Lease<'a> {
    _in_this_process: RwLockReadGuard<'a, ()>,
    _among_nextest_processes: Option<File>,
}

impl Builds {
    /// Runs nothing yet.
    pub fn new<'a>(root: &Root, sessions: impl IntoIterator<Item = &'a Session>) -> Self {
        let mut planned = Vec::new();
        let mut places = HashMap::new();
        for Session { settings, .. } in sessions {
            if !settings.build.is_empty() && !places.contains_key(&settings.build) {
                places.insert(settings.build.clone(), planned.len());
                planned.push(Arc::clone(settings));
            }
        }
        Self {
            root: root.clone(),
            planned,
            places,
            nextest_run: None,
            is_in_cargo_test: false,
            results: Mutex::default(),
            bins: Mutex::default(),
            products: Products::of(root),
        }
    }

    /// Sessions that run in the order of this number need each build only once.
    pub fn turn_of(&self, settings: &Settings) -> usize {
        self.places.get(&settings.build).copied().unwrap_or(self.planned.len())
    }

    /// Runs the build of `settings`, unless it was the last to run.
    pub fn lease(&self, settings: &Settings) -> Result<Lease<'_>> {
        let mut last = lock(&self.products.last_build);
        let mut results = lock(&self.results);
        let mut file_lock = None;
        if !self.places.contains_key(&settings.build) {
            // A session with no build in this run may use what any of the others make.
            for other in &self.planned {
                match results.get(&other.build) {
                    Some(result) => result.clone()?,
                    None => self.make_last(other, &mut last, &mut results)?,
                }
            }
        } else if let Some(run_id) = &self.nextest_run {
            let build = || command::run(&self.root, settings);
            file_lock = Some(nextest::lease(run_id, self.root.path(), &settings.build, build)?);
        } else {
            self.make_last(settings, &mut last, &mut results)?;
        }
        Ok(Lease {
            _in_this_process: self.products.in_use.read().unwrap_or_else(PoisonError::into_inner),
            _among_nextest_processes: file_lock,
        })
    }

    /// The fresh binaries of those of `all` that have a `bin`. The caller holds their lease.
    pub fn bin_files<'a>(&self, all: impl IntoIterator<Item = &'a Settings>) -> Result<BinFiles> {
        let mut files = BinFiles::new();
        for settings in all {
            if let Some(name) = settings.bin()
                && !files.contains_key(name)
            {
                let mut bins = lock(&self.bins);
                let built =
                    bins.entry(name.clone()).or_insert_with(|| self.make_bin(settings, name));
                files.insert(name.clone(), built.clone()?);
            }
        }
        Ok(files)
    }

    fn make_bin(&self, settings: &Settings, name: &str) -> Result<PathBuf> {
        if self.is_in_cargo_test
            && self.planned.is_empty()
            && let Some(file) = bin::of_this_test(&self.root, name)
        {
            return Ok(file);
        }
        let is_release = self.is_in_cargo_test && !cfg!(debug_assertions);
        bin::build(&self.root, settings, name, if is_release { &["--release"] } else { &[] })
    }

    fn make_last(
        &self,
        settings: &Settings,
        last: &mut Option<Words>,
        results: &mut Results,
    ) -> Result<()> {
        match results.get(&settings.build) {
            Some(Err(error)) => return Err(error.clone()),
            Some(Ok(())) if last.as_ref() == Some(&settings.build) => return Ok(()),
            _ => {}
        }
        let _alone = self.products.in_use.write().unwrap_or_else(PoisonError::into_inner);
        let result = command::run(&self.root, settings);
        lock(&self.bins).clear();
        *last = Some(settings.build.clone());
        results.insert(settings.build.clone(), result.clone());
        result
    }
}
