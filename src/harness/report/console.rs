//! The user's stdout and stderr, and the commands that are suggested there.

use std::io::{self, Write};
use std::sync::OnceLock;

use anstream::AutoStream;
use clap::ColorChoice;

use super::Viewpoint;
use super::failure::Presentation;
use super::paint::{BOLD, Paint};
use crate::harness::corpus::Root;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::visible::visible;
use crate::harness::support::wording::command_line;
use crate::harness::transcript::Warning;

/// Finds the words that start this program again: in the root if that is given, and else where it was
/// started. That may ask cargo, so it waits until they are needed.
pub type Invocation = Box<dyn Fn(Option<&Root>) -> Vec<String> + Send + Sync>;

pub struct Console {
    /// This paints what goes to stdout.
    pub paint: Paint,
    error_paint: Paint,
    invocation: Invocation,
    words_here: OnceLock<Vec<String>>,
    words_in_root: OnceLock<Vec<String>>,
    /// This is known once a root has been found.
    root: OnceLock<(Root, Viewpoint)>,
    output_error: OnceLock<Error>,
}

impl Console {
    pub fn new(colour: ColorChoice, invocation: Invocation) -> Self {
        Self {
            paint: Paint::for_stream(colour, &io::stdout()),
            error_paint: Paint::for_stream(colour, &io::stderr()),
            invocation,
            words_here: OnceLock::new(),
            words_in_root: OnceLock::new(),
            root: OnceLock::new(),
            output_error: OnceLock::new(),
        }
    }

    pub fn set_root(&self, root: &Root) {
        self.root.get_or_init(|| (root.clone(), Viewpoint::of_working_folder(root)));
    }

    /// Tells how to present what goes to stdout.
    pub fn presentation(&self) -> Presentation {
        Presentation {
            paint: self.paint,
            viewpoint: self.root.get().map(|(_, viewpoint)| viewpoint.clone()).unwrap_or_default(),
        }
    }

    /// A path under the root, as the user would type it.
    pub fn path(&self, shown: &str) -> String {
        self.presentation().viewpoint.path(shown)
    }

    /// Prints one of the runner's own sentences, which may name paths under the root.
    pub fn tell(&self, sentence: &str) {
        self.say(&(visible(&self.presentation().viewpoint.message(sentence)) + "\n"));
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
        self.say_on_stderr(|presentation| presentation.error(error));
    }

    pub fn warn(&self, text: &str) {
        self.say_on_stderr(|presentation| presentation.warning(text));
    }

    pub fn say_on_stderr(&self, text: impl FnOnce(&Presentation) -> String) {
        let text = text(&Presentation { paint: self.error_paint, ..self.presentation() });
        let _ = AutoStream::always(io::stderr().lock()).write_all(text.as_bytes());
    }

    /// This program's command line with `words` after it.
    pub fn command(&self, words: &[&str]) -> String {
        command_of(self.words_here.get_or_init(|| (self.invocation)(None)), words)
    }

    /// Words a command for the root of any copy of the project, where a reader of a report will run
    /// it.
    pub fn command_in_root(&self, words: &[&str]) -> String {
        let root = self.root.get().map(|(root, _)| root);
        command_of(self.words_in_root.get_or_init(|| (self.invocation)(root)), words)
    }

    /// Says what to run next.
    pub fn suggest(&self, purpose: &str, command: &str) {
        self.say(&format!("To {purpose}, run: {}\n", self.paint.text(BOLD, command)));
    }
}

fn command_of(start: &[String], words: &[&str]) -> String {
    let mut all = start.to_vec();
    all.extend(words.iter().map(|&word| word.to_owned()));
    all.pop_if(|last| last == "--");
    visible(&command_line(&all))
}
