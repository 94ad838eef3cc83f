//! The program that follows `--` in `check` and `compare`, and what `--ignore` overlooks of it.

use std::path::Path;

use crate::harness::check::leniency::{Ignored, Leniency};
use crate::harness::corpus::config::Target;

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

/// Programs run in the root or a sandbox, but the user named files from the working folder.
pub fn target_of(command: &[String]) -> Target {
    let mut words = command.to_vec();
    for (index, word) in words.iter_mut().enumerate() {
        let is_left_to_path = index == 0 && !word.contains(std::path::is_separator);
        if !is_left_to_path
            && Path::new(word).is_file()
            && let Ok(path) = std::path::absolute(&word)
        {
            *word = path.display().to_string();
        }
    }
    Target::Command(words.into())
}

pub fn is_on_path(program: &str) -> bool {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    !program.contains(std::path::is_separator)
        && std::env::split_paths(&folders).any(|folder| folder.join(program).is_file())
}
