//! Turns a raw transcript into the text that a golden shows, with the session's filters applied.

mod exact;
mod filters;

use std::collections::BTreeSet;

use crate::harness::corpus::config::Settings;
use crate::harness::support::escape::{MARK_SIZE, escaped_size};
use crate::harness::transcript::{
    Actions, Broken, Ending, MAX_GOLDEN, SandboxFile, Transcript, Warning,
};

/// A run as its reader sees it. All that follows a run works on this, and none of it on raw output.
#[derive(Clone, Debug)]
pub struct Rendering {
    /// Not yet escaped, so it may be any bytes.
    pub text: Vec<u8>,
    /// Their places are in `text`.
    pub actions: Actions,
    pub ending: Ending,
    pub files: Vec<SandboxFile>,
    pub warnings: BTreeSet<Warning>,
}

impl Rendering {
    pub fn of(transcript: Transcript, settings: &Settings) -> Self {
        let Transcript { output, medium, mut actions, ending, files, sandbox_paths, warnings } =
            transcript;
        let text = exact::text_of(output, medium, &mut actions);
        let mut rendering = Self { text, actions, ending, files, warnings };
        filters::apply(&mut rendering, &sandbox_paths, settings);
        if rendering.broken().is_none() && rendering.is_too_large() {
            rendering.ending.break_with(Broken::TooLarge);
        }
        rendering
    }

    pub fn broken(&self) -> Option<&Broken> {
        self.ending.broken()
    }

    /// What the program showed after `lines` typed lines and before the next, less the echo.
    pub fn response_to(&self, lines: usize) -> &[u8] {
        self.actions.response_to(lines, &self.text)
    }

    /// Whether a typed line was kept off the screen, as a password is.
    pub fn is_secret(&self, index: usize) -> bool {
        self.actions.is_secret(index, &self.text)
    }

    /// The status of a run that ended with an error before it had read any line.
    pub fn status_if_failed_unread(&self) -> Option<i32> {
        match self.ending {
            Ending::Exited(status) if status != 0 && self.actions.lines.is_empty() => Some(status),
            _ => None,
        }
    }

    /// The run's own warnings, and those that matter only when it is to become a golden.
    pub fn warnings_as_golden(&self) -> BTreeSet<Warning> {
        let mut warnings = self.warnings.clone();
        warnings.extend(self.status_if_failed_unread().map(Warning::FailedUnread));
        warnings
    }

    /// Whether its golden text would be over `MAX_GOLDEN`.
    pub fn is_too_large(&self) -> bool {
        let at_worst = self.size_by(|bytes| bytes.len() * MARK_SIZE);
        at_worst > MAX_GOLDEN && self.size_by(escaped_size) > MAX_GOLDEN
    }

    fn size_by(&self, measure: fn(&[u8]) -> usize) -> usize {
        const MARKS_OF_A_FILE: usize = 40;
        let mut size = measure(&self.text);
        for SandboxFile { name, contents } in &self.files {
            size += MARKS_OF_A_FILE + name.len() + contents.as_deref().map_or(0, measure);
        }
        size
    }

    /// A run that showed `text`, read nothing and succeeded.
    #[cfg(test)]
    pub fn showing(text: impl Into<Vec<u8>>) -> Self {
        Self {
            text: text.into(),
            actions: Actions::default(),
            ending: Ending::Exited(0),
            files: Vec::new(),
            warnings: BTreeSet::new(),
        }
    }
}
