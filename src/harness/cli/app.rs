//! What every command works with: the common options, the programs, and the user's terminal.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::ColorChoice;

use crate::harness::corpus::config::{Config, Seconds};
use crate::harness::corpus::{Root, Session};
use crate::harness::program::Program;
use crate::harness::report::Console;
use crate::harness::run::{Engine, MostAtOnce};
use crate::harness::support::error::Result;
use crate::harness::support::span;

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Options {
    /// The folder holding sessions/ and snapshots/ [default: the nearest one upward]
    #[arg(long, global = true, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub root: Option<PathBuf>,
    /// How long a program may go without asking for a line or ending [default: 10, or session.toml's]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Seconds>,
    /// How many sessions run at once [default: one for each core, and more while some are asleep]
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Write a line to this file for each look at a program on a terminal, and what was decided
    #[arg(long, global = true, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub trace: Option<PathBuf>,
    /// When to use colour; auto follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value_t)]
    pub color: ColorChoice,
}

pub struct App<'a> {
    pub console: &'a Console,
    pub options: Options,
    pub programs: Vec<Program>,
    /// The name of this binary.
    pub name: String,
    /// Makes the definition of the whole command line.
    pub definition: fn() -> clap::Command,
}

/// How a command ends when it has done its work.
#[derive(Clone, Copy)]
pub enum Exit {
    Success,
    Failure,
    /// The command has said itself what was wrong.
    WrongCall,
}

impl Options {
    /// Spells those that bear on a run, for another process of the runner.
    pub fn for_another_process(&self) -> Vec<OsString> {
        let timeout = self.timeout.map(|seconds| f64::from(seconds).to_string().into());
        let [root, trace] = [&self.root, &self.trace].map(|path| path.clone().map(Into::into));
        let all = [("--root", root), ("--timeout", timeout), ("--trace", trace)];
        all.into_iter().filter_map(|(name, value)| Some([name.into(), value?])).flatten().collect()
    }
}

impl Exit {
    pub fn success_if(all_is_well: bool) -> Self {
        if all_is_well { Self::Success } else { Self::Failure }
    }
}

impl App<'_> {
    pub fn root(&self) -> Result<Root> {
        let root = Root::find(self.options.root.as_deref())?;
        self.console.set_root(&root);
        Ok(root)
    }

    pub fn config(&self, root: &Root) -> Config {
        let timeout = self.options.timeout.map(|seconds| seconds.0);
        Config::new(root.clone(), self.programs.clone(), timeout)
    }

    pub fn engine<'s>(
        &self,
        root: &Root,
        sessions: impl IntoIterator<Item = &'s Session>,
    ) -> Result<Engine> {
        Engine::new(root, MostAtOnce::for_jobs(self.options.jobs.map(usize::from)), sessions)
    }
}

fn seconds(text: &str) -> Result<Seconds, String> {
    Seconds::try_from(text.parse().unwrap_or(0.0)).map_err(|kind| format!("give {kind}"))
}

pub fn length_of_time(text: &str) -> Result<Duration, String> {
    span::parse(text).ok_or_else(|| format!("give {}", span::EXPECTED))
}
