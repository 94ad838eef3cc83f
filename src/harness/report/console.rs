//! The user's stdout and stderr, and the commands that are suggested there.

use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

use anstream::AutoStream;
use clap::ColorChoice;

use super::paint::{BOLD, Paint};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::visible;
use crate::harness::support::wording::command_line;
use crate::harness::transcript::Warning;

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
        let mut invocation = vec![invoked.to_owned()];
        if let Some(root) = root {
            invocation.extend(["--root".to_owned(), root.display().to_string()]);
        }
        Self {
            paint: Paint::for_stream(colour, &io::stdout()),
            error_paint: Paint::for_stream(colour, &io::stderr()),
            invocation,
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
        let mut all = self.invocation.clone();
        all.extend(words.iter().map(|&word| word.to_owned()));
        visible(&command_line(&all))
    }

    /// Says what to run next.
    pub fn suggest(&self, purpose: &str, command: &str) {
        self.say(&format!("To {purpose}, run: {}\n", self.paint.text(BOLD, command)));
    }
}
