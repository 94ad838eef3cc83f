//! What cargo-insta asks of a test, and where it looks for the files that a test leaves.

use std::env;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use toml::de::DeTable;

use crate::harness::corpus::{Root, Session};
use crate::harness::support::error::{Error, Result};

/// Where cargo-insta wants the goldens that are in use listed.
const REFERENCES_VARIABLE: &str = "INSTA_SNAPSHOT_REFERENCES_FILE";

/// Whether tests that left a pending file are to pass. cargo-insta then fails on those it finds.
pub fn is_pass_forced() -> bool {
    env::var_os("INSTA_FORCE_PASS").is_some_and(|value| value == "1")
}

/// Whether `cargo insta test --unreferenced` is running this.
pub fn are_references_wanted() -> bool {
    env::var_os(REFERENCES_VARIABLE).is_some()
}

/// Tells cargo-insta, if it asks, that these sessions' goldens are in use. It deletes any other.
pub fn list_references(root: &Root, sessions: &[Session]) -> Result<()> {
    let Some(list) = env::var_os(REFERENCES_VARIABLE) else { return Ok(()) };
    let mut lines = String::new();
    for session in sessions {
        lines += &format!("{}\n", root.join(session.golden_file()).display());
    }
    let failed = |error: std::io::Error| Error::io("write", list.display(), &error);
    let mut file = File::options().append(true).create(true).open(&list).map_err(failed)?;
    // One write, so that the lines of parallel test processes do not mix.
    file.write_all(lines.as_bytes()).map_err(failed)
}

/// Whether cargo-insta is sure to find the pending file at `path`.
pub fn finds_pending(path: &Path) -> bool {
    let looks_elsewhere = env::var_os("INSTA_PENDING_DIR").is_some_and(|folder| !folder.is_empty());
    !looks_elsewhere && finds(path)
}

/// Whether cargo-insta's search of the package under test is sure to reach `path`.
pub fn finds(path: &Path) -> bool {
    let Some(package) = package_under_test() else { return false };
    let Some(folder) = path.parent() else { return false };
    let wanted = folder.to_owned();
    // Only the folders on the way are entered. Ignore files cannot hide a snapshot itself.
    let walk = WalkBuilder::new(package)
        .filter_entry(move |entry| wanted.starts_with(entry.path()) && is_searched(entry))
        .build();
    walk.flatten().any(|entry| entry.path() == folder)
}

fn is_searched(folder: &DirEntry) -> bool {
    let name = folder.file_name().to_string_lossy();
    !folder.path_is_symlink()
        && name != "target"
        && !name.starts_with('.')
        && !folder.path().join("Cargo.toml").exists()
}

/// Returns `None` where cargo may be testing a package that cargo-insta does not search.
fn package_under_test() -> Option<PathBuf> {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?).canonicalize().ok()?;
    if package.ancestors().skip(1).any(is_package_with_default_members) {
        return None;
    }
    Some(package)
}

/// In such a folder cargo tests the default members, but cargo-insta searches only the package.
fn is_package_with_default_members(folder: &Path) -> bool {
    let text = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
    let Ok(manifest) = DeTable::parse(&text) else { return false };
    let manifest = manifest.get_ref();
    let workspace = manifest.get("workspace").and_then(|table| table.get_ref().as_table());
    manifest.contains_key("package")
        && workspace.is_some_and(|workspace| workspace.contains_key("default-members"))
}
