//! A fresh folder for one run of an executable, and the files that a golden shows of it.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use walkdir::WalkDir;

use crate::harness::corpus::placeholders::{SANDBOX_NAME, SHORT_PREFIX};
use crate::harness::corpus::{Root, Session};
use crate::harness::os::signals::{self, OnSignal};
use crate::harness::os::temp_folder::TempFolder;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::escape::escaped_name;
use crate::harness::support::wording::count;
use crate::harness::support::{folder, interrupt, text_file};
use crate::harness::transcript::{
    Broken, Contents, MAX_GOLDEN, MAX_OUTPUT, SandboxFile, SandboxPaths, Transcript, Warning,
};

/// In edition 2, the path of the folder above every sandbox has this many bytes, so that a program
/// wraps and boxes it alike on every machine.
const PARENT_LENGTH: usize = 23;
const FEWEST_RANDOM: usize = 6;
/// No text that stands before a cut path is likely to end like this.
const SHORT_SUFFIX: &str = "_";

pub struct Sandbox {
    /// It holds only the sandbox, whose own name is then the same on every run.
    parent: TempFolder,
    /// With links resolved, which is how the program will see it.
    path: PathBuf,
}

impl Sandbox {
    /// Makes the folder, with what `copy` names and then the session's own files, if it has any.
    pub fn new(root: &Root, session: &Session) -> Result<Self> {
        let settings = &session.settings;
        let mut name = tempfile::Builder::new();
        let mut above = std::env::temp_dir();
        name.prefix("sandbox-").rand_bytes(10);
        if !settings.edition.is_first() {
            let random;
            (above, random) = short_temp_folder()?;
            name.prefix(SHORT_PREFIX).rand_bytes(random).suffix(SHORT_SUFFIX);
        }
        let failed = |error: io::Error| Error::io("make a sandbox in", above.display(), &error);
        signals::catch(OnSignal::End);
        let folder = TempFolder::new(&name, &above).map_err(failed)?;
        let path = folder.path().canonicalize().map_err(failed)?.join(SANDBOX_NAME);
        std::fs::create_dir(&path).map_err(failed)?;
        for shared in settings.copy.iter() {
            copy_shared(root, shared, &path).map_err(|error| settings.blame("copy", error))?;
        }
        let own = Root::files_folder(&session.name);
        folder::copy(&root.join(&own), &path).map_err(|error| Error::io("copy", own, &error))?;
        Ok(Self { parent: folder, path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The random path that a rendering must hide.
    pub fn paths(&self) -> SandboxPaths {
        let text_of = |path: &Path| path.to_string_lossy().into_owned();
        let parent = self.parent.path();
        SandboxPaths {
            spellings: vec![
                text_of(&self.path),
                text_of(&parent.join(SANDBOX_NAME)),
                SANDBOX_NAME.into(),
            ],
            parent_name: text_of(parent.file_name().unwrap_or_default().as_ref()),
        }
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
                transcript
                    .files
                    .push(SandboxFile { name: entry.clone(), contents: Contents::Missing });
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
                transcript.files.push(SandboxFile { name, contents });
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

/// A folder gives what is in it, and a file itself.
fn copy_shared(root: &Root, shared: &str, sandbox: &Path) -> Result<()> {
    let path = root.join(shared);
    let real =
        path.canonicalize().ok().filter(|it| !shared.is_empty() && (it.is_dir() || it.is_file()));
    let Some(real) = real else {
        return Err(Error::new(
            format_args!("`{shared}` in `copy` is no file or folder"),
            "give its path from the root, which is the folder that holds sessions/",
        ));
    };
    if sandbox.starts_with(&real) {
        let cause = format!("`{shared}` in `copy` holds the sandbox itself");
        return Err(Error::new(cause, "name a folder that has only the files to copy"));
    }
    let copied = match path.file_name().filter(|_| real.is_file()) {
        Some(name) => folder::copy_file(&real, &sandbox.join(name)),
        None => folder::copy(&real, sandbox),
    };
    copied.map_err(|error| Error::io("copy", shared, &error))
}

/// The real path of a temporary folder that is short enough, and how many random bytes fill it up.
fn short_temp_folder() -> Result<(PathBuf, usize)> {
    let fitting = |folder: PathBuf| {
        let real = folder.canonicalize().ok()?;
        let taken = real.to_str().filter(|text| text.is_ascii())?.trim_end_matches('/').len() + 1;
        let random = PARENT_LENGTH.checked_sub(taken + SHORT_PREFIX.len() + SHORT_SUFFIX.len())?;
        (random >= FEWEST_RANDOM).then_some((real, random))
    };
    fitting(std::env::temp_dir()).or_else(|| fitting("/tmp".into())).ok_or_else(|| {
        Error::new(
            "there is no temporary folder whose path is short enough for a sandbox",
            "set TMPDIR to a folder whose real path has at most 12 characters",
        )
    })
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
    let hash: String =
        hmac_sha256::Hash::hash(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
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
