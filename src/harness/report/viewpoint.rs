//! Spells the paths of a report so that they open from the folder where the command was typed.

use std::path::{Path, PathBuf};

use crate::harness::corpus::Root;
use crate::harness::support::error::Error;

/// The default is the root itself, which is what the reports for machines use.
#[derive(Clone, Default)]
pub struct Viewpoint {
    /// The way to the root, with a separator at its end unless it is empty.
    prefix: String,
}

impl Viewpoint {
    pub fn of_working_folder(root: &Root) -> Self {
        Self::of(root, Path::new("."))
    }

    /// Cargo starts a test in its package's folder, and leaves the user's own folder in `PWD`.
    pub fn of_cargo_test(root: &Root) -> Self {
        let here = Path::new(".").canonicalize().unwrap_or_default();
        let typed_in = std::env::var_os("PWD").and_then(|it| PathBuf::from(it).canonicalize().ok());
        // Only a shell keeps `PWD` up to date, so one that is unrelated is left over.
        match typed_in {
            Some(folder) if is_in_same_workspace(&folder, &here) => Self::of(root, &folder),
            _ => Self::of(root, &here),
        }
    }

    fn of(root: &Root, folder: &Path) -> Self {
        let folder = folder.canonicalize().unwrap_or_default();
        let relative = pathdiff::diff_paths(root.path(), folder);
        let is_short = |way: &PathBuf| way.as_os_str().len() <= root.path().as_os_str().len();
        let way = relative.filter(is_short).unwrap_or(root.path().to_owned());
        Self { prefix: way.join("").to_string_lossy().into_owned() }
    }

    /// A path that is relative to the root.
    pub fn path(&self, shown: &str) -> String {
        [&self.prefix, shown].concat()
    }

    /// One of the runner's own messages. Its later lines quote a program, and stay as they are.
    pub fn message(&self, text: &str) -> String {
        let (first_line, quoted) = text.split_at(text.find('\n').unwrap_or(text.len()));
        let mut spelled = String::new();
        let mut is_quoting = false;
        for word in first_line.split_inclusive(' ') {
            if !is_quoting && is_path_in_root(word) {
                spelled += &self.prefix;
            }
            spelled += word;
            is_quoting ^= word.matches('`').count() % 2 == 1;
        }
        spelled + quoted
    }

    pub fn error(&self, error: &Error) -> Error {
        Error::new(self.message(&error.cause), self.message(&error.remedy))
    }
}

fn is_path_in_root(word: &str) -> bool {
    word.split_once('/').is_some_and(|(top, below)| {
        Root::FOLDERS.contains(&top) && below.contains(char::is_alphanumeric)
    })
}

fn is_in_same_workspace(folder: &Path, package: &Path) -> bool {
    let has_manifest =
        |above: &&Path| above.join(crate::harness::support::cargo::MANIFEST).is_file();
    package.ancestors().filter(has_manifest).any(|above| folder.starts_with(above))
}
