//! Where a report for machines goes.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::atomic_file;
use crate::harness::corpus::{GoldenKind, Root, names};
use crate::harness::support::error::{Error, Result};

#[derive(Clone)]
pub enum Destination {
    Stdout,
    File(PathBuf),
}

impl Destination {
    pub fn new(file: Option<&Path>) -> Result<Self> {
        let Some(file) = file else { return Ok(Self::Stdout) };
        if is_part_of_a_corpus(file) {
            return Err(Error::new(
                format_args!("{} is a session, a golden or settings, not a report", file.display()),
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

fn is_part_of_a_corpus(file: &Path) -> bool {
    let Ok(real) = file.canonicalize() else { return false };
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    name == Root::CONFIG_NAME
        || names::split_extension(&name).is_some()
        || GoldenKind::split(&name).is_some()
}
