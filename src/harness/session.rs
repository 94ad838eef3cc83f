//! A session: its name, the files that belong to it, and its typed lines.

use std::path::Path;
use std::sync::Arc;

use super::config::Settings;
use super::error::{Error, Result};
use super::program::Typist;
use super::text_file;
use super::transcript::{Echo, Transcript};

/// The spellings of a session file's extension.
pub const EXTENSIONS: [&str; 4] = ["in", "IN", "In", "iN"];
/// The largest session file, in bytes.
pub const MAX_SIZE: usize = 16 << 20;
/// How the name of a folder of sandbox files ends.
pub const FILES_SUFFIX: &str = ".files";

#[derive(Clone)]
pub struct Session {
    /// The path under `sessions/`, with `/` between folders and no extension.
    pub name: String,
    pub extension: &'static str,
    pub settings: Arc<Settings>,
    /// False when no pending golden was seen, which saves a passing session a system call.
    pub may_have_pending: bool,
}

impl Session {
    /// The `.in` file, relative to the root.
    pub fn source(&self) -> String {
        ["sessions/", &self.name, ".", self.extension].concat()
    }

    /// The folder whose copy starts the sandbox, relative to the root.
    pub fn files_folder(&self) -> String {
        ["sessions/", &self.name, FILES_SUFFIX].concat()
    }

    pub fn script(&self, root: &Path) -> Result<Script> {
        // cargo-insta lists goldens a line each as UTF-8, and would delete one it cannot list.
        if self.name.contains(['\n', '\r', char::REPLACEMENT_CHARACTER]) {
            let cause = format!(
                "the name of {} has a line break or is not UTF-8",
                self.source().escape_debug()
            );
            return Err(Error::new(cause, "rename the file"));
        }
        text_file::read(root, &self.source(), MAX_SIZE).map(Script::new)
    }
}

/// Splits a path into a session's name and extension, if it is a session file's.
pub fn split_extension(path: &str) -> Option<(&str, &'static str)> {
    let (name, extension) = path.rsplit_once('.')?;
    Some((name, EXTENSIONS.into_iter().find(|known| *known == extension)?))
}

/// The extension of the file for the session `name` in `folder`, if there is one.
pub fn find_extension(folder: &Path, name: &str) -> Option<&'static str> {
    EXTENSIONS.into_iter().find(|extension| folder.join(format!("{name}.{extension}")).is_file())
}

/// Whether a file or folder is passed over in the search for sessions and goldens.
pub fn is_passed_over(file_name: &str, is_folder: bool) -> bool {
    file_name.starts_with('.') || (is_folder && file_name.ends_with(FILES_SUFFIX))
}

/// Whether a session of this name would be found under `sessions/`.
pub fn is_valid_name(name: &str) -> bool {
    let mut parts = name.rsplit('/').enumerate();
    !name.contains(|c: char| c.is_control() || (cfg!(windows) && matches!(c, '\\' | ':')))
        && parts.all(|(from_end, part)| !part.is_empty() && !is_passed_over(part, from_end > 0))
}

/// Lines that are typed one after another, whatever the screen shows.
#[derive(Clone)]
pub struct Script {
    text: Arc<str>,
    typed: usize,
}

impl Script {
    /// `text` has LF between its lines; the last needs none.
    pub fn new(text: String) -> Self {
        Self { text: text.into(), typed: 0 }
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

impl Typist for Script {
    fn next_line(&mut self, _: &Transcript, _: Echo) -> Option<&str> {
        let line = self.text[self.typed..].split_inclusive('\n').next()?;
        self.typed += line.len();
        Some(line.strip_suffix('\n').unwrap_or(line))
    }

    fn finish(&mut self, _: &Transcript) -> usize {
        self.text[self.typed..].trim_end_matches('\n').split_terminator('\n').count()
    }
}
