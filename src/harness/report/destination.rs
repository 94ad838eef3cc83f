//! Where a report for machines goes.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::atomic_file;
use crate::harness::corpus::{GoldenKind, Root, names};
use crate::harness::support::error::{Error, Result};

#[derive(Clone)]
pub enum Destination {
    Stdout,
    File(PathBuf),
}

impl Destination {
    /// Refuses a file of any corpus, and one that the corpus of `root` reaches under another name.
    pub fn new(file: Option<&Path>, root: Option<&Root>) -> Result<Self> {
        let Some(file) = file else { return Ok(Self::Stdout) };
        if is_part_of_a_corpus(file, root) {
            return Err(Error::new(
                format_args!(
                    "{} belongs to a session, a golden or settings, and is no report",
                    file.display()
                ),
                "give --out another file, such as report.xml",
            ));
        }
        Ok(Self::File(file.to_owned()))
    }

    /// Whether a second report would take the place of the first, as it does not in a pipe.
    pub fn can_be_rewritten(&self) -> bool {
        matches!(self, Self::File(path) if !atomic_file::is_special(path))
    }

    pub fn deliver(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let write_buffered = |out: &mut dyn Write| {
            let mut out = BufWriter::new(out);
            write(&mut out)?;
            out.flush()
        };
        match self {
            Self::File(path) => atomic_file::write(path, |file| write_buffered(file))
                .map_err(|error| Error::io("write", path.display(), &error)),
            Self::Stdout => match write_buffered(&mut io::stdout().lock()) {
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                    Err(Error::io("write", "the report", &error))
                }
                _ => Ok(()),
            },
        }
    }
}

fn is_part_of_a_corpus(file: &Path, root: Option<&Root>) -> bool {
    let Ok(real) = file.canonicalize() else { return false };
    has_a_corpus_name(file)
        || has_a_corpus_name(&real)
        || root.is_some_and(|root| Root::FOLDERS.iter().any(|top| reaches(&root.join(top), &real)))
}

fn has_a_corpus_name(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name == Root::CONFIG_NAME
        || name.ends_with(names::STEPS_SUFFIX)
        || names::split_extension(&name).is_some()
        || GoldenKind::split(&name).is_some()
}

/// Whether `real` is a session's linked file, or one that its sandbox begins with.
fn reaches(top: &Path, real: &Path) -> bool {
    let is_for_a_sandbox = |path: &Path| {
        let mut below = path.strip_prefix(top).unwrap_or(path).iter();
        below.any(|name| name.to_string_lossy().ends_with(names::FILES_SUFFIX))
    };
    WalkDir::new(top).follow_links(true).into_iter().flatten().any(|entry| {
        let path = entry.path();
        let counts = (entry.path_is_symlink() && has_a_corpus_name(path)) || is_for_a_sandbox(path);
        counts && path.canonicalize().is_ok_and(|reached| reached == real)
    })
}
