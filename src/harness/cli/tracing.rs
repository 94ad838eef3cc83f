//! `--trace FILE`: collects the lines of all runs, and puts the file in its place at the end.

use std::io::{self, Seek};
use std::path::Path;

use crate::atomic_file::Draft;
use crate::harness::corpus::Root;
use crate::harness::report::Destination;
use crate::harness::support::error::{Error, OrBug, Result};
use crate::harness::support::trace;

/// The trace is written even if `work` fails, since that is when it is wanted most.
pub fn with_trace<T>(
    file: &Path,
    root: Option<&Path>,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let cannot_write = |error: io::Error| Error::io("write", file.display(), &error);
    let destination = Destination::new(Some(file), Root::find(root).ok().as_ref());
    let remedy = "give --trace another file, such as trace.txt";
    let destination = destination.map_err(|error| Error::new(error.cause, remedy))?;
    // A folder that is missing should not come to light only after a long search.
    if destination.can_be_rewritten() {
        Draft::new(file, |_| Ok(())).map_err(cannot_write)?;
    }
    trace::begin(tempfile::tempfile().map_err(cannot_write)?);
    let result = work();
    let mut lines = trace::end().or_bug()?.map_err(cannot_write)?;
    let written = destination.deliver(|out| {
        lines.rewind()?;
        io::copy(&mut lines, out).map(drop)
    });
    result.and_then(|value| written.map(|()| value))
}
