//! The program that follows `--` in `check` and `compare`. It means what it would in the user's shell.
//!
//! So it runs in the folder where it was typed, with its words as they are. Only a sandbox cannot
//! be left, and there nothing but the program's own code is taken from that folder.

mod code;

use std::path::{Path, PathBuf};

use super::Root;
use super::config::Settings;
use crate::harness::support::error::{Error, Result};
use code::Code;

pub struct OtherProgram {
    /// The first is not empty.
    pub words: Vec<String>,
    /// Where the user typed them, with its links resolved.
    pub folder: PathBuf,
}

impl OtherProgram {
    pub fn typed_here(words: &[String]) -> Result<Self> {
        if words.first().is_none_or(|first| first.trim().is_empty()) {
            return Err(Error::new(
                "no program follows `--`",
                "name one, as in `-- python3 port.py`; if a variable names it, see that it is set",
            ));
        }
        let folder = Path::new(".").canonicalize();
        let folder = folder.map_err(|error| Error::io("open", "the working folder", &error))?;
        Ok(Self { words: words.to_vec(), folder })
    }

    /// The whole command for a session, with its `args`.
    pub fn command_for(&self, settings: &Settings, root: &Root) -> Result<Vec<String>> {
        let mut words = self.words.clone();
        if words[0].contains(std::path::is_separator) {
            if !words[0].starts_with('{') && !self.folder.join(&words[0]).exists() {
                let cause = format!("cannot run `{}`: there is no such file", words[0]);
                return Err(Error::new(cause, "give its path from the folder that you are in"));
            }
            words[0] = self.absolute(&words[0]);
        } else if settings.value_of("PATH").is_some() {
            // The session's own PATH may lead to the original.
            words[0] = self.on_users_path().ok_or_else(|| {
                let cause = format!("cannot run `{}`: it is not on your PATH", words[0]);
                Error::new(cause, "give its path")
            })?;
        }
        if settings.sandbox {
            self.take_code_from_here(&mut words, root)?;
            words.extend(settings.args.iter().cloned());
        } else {
            words.extend(settings.args.iter().map(|arg| self.as_in_the_root(arg, root)));
        }
        Ok(words)
    }

    /// The file that the user's shell would run for a bare name.
    pub fn on_users_path(&self) -> Option<String> {
        let name = Some(&self.words[0]).filter(|name| !name.contains(std::path::is_separator))?;
        let folders = std::env::var_os("PATH")?;
        let mut files = std::env::split_paths(&folders).map(|it| self.folder.join(it).join(name));
        Some(files.find(|file| file.is_file())?.display().to_string())
    }

    /// A word that may have been meant as the program's code, which a sandbox will lack.
    pub fn word_left_to_the_sandbox(&self) -> Option<&str> {
        let has_code = self.words[0].contains(std::path::is_separator)
            || matches!(code::find(&self.words, &self.folder), Code::Script(_));
        let is_here = |word: &&str| Path::new(word).is_relative() && self.has_file(word);
        self.words[1..].iter().map(String::as_str).find(is_here).filter(|_| !has_code)
    }

    fn take_code_from_here(&self, words: &mut [String], root: &Root) -> Result<()> {
        match code::find(&self.words, &self.folder) {
            Code::Script(index) => words[index] = self.absolute(&words[index]),
            // The session's `env` or files could supply the original under the same name.
            Code::Module(index) if self.folder != root.path() => {
                return Err(Error::new(
                    format_args!("in a sandbox, `{}` would not be this folder's", words[index]),
                    "name the program's file, as in `-- python3 game.py`",
                ));
            }
            Code::Module(_) | Code::Unknown => {}
        }
        Ok(())
    }

    /// A session's `args` were written for the root, so one that names a file still means the root's.
    fn as_in_the_root(&self, arg: &str, root: &Root) -> String {
        let names_a_file = !arg.is_empty() && (root.has(arg) || self.has_file(arg));
        if names_a_file && self.folder != root.path() {
            root.join(arg).display().to_string()
        } else {
            arg.to_owned()
        }
    }

    fn has_file(&self, word: &str) -> bool {
        self.folder.join(word).is_file()
    }

    /// Placeholders such as `{root}` stand for absolute paths.
    fn absolute(&self, word: &str) -> String {
        if word.starts_with('{') {
            return word.to_owned();
        }
        self.folder.join(word).components().collect::<PathBuf>().display().to_string()
    }
}
