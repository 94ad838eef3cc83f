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
use crate::harness::support::{interrupt, lock};
pub use bin::BinFiles;
use products::Products;

pub struct Builds {
    root: Root,
    /// One holder of each different build in this run, in the order in which they are to run.
    planned: Vec<Arc<Settings>>,
    /// Where each build is in `planned`.
    places: HashMap<Words, usize>,
    /// This is set where other processes run the other sessions of the same run.
    pub nextest_run: Option<OsString>,
    pub is_in_cargo_test: bool,
    results: Mutex<Results>,
    bins: Mutex<Bins>,
    products: Arc<Products>,
}

/// These are the results of the builds that this run has started.
type Results = HashMap<Words, Result<()>>;

/// Binaries are known by their names, and by how many builds had run, since the next may write over
/// them.
type Bins = HashMap<(Arc<str>, usize), Result<PathBuf>>;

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

    /// Makes ready all that the sessions of one turn need, and gives the binaries of their `bin`s.
    pub fn prepare(&self, turn: &[&Settings]) -> Result<(Lease<'_>, BinFiles)> {
        let has_bins = turn.iter().any(|settings| settings.bin().is_some());
        let lease = self.lease(turn[0], has_bins)?;
        let mut files = BinFiles::new();
        for settings in turn {
            if let Some(name) = settings.bin()
                && !files.contains_key(name)
            {
                files.insert(name.clone(), self.fresh_bin(settings, name)?);
            }
        }
        Ok((lease, files))
    }

    /// Runs the build of `settings`, unless it was the last to run.
    fn lease(&self, settings: &Settings, has_bins: bool) -> Result<Lease<'_>> {
        let mut last = lock(&self.products.last_build);
        let mut results = lock(&self.results);
        let mut file_lock = None;
        if self.places.contains_key(&settings.build) {
            file_lock = self.make_last(settings, &mut last, &mut results)?;
        } else {
            // A session with no build in this run may use what any of the others make.
            for other in &self.planned {
                match results.get(&other.build) {
                    Some(result) => result.clone()?,
                    None => _ = self.make_last(other, &mut last, &mut results)?,
                }
            }
            // Cargo writes files too, so its binaries take a turn as an empty build.
            if has_bins {
                file_lock = self.make_last(&Settings::default(), &mut last, &mut results)?;
            }
        }
        Ok(Lease {
            _in_this_process: self.products.in_use.read().unwrap_or_else(PoisonError::into_inner),
            _among_nextest_processes: file_lock,
        })
    }

    fn fresh_bin(&self, settings: &Settings, name: &Arc<str>) -> Result<PathBuf> {
        let builds_run = self.products.builds_run();
        let mut bins = lock(&self.bins);
        let key = (name.clone(), builds_run);
        let built = bins.remove(&key).unwrap_or_else(|| self.make_bin(settings, name));
        if is_final(&built) {
            bins.insert(key, built.clone());
        }
        built
    }

    fn make_bin(&self, settings: &Settings, name: &str) -> Result<PathBuf> {
        if self.is_in_cargo_test
            && self.products.builds_run() == 0
            && let Some(file) = bin::of_this_test(&self.root, name)
        {
            return Ok(file);
        }
        let is_release = self.is_in_cargo_test && !cfg!(debug_assertions);
        bin::build(&self.root, settings, name, if is_release { &["--release"] } else { &[] })
    }

    /// Under nextest, the file keeps the builds of other processes away.
    fn make_last(
        &self,
        settings: &Settings,
        last: &mut Words,
        results: &mut Results,
    ) -> Result<Option<File>> {
        let words = &settings.build;
        if let Some(Err(error)) = results.get(words) {
            return Err(error.clone());
        }
        let is_last = last == words && (words.is_empty() || results.contains_key(words));
        let mut build = || {
            let result = if words.is_empty() { Ok(()) } else { command::run(&self.root, settings) };
            self.products.count_build();
            results.remove(words);
            results.extend(is_final(&result).then(|| (words.clone(), result.clone())));
            result
        };
        if let Some(run_id) = &self.nextest_run {
            let share = nextest::lease(run_id, self.root.path(), words, &mut build)?;
            if share.follows_a_build {
                self.products.count_build();
            }
            results.insert(words.clone(), Ok(()));
            return Ok(Some(share.file));
        }
        if !is_last {
            let _alone = self.products.in_use.write().unwrap_or_else(PoisonError::into_inner);
            *last = words.clone();
            build()?;
        }
        Ok(None)
    }
}

/// A search goes on after its own interruptions, and must then build again.
fn is_final<T>(built: &Result<T>) -> bool {
    built.is_ok() || !interrupt::is_raised()
}
