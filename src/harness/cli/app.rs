//! What every subcommand works with: the root, its settings, and the user's terminal.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anstream::AutoStream;
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Options;
use crate::harness::config::Config;
use crate::harness::error::{Error, Result};
use crate::harness::program::Program;
use crate::harness::report::paint::{BOLD, Paint};
use crate::harness::visible::visible;
use crate::harness::wording::command_line;
use crate::harness::{corpus, pool};

pub struct App<'a> {
    pub console: &'a Console,
    pub root: PathBuf,
    pub config: Config,
    pub jobs: usize,
}

impl<'a> App<'a> {
    pub(super) fn new(
        console: &'a Console,
        root: Option<&Path>,
        programs: Vec<Program>,
        options: &Options,
    ) -> Result<Self> {
        let root = corpus::find_root(root)?;
        let config = Config::new(root.clone(), programs, options.timeout);
        Ok(Self {
            console,
            root,
            config,
            jobs: options.jobs.map_or_else(pool::default_jobs, usize::from),
        })
    }
}

pub struct Console {
    /// For stdout.
    pub paint: Paint,
    error_paint: Paint,
    /// How the user started this program, so that a suggested command works as it stands.
    invocation: Vec<String>,
}

impl Console {
    pub fn new(colour: ColorChoice, invoked: &str, root: Option<&Path>) -> Self {
        let paint = |automatic: anstream::ColorChoice| match colour {
            ColorChoice::Auto => Paint { colour: automatic != anstream::ColorChoice::Never },
            choice => Paint { colour: choice == ColorChoice::Always },
        };
        let root = root.into_iter().flat_map(|root| ["--root".into(), root.display().to_string()]);
        Self {
            paint: paint(AutoStream::choice(&io::stdout())),
            error_paint: paint(AutoStream::choice(&io::stderr())),
            invocation: [invoked.to_owned()].into_iter().chain(root).collect(),
        }
    }

    /// Prints text that is already safe. A closed pipe is no reason to change the status.
    pub fn say(&self, text: &str) {
        let mut out = AutoStream::always(io::stdout().lock());
        let _ = out.write_all(text.as_bytes()).and_then(|()| out.flush());
    }

    pub fn complain(&self, error: &Error) {
        self.say_on_stderr(|paint| paint.error(error));
    }

    pub fn warn(&self, text: &str) {
        self.say_on_stderr(|paint| paint.warning(text));
    }

    pub fn say_on_stderr(&self, text: impl FnOnce(Paint) -> String) {
        let _ =
            AutoStream::always(io::stderr().lock()).write_all(text(self.error_paint).as_bytes());
    }

    /// This program's command line with `words` after it.
    pub fn command(&self, words: &[&str]) -> String {
        let words: Vec<String> =
            self.invocation.iter().cloned().chain(words.iter().map(|&word| word.into())).collect();
        visible(&command_line(&words))
    }

    /// Says what to run next.
    pub fn suggest(&self, purpose: &str, command: &str) {
        self.say(&format!("To {purpose}, run: {}\n", self.paint.text(BOLD, command)));
    }

    /// A bar on stderr, drawn only on a terminal, and gone when it is dropped.
    pub fn progress(&self, steps: usize, doing: &'static str) -> ProgressBar {
        let style = ProgressStyle::with_template("{prefix} {pos}/{len} [{bar:30}] {elapsed} {msg}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
        let bar = ProgressBar::new(steps as u64)
            .with_style(style)
            .with_prefix(doing)
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        bar
    }
}
