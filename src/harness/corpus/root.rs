//! The folder that holds `sessions/` and `snapshots/`, and every path under it.
//!
//! A path is first made as it is shown: relative to the root, with `/` between folders.
//! `Root::join` turns that into one that can be opened.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::names::{EXTENSIONS, FILES_SUFFIX};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::text_file::{self, Draft};

/// Absolute, with its links resolved.
#[derive(Clone)]
pub struct Root(Arc<Path>);

/// The two files under `snapshots/` that a session can have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum GoldenKind {
    Accepted,
    Pending,
}

impl GoldenKind {
    pub const ALL: [Self; 2] = [Self::Accepted, Self::Pending];

    /// Splits a path into a session's name and the kind of file, if it is either.
    pub fn split(path: &str) -> Option<(&str, Self)> {
        Self::ALL.into_iter().find_map(|kind| Some((path.strip_suffix(kind.suffix())?, kind)))
    }

    pub fn suffix(self) -> &'static str {
        match self {
            Self::Accepted => ".snap",
            Self::Pending => ".snap.new",
        }
    }
}

impl Root {
    pub const SESSIONS: &str = "sessions";
    pub const SNAPSHOTS: &str = "snapshots";
    pub const FOLDERS: [&str; 2] = [Self::SESSIONS, Self::SNAPSHOTS];
    pub const CONFIG_NAME: &str = "session.toml";

    /// The folder that is `given`, or else the nearest root from the working folder upward.
    pub fn find(given: Option<&Path>) -> Result<Self> {
        let start = given.unwrap_or(Path::new("."));
        let start =
            start.canonicalize().map_err(|error| Error::io("open", start.display(), &error))?;
        let levels = if given.is_some() { 1 } else { usize::MAX };
        let mut candidates = start.ancestors().take(levels);
        if let Some(folder) = candidates.find(|folder| folder.join(Self::SESSIONS).is_dir()) {
            return Ok(Self(folder.into()));
        }
        let or_above = if given.is_some() { "" } else { " or above it" };
        Err(Error::new(
            format_args!("there is no sessions/ folder in {}{or_above}", start.display()),
            "make one with a .in file in it, or run `session-runner init -- COMMAND`",
        ))
    }

    /// Finds a root for work that needs no sessions. If there are none, the folder itself will do.
    pub fn find_or_take(given: Option<&Path>) -> Result<Self> {
        let folder = given.unwrap_or(Path::new("."));
        Self::find(given)
            .or_else(|missing| Ok(Self(folder.canonicalize().or(Err(missing))?.into())))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn join(&self, shown: impl AsRef<Path>) -> PathBuf {
        self.0.join(shown)
    }

    /// Whether anything is at `shown`, even a link to nowhere.
    pub fn has(&self, shown: &str) -> bool {
        self.join(shown).symlink_metadata().is_ok()
    }

    pub fn read_text(&self, shown: &str, limit: usize) -> Result<String> {
        text_file::read(&self.join(shown), shown, limit)
    }

    pub fn draft(&self, shown: &str, parts: &[&str]) -> Result<Draft> {
        Draft::new(&self.join(shown), shown, parts)
    }

    /// The extension of the file of the session `name`, if there is one.
    pub fn extension_of(&self, name: &str) -> Option<&'static str> {
        let has_file = |extension: &&str| self.join(Self::session_file(name, extension)).is_file();
        EXTENSIONS.into_iter().find(has_file)
    }

    pub fn under_sessions(below: &str) -> String {
        [Self::SESSIONS, "/", below].concat()
    }

    pub fn under_snapshots(below: &str) -> String {
        [Self::SNAPSHOTS, "/", below].concat()
    }

    /// The reverse of `under_sessions`.
    pub fn below_sessions(shown: &str) -> Option<&str> {
        shown.strip_prefix(Self::SESSIONS)?.strip_prefix('/')
    }

    pub fn session_file(name: &str, extension: &str) -> String {
        [Self::SESSIONS, "/", name, ".", extension].concat()
    }

    /// The folder whose copy starts a session's sandbox.
    pub fn files_folder(name: &str) -> String {
        [Self::SESSIONS, "/", name, FILES_SUFFIX].concat()
    }

    /// The settings of a folder under `sessions/`, which is empty for `sessions/` itself.
    pub fn config_file(folder: &str) -> String {
        let slash = if folder.is_empty() { "" } else { "/" };
        [Self::SESSIONS, "/", folder, slash, Self::CONFIG_NAME].concat()
    }

    pub fn golden_file(name: &str, kind: GoldenKind) -> String {
        [Self::SNAPSHOTS, "/", name, kind.suffix()].concat()
    }
}
