//! Has cargo build the binary that `bin` names, and say where it is.

use std::collections::HashMap;
use std::env;
use std::io::{BufReader, Read};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use cargo_metadata::{Message, MetadataCommand};

use super::command;
use crate::harness::corpus::Root;
use crate::harness::corpus::config::Settings;
use crate::harness::support::cargo::{self, Binary};
use crate::harness::support::error::{Error, Result};

/// The file of each binary, by its name.
pub type BinFiles = HashMap<Arc<str>, PathBuf>;

/// The binary that cargo or nextest has built for the running test, with that test's own features,
/// profile and target. Building it again could put another in its place under other tests.
pub fn of_this_test(root: &Root, name: &str) -> Option<PathBuf> {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?).canonicalize().ok()?;
    if cargo::package_around(root.path())? != package {
        return None;
    }
    let variables = [format!("CARGO_BIN_EXE_{name}"), format!("NEXTEST_BIN_EXE_{name}")];
    // Cargo also names a binary that it has left unbuilt for want of its features.
    let file = variables.iter().find_map(env::var_os).map(PathBuf::from)?;
    let has_all_features = cargo::needs_no_features(&package, name);
    has_all_features.then_some(file)
}

/// `flags` are added to `cargo build`.
pub fn build(root: &Root, settings: &Settings, name: &str, flags: &[&str]) -> Result<PathBuf> {
    let Binary { manifest, features, is_example } = find(root, settings, name)?;
    let kind = if is_example { "--example" } else { "--bin" };
    let mut cargo = Command::new(cargo::program());
    cargo.args(["build", "--quiet", "--message-format=json-render-diagnostics", "--color=never"]);
    cargo.arg("--manifest-path").arg(manifest).args([kind, name]).args(flags);
    if !features.is_empty() {
        cargo.args(["--features", &features.join(",")]);
    }
    let what = format!("`cargo build {kind} {name}`");
    let messages = command::output_of_cargo(root, settings, &what, cargo)?;
    for message in Message::parse_stream(BufReader::new(messages)).map_while(Result::ok) {
        if let Message::CompilerArtifact(artifact) = message
            && (artifact.target.is_bin() || artifact.target.is_example())
            && artifact.target.name == name
            && let Some(file) = artifact.executable
        {
            return Ok(file.into());
        }
    }
    let error =
        Error::new(format_args!("{what} named no executable"), "run it yourself to see why");
    Err(settings.blame("bin", error))
}

fn find(root: &Root, settings: &Settings, name: &str) -> Result<Binary> {
    let query = MetadataCommand::new().no_deps().cargo_command();
    let mut text = String::new();
    command::output_of_cargo(root, settings, "`cargo metadata`", query)?
        .read_to_string(&mut text)
        .map_err(|error| Error::io("read", "cargo's answer", &error))?;
    let workspace = MetadataCommand::parse(text).map_err(cargo::unanswered)?;
    cargo::binary(&workspace, root.path(), name).map_err(|error| settings.blame("bin", error))
}
