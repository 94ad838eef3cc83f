//! A fresh working folder for one run of an executable, and the files that a golden shows of it.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use walkdir::WalkDir;

use super::folders::{Parent, copy_into};
use crate::harness::corpus::{Root, Session};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::escape::escaped_name;
use crate::harness::support::wording::count;
use crate::harness::support::{folder, interrupt, sha256_of, text_file};
use crate::harness::transcript::{
    Broken, Contents, FolderKind, MAX_GOLDEN, MAX_OUTPUT, SandboxFile, Transcript, Warning,
};

pub struct Sandbox {
    pub parent: Parent,
    /// Links are resolved in this path, which is how the program will see it.
    pub path: PathBuf,
}

impl Sandbox {
    /// Makes the folder, with what `copy` names and then the session's own files, if it has any.
    pub fn new(root: &Root, session: &Session) -> Result<Self> {
        let settings = &session.settings;
        let parent = if settings.edition.rules().fixes_sandbox_path {
            Parent::of_fixed_length(FolderKind::SANDBOX)?
        } else {
            Parent::of_any_length()?
        };
        let path = parent.make(FolderKind::SANDBOX)?;
        for folder in [parent.path(), &path] {
            folder::set_usual_mode(folder, &path)
                .map_err(|error| Error::io("open", "the sandbox", &error))?;
        }
        for shared in settings.copy.iter() {
            copy_into(&path, root, shared, "copy")
                .map_err(|error| settings.blame("copy", error))?;
        }
        let own = Root::files_folder(&session.name);
        folder::copy(&root.join(&own), &path).map_err(|error| Error::io("copy", own, &error))?;
        Ok(Self { parent, path })
    }

    /// Adds `files` to the transcript.
    pub fn collect(&self, files: &[String], transcript: &mut Transcript) {
        if let Err(broken) = self.add_files(files, transcript) {
            transcript.ending.break_with(broken);
        }
    }

    fn add_files(&self, entries: &[String], transcript: &mut Transcript) -> Result<(), Broken> {
        let mut size = 0;
        for entry in entries {
            let mut files = self.files_for(entry)?;
            if files.is_empty() {
                transcript.warnings.insert(Warning::NoFileMatches(entry.clone()));
                transcript.files.push(SandboxFile {
                    name: entry.clone(),
                    contents: Contents::Missing,
                    is_executable: false,
                });
            }
            files.sort_unstable();
            for (name, path) in files {
                interrupt::check()?;
                let contents = match read(&path, &name)? {
                    None => Contents::Missing,
                    // A file that is asked for by its own name is wanted byte for byte.
                    Some(bytes) if name != *entry && is_binary(&bytes) => summary_of(&bytes),
                    Some(bytes) => Contents::Whole(bytes),
                };
                size += name.len() + contents.bytes().len();
                if size > MAX_GOLDEN {
                    return Err(Broken::TooLarge);
                }
                let is_executable = folder::is_executable(&path).unwrap_or(false);
                transcript.files.push(SandboxFile { name, contents, is_executable });
            }
        }
        Ok(())
    }

    /// The names and paths that one entry of `files` stands for. A file's own name beats a glob.
    fn files_for(&self, entry: &str) -> Result<Vec<(String, PathBuf)>> {
        let path = self.path.join(entry);
        if path.is_dir() {
            return self.files_below(&path, |_| true);
        }
        match glob_of(entry) {
            Some(glob) if !path.exists() => self.files_below(&self.path, |below| {
                below.ancestors().any(|part| part != Path::new("") && glob.is_match(part))
            }),
            _ => Ok(vec![(entry.to_owned(), path)]),
        }
    }

    fn files_below(
        &self,
        folder: &Path,
        is_wanted: impl Fn(&Path) -> bool,
    ) -> Result<Vec<(String, PathBuf)>> {
        let mut files = Vec::new();
        for entry in WalkDir::new(folder) {
            interrupt::check()?;
            let entry = entry.map_err(|error| Error::io("read", "the sandbox", &error.into()))?;
            let below: PathBuf = entry.path().iter().skip(self.path.iter().count()).collect();
            if is_wanted(&below) && entry.path().is_file() {
                files.push((escaped_name(below.as_os_str().as_bytes()), entry.into_path()));
            }
        }
        Ok(files)
    }
}

fn glob_of(entry: &str) -> Option<GlobMatcher> {
    if !entry.contains(['*', '?', '[', '{']) {
        return None;
    }
    let pattern = entry.trim_start_matches("./").trim_end_matches('/');
    let glob = GlobBuilder::new(pattern).literal_separator(true).build().ok()?;
    Some(glob.compile_matcher())
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.contains(&0) || str::from_utf8(bytes).is_err()
}

fn summary_of(bytes: &[u8]) -> Contents {
    let hash = sha256_of(bytes);
    Contents::Summary(format!("{}, sha256 {hash}", count(bytes.len(), "byte")).into())
}

fn read(path: &Path, name: &str) -> Result<Option<Vec<u8>>> {
    match text_file::read_bytes(path, 0, MAX_OUTPUT + 1) {
        Ok(bytes) if bytes.len() > MAX_OUTPUT => Err(Error::new(
            format_args!("the sandbox file {name} is over the limit of 64 MiB"),
            "take it out of `files`",
        )),
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::io("read the sandbox file", name, &error)),
    }
}
