//! Gathers a report for machines and delivers it, so that no old or partial one reads as a pass.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::atomic_file;
use crate::harness::error::{Error, Result};
use crate::harness::outcome::Outcome;
use crate::harness::report::summary::Totals;
use crate::harness::report::{json, junit};
use crate::harness::snapshot::store::Kind;
use crate::harness::{config, session};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Json,
    Junit,
}

pub struct Export {
    entries: Entries,
    /// `None` for stdout.
    file: Option<PathBuf>,
}

enum Entries {
    Json(Vec<json::Entry>),
    Junit(Vec<junit::Case>),
}

impl Export {
    /// A file says from now on that the run has not finished, which stays true if it is killed.
    pub fn begin(format: Format, file: Option<&Path>) -> Result<Self> {
        let entries = match format {
            Format::Json => Entries::Json(Vec::new()),
            Format::Junit => Entries::Junit(Vec::new()),
        };
        let export = Self { entries, file: file.map(Path::to_owned) };
        if let Some(file) = file
            && !atomic_file::is_special(file)
        {
            check_not_part_of_a_corpus(file)?;
            let unfinished = Error::new("the run did not finish", "look in its log for the cause");
            export.deliver(&Totals::default(), Some(&unfinished))?;
        }
        Ok(export)
    }

    pub fn add(&mut self, outcome: &Outcome) {
        match &mut self.entries {
            Entries::Json(entries) => entries.push(json::entry(outcome)),
            Entries::Junit(cases) => cases.push(junit::case(outcome)),
        }
    }

    pub fn deliver(&self, totals: &Totals, error: Option<&Error>) -> Result<()> {
        match &self.file {
            Some(path) => atomic_file::write(path, |file| self.write(totals, error, file))
                .map_err(|error| Error::io("write", path.display(), &error)),
            None => match self.write(totals, error, io::stdout().lock()) {
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                    Err(Error::io("write", "the report", &error))
                }
                _ => Ok(()),
            },
        }
    }

    fn write(&self, totals: &Totals, error: Option<&Error>, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        match &self.entries {
            Entries::Json(entries) => json::write(entries, totals, error, &mut out)?,
            Entries::Junit(cases) => junit::write(cases, totals, error, &mut out)?,
        }
        out.flush()
    }
}

fn check_not_part_of_a_corpus(file: &Path) -> Result<()> {
    let Ok(real) = file.canonicalize() else { return Ok(()) };
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    if name == config::FILE_NAME
        || session::split_extension(&name).is_some()
        || Kind::split(&name).is_some()
    {
        return Err(Error::new(
            format_args!("{} is a session, a golden or settings, not a report", file.display()),
            "give --out another file, such as report.xml",
        ));
    }
    Ok(())
}
