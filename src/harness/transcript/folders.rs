//! The folders and ports that the runner finds for one run, whose paths and numbers a golden must not show.

use std::sync::Arc;

/// Each has the same name in every run. Only the folder above it is random.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FolderKind {
    pub name: &'static str,
    /// How the name of the folder above it begins, if its path has a fixed length.
    pub prefix_above: &'static str,
    /// What a golden shows for its path.
    pub shown: &'static str,
}

impl FolderKind {
    /// It is alone in the folder above it, which a file manager may show.
    pub const SANDBOX: Self =
        Self { name: "sandbox-of-session", prefix_above: "sr-", shown: "[sandbox]" };
    pub const HOME: Self = Self { name: "home-of-session", prefix_above: "sr_", shown: "[home]" };
    /// It lies beside the home.
    pub const TEMPORARY: Self = Self { name: "tmp-of-session", shown: "[tmp]", ..Self::HOME };
}

/// What the output may show of a folder's place.
#[derive(Clone, Debug)]
pub struct FolderPaths {
    pub kind: FolderKind,
    /// The ways to spell the folder itself, its real path first.
    pub spellings: Vec<String>,
    /// The random name of the folder above it.
    pub parent_name: String,
}

impl FolderPaths {
    /// Gives the path with its links resolved.
    pub fn path(&self) -> &str {
        &self.spellings[0]
    }
}

#[derive(Clone, Debug)]
pub struct ServicePort {
    pub service: Arc<str>,
    pub number: u16,
}

impl ServicePort {
    /// What a golden shows for its number.
    pub const SHOWN: &str = "[port]";
}
