//! A `.in` file as a typist: its lines are typed one after another, whatever the screen shows.

use std::sync::Arc;

use crate::harness::transcript::{Echo, Transcript, Typist};

#[derive(Clone)]
pub struct Script {
    text: Arc<str>,
    typed: usize,
}

impl Script {
    /// The largest session file, in bytes.
    pub const MAX_SIZE: usize = 16 << 20;

    /// `text` has LF between its lines; the last needs none.
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), typed: 0 }
    }

    pub fn of_lines(lines: &[String]) -> Self {
        Self::new(&lines.iter().flat_map(|line| [line, "\n"]).collect::<String>())
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

impl Typist for Script {
    fn next_line(&mut self, _: &Transcript, _: Echo) -> Option<&str> {
        let line = self.text[self.typed..].split_inclusive('\n').next()?;
        self.typed += line.len();
        Some(line.strip_suffix('\n').unwrap_or(line))
    }

    fn peek(&self) -> Option<&str> {
        self.text[self.typed..].split_terminator('\n').next()
    }

    fn finish(&mut self, _: &Transcript) -> usize {
        self.text[self.typed..].trim_end_matches('\n').split_terminator('\n').count()
    }
}
