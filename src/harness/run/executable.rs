//! Works out what to start on a terminal for a session.

use std::path::Path;

use super::build::BinFiles;
use crate::harness::corpus::Root;
use crate::harness::corpus::config::{Settings, Target};
use crate::harness::support::error::{Error, OrBug, Result};

/// What to start on a terminal.
pub struct Executable<'a> {
    /// These end in the session's `args`.
    pub words: Vec<String>,
    /// The file to run, where the first word is only the name that the program is told it has.
    pub file: Option<&'a Path>,
    /// Where it runs, unless the session has a sandbox.
    pub folder: &'a Path,
}

impl<'a> Executable<'a> {
    /// The settings must not name a program in memory.
    pub fn of(root: &'a Root, settings: &'a Settings, bin_files: &'a BinFiles) -> Result<Self> {
        let with_args = |words: &[String]| [words, &settings.args].concat();
        let in_root = |words: Vec<String>| Self { words, file: None, folder: root.path() };
        match settings.target.as_ref().or_bug()? {
            Target::Command(words) => Ok(in_root(with_args(words))),
            // It runs under its bare name, so that a usage message does not show cargo's folders.
            Target::Bin(name) => Ok(Self {
                file: Some(bin_files.get(name).or_bug()?),
                ..in_root(with_args(&[name.to_string()]))
            }),
            Target::Other(other) => {
                Ok(Self { folder: &other.folder, ..in_root(other.command_for(settings, root)?) })
            }
            Target::Lacking(error) => Err(error.clone()),
            Target::Memory { .. } => Err(Error::bug()),
        }
    }
}
