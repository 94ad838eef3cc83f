//! What cargo knows of the package around a folder, and of its binaries.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use cargo_metadata::{Metadata, MetadataCommand, Package, Target};

use super::error::{Error, Result};
use super::wording::did_you_mean;

pub const MANIFEST: &str = "Cargo.toml";

/// What it takes to build one binary.
pub struct Binary {
    pub manifest: PathBuf,
    pub features: Vec<String>,
    pub is_example: bool,
}

/// The cargo that started this process, or else the one on `PATH`.
pub fn program() -> OsString {
    std::env::var_os("CARGO").unwrap_or("cargo".into())
}

/// The nearest folder with a manifest, from `folder` upward.
pub fn package_around(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(MANIFEST).is_file())
}

pub fn workspace_around(folder: &Path) -> Result<Metadata> {
    MetadataCommand::new().no_deps().current_dir(folder).exec().map_err(unanswered)
}

pub fn unanswered(error: cargo_metadata::Error) -> Error {
    Error::new(
        format_args!("cargo cannot describe the package: {}", error.to_string().trim_end()),
        "install cargo, and run this inside a cargo package",
    )
}

/// Whether a package's binary is built whatever features are chosen.
pub fn needs_no_features(package: &Path, name: &str) -> bool {
    let text = std::fs::read_to_string(package.join(MANIFEST)).unwrap_or_default();
    // Most manifests never say it, and then cargo need not be started.
    !text.contains("required-features")
        || workspace_around(package)
            .and_then(|workspace| binary(&workspace, package, name))
            .is_ok_and(|binary| binary.features.is_empty())
}

/// The binary `name` of the package around `folder`, or else of the one member that has it.
/// If no binary has that name, an example will do.
pub fn binary(workspace: &Metadata, folder: &Path, name: &str) -> Result<Binary> {
    let targets_that = |is_wanted: &dyn Fn(&Target) -> bool| -> Vec<(&Package, &Target)> {
        let packages = workspace.workspace_packages().into_iter();
        let all = packages.flat_map(|package| package.targets.iter().map(move |it| (package, it)));
        all.filter(|(_, target)| is_wanted(target)).collect()
    };
    let all = targets_that(&Target::is_bin);
    let mut named = targets_that(&|target| target.is_bin() && target.name == name);
    if named.is_empty() {
        named = targets_that(&|target| target.is_example() && target.name == name);
    }
    let own_manifest = package_around(folder).map(|package| package.join(MANIFEST));
    let is_own =
        |package: &Package| own_manifest.as_deref() == Some(package.manifest_path.as_ref());
    match (named.iter().find(|(package, _)| is_own(package)), named.as_slice()) {
        (Some((package, target)), _) | (None, [(package, target)]) => Ok(Binary {
            manifest: package.manifest_path.clone().into(),
            features: target.required_features.clone(),
            is_example: target.is_example(),
        }),
        (None, []) => {
            let names: Vec<&str> = all.iter().map(|(_, target)| target.name.as_str()).collect();
            let otherwise = if names.is_empty() {
                "add a src/main.rs, or name another program with `command`".to_owned()
            } else {
                format!("the binaries are {}", names.join(", "))
            };
            Err(Error::new(
                format_args!("the cargo package has no binary `{name}`"),
                did_you_mean(name, names, &otherwise),
            ))
        }
        (None, _) => Err(Error::new(
            format_args!("several packages of the workspace have a binary `{name}`"),
            "move sessions/ and snapshots/ into the package that you mean",
        )),
    }
}
