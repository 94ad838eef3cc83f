//! What every subcommand works with: the root, its settings, and the user's terminal.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use anstream::AutoStream;
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Options;
use crate::harness::config::Config;
use crate::harness::corpus;
use crate::harness::engine::{self, Engine};
use crate::harness::error::{Error, Result};
use crate::harness::program::Program;
use crate::harness::report::paint::{BOLD, Paint};
use crate::harness::session::Session;
use crate::harness::visible::visible;
use crate::harness::warning::Warning;
use crate::harness::wording::command_line;

pub struct App<'a> {
    pub console: &'a Console,
    pub root: PathBuf,
    pub config: Config,
    workers: usize,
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
            workers: engine::workers_for(options.jobs.map(usize::from)),
        })
    }

    pub fn engine<'s>(&self, sessions: impl IntoIterator<Item = &'s Session>) -> Engine {
        Engine::new(&self.root, self.workers, sessions)
    }
}

pub struct Console {
    /// For stdout.
    pub paint: Paint,
    error_paint: Paint,
    /// How the user started this program, so that a suggested command works as it stands.
    invocation: Vec<String>,
    output_error: OnceLock<Error>,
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
            output_error: OnceLock::new(),
        }
    }

    /// Prints text that is already safe.
    pub fn say(&self, text: &str) {
        let mut out = AutoStream::always(io::stdout().lock());
        self.note_result(out.write_all(text.as_bytes()).and_then(|()| out.flush()));
    }

    /// Remembers a failure to print. A reader that has closed its pipe wanted no more.
    pub fn note_result(&self, printed: io::Result<()>) {
        if let Err(error) = printed
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            let _ = self.output_error.set(Error::io("write", "the output", &error));
        }
    }

    /// Fails if some output was lost.
    pub fn check_output(&self) -> Result<()> {
        self.output_error.get().cloned().map_or(Ok(()), Err)
    }

    pub fn warn_of<'w>(&self, warnings: impl IntoIterator<Item = &'w Warning>) {
        for warning in warnings {
            self.warn(&warning.to_string());
        }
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
