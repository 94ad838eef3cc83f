//! The program that follows `--` in `check` and `compare`, and what `--ignore` overlooks of it.

use std::sync::Arc;

use crate::harness::check::leniency::{Ignored, Leniency};
use crate::harness::corpus::config::Target;
use crate::harness::corpus::{OtherProgram, Session};
use crate::harness::report::Console;
use crate::harness::support::error::Result;
use crate::harness::support::visible::visible;

#[derive(clap::Args)]
pub struct Ignore {
    /// Overlook these differences of the other program, separated by commas
    #[arg(long, value_name = "WHAT", value_enum, value_delimiter = ',', requires = "command")]
    ignore: Vec<Ignored>,
}

impl Ignore {
    pub fn leniency(&self) -> Leniency {
        Leniency::of(&self.ignore)
    }
}

pub fn target_of(command: &[String]) -> Result<Target> {
    Ok(Target::Other(Arc::new(OtherProgram::typed_here(command)?)))
}

/// Warns if `target` has a word that the user may have meant as its code, and a sandbox lacks.
pub fn warn_of_sandboxes(console: &Console, target: &Target, sessions: &[Session]) {
    if let Target::Other(other) = target
        && sessions.iter().any(|session| session.settings.sandbox && !session.is_skipped())
        && let Some(word) = other.word_left_to_the_sandbox()
    {
        console.warn(&format!(
            "in a sandbox, `{}` means the sandbox's file and not this folder's. If it is the \
             program's code, give its whole path",
            visible(word)
        ));
    }
}
