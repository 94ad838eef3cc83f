//! Shares builds among the processes of one nextest run, which has a process for each test.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use crate::harness::support::error::{Error, Result};
use crate::harness::support::hash_of;

/// Calls `build` unless `words` was the run's last build. No other runs while the file is open.
pub fn lease(
    run_id: &OsStr,
    root: &Path,
    words: &[String],
    build: impl FnOnce() -> Result<()>,
) -> Result<File> {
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
    if last != wanted {
        products.lock().map_err(failed)?;
        File::create(path.with_extension("last")).map_err(failed)?;
        build()?;
        last_build.write_all(wanted.as_bytes()).map_err(failed)?;
        products.unlock().map_err(failed)?;
    }
    products.lock_shared().map_err(failed)?;
    Ok(products)
}
