//! Shares builds among the processes of one nextest run, which has a process for each test. The
//! workers of pytest-xdist share them in the same way.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::harness::support::error::{Error, Result};
use crate::harness::support::hash_of;

pub struct Share {
    /// No other build runs while this is open.
    pub file: File,
    /// Whether any process of the run has built something.
    pub follows_a_build: bool,
}

/// Calls `build` unless `words` was the run's last build. A run begins as if after an empty one.
pub fn lease(
    run_id: &OsStr,
    root: &Path,
    words: &[String],
    build: impl FnOnce() -> Result<()>,
) -> Result<Share> {
    let name = format!("session-runner-build-{:x}", hash_of((run_id, root)));
    let path = std::env::temp_dir().join(name);
    let failed = |error: io::Error| Error::io("lock", path.display(), &error);
    let open = |extension: &str| {
        let mut options = File::options();
        options.read(true).append(true).create(true).open(path.with_extension(extension))
    };
    // One process at a time reads this file, and holds it until it has its share of `products`.
    let mut last_build = open("last").map_err(failed)?;
    last_build.lock().map_err(failed)?;
    let mut last = String::new();
    last_build.read_to_string(&mut last).map_err(failed)?;

    let products = open("in-use").map_err(failed)?;
    let wanted = hash_of(words).to_string();
    let follows_a_build = !(last.is_empty() && words.is_empty());
    if follows_a_build && last != wanted {
        let note = |text: &str| std::fs::write(path.with_extension("last"), text);
        products.lock().map_err(failed)?;
        note("unfinished").map_err(failed)?;
        build()?;
        note(&wanted).map_err(failed)?;
        products.unlock().map_err(failed)?;
    }
    products.lock_shared().map_err(failed)?;
    Ok(Share { file: products, follows_a_build })
}
