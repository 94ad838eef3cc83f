//! What a confined run may change, and the remedy when it is denied something.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::toolchains;
use crate::harness::corpus::config::Settings;
use crate::harness::corpus::{Root, placeholders};
use crate::harness::os::confinement::{Bounds, Confinement, Denial};
use crate::harness::support::error::{Error, Result};

/// Build tools keep their caches in folders of these names, in the working folder.
const BUILD_FOLDERS: [&str; 3] = ["target", ".venv", "node_modules"];

/// `own` are the folders that were made for the run.
pub fn of(root: &Root, settings: &Settings, own: Vec<PathBuf>) -> Result<Bounds> {
    let real = |written: &String| {
        let path = PathBuf::from(placeholders::expand(written, root, Default::default()));
        let in_home = path.strip_prefix("~").ok().zip(std::env::home_dir());
        let path = in_home.map_or_else(|| root.join(&path), |(below, home)| home.join(below));
        // On a new machine, a tool's cache is not there yet.
        let made = if path.exists() { Ok(()) } else { std::fs::create_dir_all(&path) };
        let real = made.and_then(|()| path.canonicalize());
        real.map_err(|error| settings.blame("writable", Error::io("open", written, &error)))
    };
    let writable = settings.writable.iter().map(real).collect::<Result<_>>()?;
    Ok(Bounds { own, writable, has_helpers: settings.has_helpers() })
}

pub fn confinement(settings: &Settings, bounds: Bounds) -> Result<Confinement> {
    Confinement::new(bounds).map_err(|error| settings.blame("confine", error))
}

/// Tells of the last denial, and how to allow all. `working` is the run's folder, unless that is a sandbox.
pub fn explain(denials: &[Denial], root: &Root, working: Option<&Path>) -> Option<Error> {
    // Python does without its cache of compiled modules.
    let is_harmless = |path: &Path| path.iter().any(|part| part == "__pycache__");
    let telling =
        denials.iter().filter(|it| !matches!(it, Denial::Change(path) if is_harmless(path)));
    Some(match telling.clone().next_back()? {
        Denial::Change(last) => {
            let paths = telling
                .filter_map(|it| if let Denial::Change(path) = it { Some(&**path) } else { None });
            Error::new(
                format_args!("change {}", as_written(last, root)),
                remedy_for(paths, root, working),
            )
        }
        Denial::Process => Error::new(
            "signal or change a process outside the run",
            "start that process as one of the session's `services`",
        ),
        Denial::Server(address) => Error::new(
            format_args!("reach {address}"),
            "start that server, or a mock of it, as one of the session's `services`",
        ),
    })
}

fn remedy_for<'a>(
    paths: impl Iterator<Item = &'a Path>,
    root: &Root,
    working: Option<&Path>,
) -> String {
    let of_builds = working.iter().flat_map(|folder| BUILD_FOLDERS.map(|name| folder.join(name)));
    let caches: Vec<PathBuf> =
        toolchains::folders().map(|(_, folder)| folder).chain(of_builds).collect();
    let mut needs_sandbox = false;
    let mut writable: BTreeSet<String> = BTreeSet::new();
    for path in paths {
        let cache = caches.iter().filter(|cache| path.starts_with(cache)).max();
        if cache.is_none() && working.is_some_and(|folder| path.starts_with(folder)) {
            needs_sandbox = true;
            continue;
        }
        let allowed = cache.map_or(path, PathBuf::as_path);
        let is_top = |folder: &&Path| {
            folder.parent().is_none() || std::env::home_dir().as_deref() == Some(folder)
        };
        let above = allowed.parent().filter(|it| cache.is_none() && !is_top(it));
        writable.insert(format!("{:?}", as_written(above.unwrap_or(allowed), root)));
    }
    let list = Vec::from_iter(writable).join(", ");
    let for_sandbox = needs_sandbox
        .then(|| "set `sandbox = true`, since the program writes in its working folder".to_owned());
    let for_others = (!list.is_empty())
        .then(|| format!("if any input may change what is there, add `writable = [{list}]`"));
    format!(
        "in session.toml, {}",
        Vec::from_iter(for_sandbox.into_iter().chain(for_others)).join("; ")
    )
}

/// Spells a path as `writable` would have it.
fn as_written(path: &Path, root: &Root) -> String {
    let in_root = path
        .strip_prefix(root.path())
        .ok()
        .map(|below| if below.as_os_str().is_empty() { ".".into() } else { below.to_owned() });
    let in_home = || Some(Path::new("~").join(path.strip_prefix(std::env::home_dir()?).ok()?));
    in_root.or_else(in_home).unwrap_or_else(|| path.to_owned()).display().to_string()
}
