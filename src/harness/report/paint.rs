//! Colour, which only ever repeats what the text says.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use crate::harness::error::Error;
use crate::harness::outcome::Verdict;
use crate::harness::visible::visible_lines;

pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

#[derive(Clone, Copy)]
pub struct Paint {
    pub colour: bool,
}

impl Paint {
    pub const PLAIN: Self = Self { colour: false };

    pub fn text(self, style: Style, text: impl Display) -> String {
        if self.colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    /// `text` in the colour of a verdict.
    pub fn verdict(self, verdict: Verdict, text: impl Display) -> String {
        let style = match verdict {
            Verdict::Passed | Verdict::Updated => GREEN,
            Verdict::Skipped | Verdict::New | Verdict::Orphaned => YELLOW,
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
