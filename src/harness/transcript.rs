//! One run of a program: what was shown, where each line was typed, and how it ended.

use std::time::Duration;

use super::error::Error;
use super::escape::{MARK_SIZE, escaped_size};
use super::warning::Warning;

/// The largest screen, in bytes.
pub const MAX_SCREEN: usize = 64 << 20;
/// The largest golden text, in bytes.
pub const MAX_GOLDEN: usize = 100 << 20;

#[derive(Clone, Debug, Default)]
pub struct Transcript {
    pub screen: Vec<u8>,
    /// The typed lines, each ended by LF.
    pub input: String,
    pub typed: Vec<Typed>,
    /// Where on the screen the program first asked for a line when none was left.
    pub end_of_input: Option<usize>,
    pub lines_not_read: usize,
    pub status: i32,
    pub broken: Option<Broken>,
    /// Sandbox files by name; `None` for one that was not there at the end.
    pub files: Vec<(String, Option<Vec<u8>>)>,
    /// Each once.
    pub warnings: Vec<Warning>,
}

/// Where a typed line lies in the screen and the input.
#[derive(Clone, Copy, Debug)]
pub struct Typed {
    pub screen_at: usize,
    pub input_at: usize,
    pub echo: Echo,
}

/// Who shows a line as it is typed.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Echo {
    Terminal,
    /// The program reads keys itself, as readline does, and may or may not show them.
    Program,
    Off,
}

/// Why a run can never become a golden.
#[derive(Clone, Debug, PartialEq)]
pub enum Broken {
    Panicked(String),
    Signalled(i32),
    TimedOut(Duration),
    PrintsWithoutEnd,
    AsksWithoutEnd,
    TooLarge,
    /// The run could not go on for a reason outside the program.
    Refused(Error),
}

impl From<Error> for Broken {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl Broken {
    pub fn explain(&self) -> Error {
        const FIX: &str = "fix the program; a run that ends this way never becomes a golden";
        match self {
            Self::Panicked(message) => Error::new(format_args!("the program {message}"), FIX),
            Self::Signalled(signal) => {
                Error::new(format_args!("the program was killed by signal {signal}"), FIX)
            }
            Self::TimedOut(limit) => Error::new(
                format_args!(
                    "timed out: the program neither asked for a line nor ended in {} s",
                    limit.as_secs_f64()
                ),
                "if it is only slow, raise --timeout or `timeout` in session.toml; \
                 if a `command` was in fact waiting, set `prompt` there to match",
            ),
            Self::PrintsWithoutEnd => Error::new(
                "the program printed more than the limit of 64 MiB",
                "look for a loop that prints without end",
            ),
            Self::AsksWithoutEnd => Error::new(
                "the program kept asking after the end of input",
                "make it stop at the end of input, or add the lines that quit it to the session",
            ),
            Self::TooLarge => Error::new(
                "the golden would be over the limit of 100 MiB, with its marks and `files`",
                "split the session, or take the bulk out with `filters` or from `files`",
            ),
            Self::Refused(error) => error.clone(),
        }
    }
}

impl Transcript {
    pub fn warn(&mut self, warning: Warning) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Marks the run as broken, unless it has an earlier cause.
    pub fn set_broken(&mut self, cause: Broken) {
        self.broken.get_or_insert(cause);
    }

    /// The offsets into the screen, in rising order.
    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        self.typed.iter_mut().map(|typed| &mut typed.screen_at).chain(&mut self.end_of_input)
    }

    /// The warning for a run that ended with an error before it had read any line.
    pub fn failed_unread(&self) -> Option<Warning> {
        let has_failed = self.status != 0 && self.broken.is_none();
        (has_failed && self.typed.is_empty()).then_some(Warning::FailedUnread(self.status))
    }

    /// Whether its golden text would be over `MAX_GOLDEN`.
    pub fn is_too_large(&self) -> bool {
        const MARKS_OF_A_FILE: usize = 40;
        let size_by = |measure: fn(&[u8]) -> usize| {
            let files = self.files.iter().map(|(name, contents)| {
                MARKS_OF_A_FILE + name.len() + contents.as_deref().map_or(0, measure)
            });
            measure(&self.screen) + files.sum::<usize>()
        };
        size_by(|bytes| bytes.len() * MARK_SIZE) > MAX_GOLDEN && size_by(escaped_size) > MAX_GOLDEN
    }

    /// The text of a typed line, counting from 0.
    pub fn line(&self, index: usize) -> &str {
        let rest = &self.input[self.typed[index].input_at..];
        rest.split('\n').next().unwrap_or(rest)
    }

    /// What the program showed after `lines` typed lines and before the next, less the echo.
    pub fn shown_after(&self, lines: usize) -> &[u8] {
        let end = self.typed.get(lines).map_or(self.screen.len(), |next| next.screen_at);
        let Some(last) = lines.checked_sub(1) else { return &self.screen[..end] };
        let shown = &self.screen[self.typed[last].screen_at..end];
        let echoed = shown
            .strip_prefix(self.line(last).as_bytes())
            .and_then(|rest| rest.strip_prefix(b"\n"));
        echoed.unwrap_or(shown)
    }

    /// Whether a typed line was kept off the screen, as a password is.
    pub fn is_secret(&self, index: usize) -> bool {
        let line = self.line(index).as_bytes();
        let typed = self.typed[index];
        let is_shown = || {
            let first_line = self.screen[typed.screen_at..].split(|&byte| byte == b'\n').next();
            memchr::memmem::find(first_line.unwrap_or_default(), line).is_some()
        };
        !line.is_empty()
            && (typed.echo == Echo::Off || (typed.echo == Echo::Program && !is_shown()))
    }
}

/// The text after the last LF.
pub fn last_line(text: &[u8]) -> &[u8] {
    &text[memchr::memrchr(b'\n', text).map_or(0, |lf| lf + 1)..]
}
