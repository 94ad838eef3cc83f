//! The words that start this program again, for the commands that reports suggest.

use std::env;
use std::path::{Path, PathBuf};

use crate::harness::support::cargo;

/// Gives the words to type in the working folder.
pub fn words_for(invoked: &str) -> Vec<String> {
    let here = env::current_dir().unwrap_or_default();
    by_its_tool(Path::new(invoked), &here).unwrap_or_else(|| vec![invoked.to_owned()])
}

/// Gives the words to type in the root, with no path that leads out of it. A program from elsewhere
/// is taken to be on `PATH`.
pub fn words_in(root: &Path, invoked: &str) -> Vec<String> {
    let invoked = Path::new(invoked);
    by_its_tool(invoked, root).unwrap_or_else(|| {
        let file = invoked.canonicalize().ok().filter(|_| invoked.components().count() > 1);
        let word = match file.as_ref().and_then(|file| file.strip_prefix(root).ok()) {
            Some(within) => Path::new(".").join(within),
            None => invoked.file_name().unwrap_or_default().into(),
        };
        vec![word.display().to_string()]
    })
}

/// Under npm the path of the executable is long, and under `cargo run` it would skip the build.
fn by_its_tool(invoked: &Path, here: &Path) -> Option<Vec<String>> {
    if invoked.iter().any(|folder| folder == "node_modules") {
        return Some(vec!["npx".to_owned(), env!("CARGO_PKG_NAME").to_owned()]);
    }
    cargo_run(invoked, here)
}

/// Returns `None` unless `invoked` is what cargo has built of the package that it says it is running.
fn cargo_run(invoked: &Path, here: &Path) -> Option<Vec<String>> {
    let folder = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?);
    let name = invoked.file_stem()?.to_str()?;
    let is_example = invoked.parent()?.ends_with("examples");
    let profile_folder = invoked.ancestors().nth(if is_example { 2 } else { 1 })?;
    let profile = profile_folder.file_name()?.to_str()?;
    if !profile_folder.join("deps").is_dir() {
        return None;
    }
    let manifest = folder.join(cargo::MANIFEST);
    let workspace = cargo::workspace_around(&folder).ok()?;
    let package = workspace.packages.iter().find(|package| package.manifest_path == manifest)?;
    let mut targets = package.targets.iter().filter(|target| target.name == name);
    let target =
        targets.find(|target| if is_example { target.is_example() } else { target.is_bin() })?;

    let mut words: Vec<&str> = vec!["cargo", "run"];
    let way_to_manifest = pathdiff::diff_paths(&manifest, here)?;
    if cargo::package_around(here) != Some(&folder) {
        words.extend(["--manifest-path", way_to_manifest.to_str()?]);
    }
    let is_only_bin = package.targets.iter().filter(|target| target.is_bin()).count() == 1;
    if is_example {
        words.extend(["--example", name]);
    } else if !is_only_bin && package.default_run.as_deref() != Some(name) {
        words.extend(["--bin", name]);
    }
    match profile {
        "debug" => {}
        "release" => words.push("--release"),
        other => words.extend(["--profile", other]),
    }
    let defaults = package.features.get("default");
    for feature in &target.required_features {
        if !defaults.is_some_and(|defaults| defaults.contains(feature)) {
            words.extend(["--features", feature]);
        }
    }
    words.push("--");
    Some(words.into_iter().map(str::to_owned).collect())
}
