//! Walks through a top folder of a root, past the files that editors and tools leave there.

use std::ffi::OsStr;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::{Root, names};
use crate::harness::os::IS_WINDOWS;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::interrupt;

/// Visits the folder `top` of the root and all in it, each with its path below `top`.
pub fn walk(
    root: &Root,
    top: &str,
    mut visit: impl FnMut(&str, &DirEntry) -> Result<()>,
) -> Result<()> {
    let folder = root.join(top);
    let start_of_below = folder.as_os_str().len() + 1;
    for entry in WalkDir::new(&folder).follow_links(true).into_iter().filter_entry(is_wanted) {
        interrupt::check()?;
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if is_about_a_hidden_name(&error) => continue,
            Err(error) => return Err(explain(&error, root, &folder)),
        };
        let below = entry.path().as_os_str().as_encoded_bytes().get(start_of_below..);
        let mut below = String::from_utf8_lossy(below.unwrap_or_default());
        if IS_WINDOWS {
            below = below.replace('\\', "/").into();
        }
        visit(&below, &entry)?;
    }
    Ok(())
}

fn is_wanted(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    if entry.file_type().is_dir() {
        !names::is_folder_passed_over(&name)
    } else {
        !names::is_file_passed_over(&name)
    }
}

/// An editor's lock file is a hidden link to nowhere.
fn is_about_a_hidden_name(error: &walkdir::Error) -> bool {
    let name = error.path().and_then(Path::file_name).map(OsStr::to_string_lossy);
    name.is_some_and(|name| names::is_folder_passed_over(&name))
}

fn explain(error: &walkdir::Error, root: &Root, folder: &Path) -> Error {
    let path = error.path().unwrap_or(folder);
    let shown = path.strip_prefix(root.path()).unwrap_or(path).display();
    match error.io_error() {
        Some(cause) => Error::io("read", shown, cause),
        None => Error::new(format_args!("{shown} is a symlink loop"), "remove the link"),
    }
}
