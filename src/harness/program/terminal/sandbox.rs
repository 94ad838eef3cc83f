//! A fresh folder for one run of an executable, removed afterwards.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::harness::error::{Error, Result};
use crate::harness::filter::Filter;
use crate::harness::transcript::{Broken, MAX_SCREEN, Transcript};
use crate::harness::{folder, text_file};

pub struct Sandbox {
    folder: TempDir,
    /// With links resolved, which is how the program will see it.
    path: PathBuf,
}

impl Sandbox {
    /// Makes the folder, with a copy of `files` under `root` if that exists.
    pub fn new(root: &Path, files: &str) -> Result<Self> {
        let failed = |error: io::Error| {
            Error::io("make a sandbox in", std::env::temp_dir().display(), &error)
        };
        let folder =
            tempfile::Builder::new().prefix("sandbox-").rand_bytes(10).tempdir().map_err(failed)?;
        let path = folder.path().canonicalize().map_err(failed)?;
        folder::copy(&root.join(files), &path).map_err(|error| Error::io("copy", files, &error))?;
        Ok(Self { folder, path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Adds the named files to the transcript, and takes the sandbox's random path out of it.
    pub fn collect(self, names: &[String], transcript: &mut Transcript) {
        for name in names {
            match self.read(name) {
                Ok(contents) => transcript.files.push((name.clone(), contents)),
                Err(error) => drop(transcript.broken.get_or_insert(Broken::Refused(error))),
            }
        }
        let escape = |path: &Path| regex::escape(&path.to_string_lossy());
        let own_name = Path::new(self.path.file_name().unwrap_or_default());
        let pattern = [&self.path, self.folder.path(), own_name].map(escape).join("|");
        if let Ok(regex) = regex::bytes::Regex::new(&pattern) {
            Filter { pattern, regex, replace: "[sandbox]".into() }.apply(transcript);
        }
    }

    fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match text_file::read_bytes(&self.path.join(name), 0, MAX_SCREEN + 1) {
            Ok(bytes) if bytes.len() > MAX_SCREEN => Err(Error::new(
                format_args!("the sandbox file {name} is over the limit of 64 MiB"),
                "take it out of `files`",
            )),
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io("read the sandbox file", name, &error)),
        }
    }
}
