//! Colour, which only ever repeats what the text says.

use std::fmt::Display;

use anstream::AutoStream;
use anstream::stream::RawStream;
use anstyle::{AnsiColor, Style};
use clap::ColorChoice;

use crate::harness::check::Verdict;
use crate::harness::support::error::Error;
use crate::harness::support::visible::visible_lines;

pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    Plain,
    Coloured,
}

impl Paint {
    /// `Auto` follows the stream and variables such as `NO_COLOR`.
    pub fn for_stream(choice: ColorChoice, stream: &impl RawStream) -> Self {
        match choice {
            ColorChoice::Never => Self::Plain,
            ColorChoice::Auto if AutoStream::choice(stream) == anstream::ColorChoice::Never => {
                Self::Plain
            }
            ColorChoice::Auto | ColorChoice::Always => Self::Coloured,
        }
    }

    pub fn text(self, style: Style, text: impl Display) -> String {
        match self {
            Self::Plain => text.to_string(),
            Self::Coloured => format!("{style}{text}{style:#}"),
        }
    }

    /// `text` in the colour of a verdict.
    pub fn verdict(self, verdict: Verdict, text: impl Display) -> String {
        let style = match verdict {
            Verdict::Passed | Verdict::Updated => GREEN,
            Verdict::Skipped
            | Verdict::New
            | Verdict::Orphaned
            | Verdict::Removed
            | Verdict::Renamed => YELLOW,
            Verdict::Changed | Verdict::Flaky | Verdict::Broken => RED,
        };
        self.text(style.bold(), text)
    }

    pub fn error(self, error: &Error) -> String {
        format!("{}: {}\n", self.text(RED.bold(), "error"), visible_lines(&error.to_string()))
    }

    pub fn warning(self, text: &str) -> String {
        format!("{}: {}\n", self.text(YELLOW.bold(), "warning"), visible_lines(text))
    }
}
