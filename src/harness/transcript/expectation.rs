//! What a `<wait>` or an `<expect>` looks for in a window, and the words for missing it.

use std::fmt::{self, Display};
use std::sync::{Arc, LazyLock, Mutex};

use super::pattern::{Pattern, Patterns};
use crate::harness::screen::Window;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::lock;
use crate::harness::support::visible::excerpt;
use crate::harness::support::wording::quoted;

const LONGEST_QUOTE: usize = 100;

/// A step is read many times over in a search, and its patterns are compiled once.
static PATTERNS: LazyLock<Mutex<Patterns>> = LazyLock::new(Mutex::default);

#[derive(Clone, Debug)]
pub struct Expectation {
    /// This is the text itself, or the pattern as it is written.
    text: Arc<str>,
    pattern: Option<Pattern>,
    pub is_wanted: bool,
}

/// What a `<wait>` has waited for in vain.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Missed {
    Coming(String),
    ComingBeforeGoing(String),
    Going(String),
}

impl Expectation {
    pub fn of_text(text: &str, is_wanted: bool) -> Result<Self> {
        if text.trim().is_empty() {
            return Err(Error::new("every screen shows a blank text", "look for some words"));
        }
        Ok(Self { text: text.into(), pattern: None, is_wanted })
    }

    pub fn of_pattern(written: &str, is_wanted: bool) -> Result<Self> {
        let pattern = lock(&PATTERNS).compile(written)?;
        // No window shows a NUL.
        if pattern.is_match("") && pattern.is_match("\0") {
            return Err(Error::new(
                format_args!("every screen matches /{}/", excerpt(written, LONGEST_QUOTE)),
                "have the pattern ask for some text, as with + in the place of *",
            ));
        }
        Ok(Self { text: written.into(), pattern: Some(pattern), is_wanted })
    }

    /// Whether the window has the text, be that wanted or not.
    pub fn is_in(&self, window: &Window) -> bool {
        match &self.pattern {
            Some(pattern) => match_in(window, pattern).is_some(),
            None => window.shows(&self.text),
        }
    }

    pub fn check_in(&self, window: &Window) -> Result<()> {
        let cause = match (self.is_in(window), self.is_wanted) {
            (false, true) => format!("does not show {}, and the step expects it", self.in_words()),
            (true, false) => format!("shows {}, and the step expects it not to", self.in_words()),
            _ => return Ok(()),
        };
        Err(Error::new(
            format_args!("the window {cause}"),
            "fix the program, or correct the <expect>; no accept overrides it",
        ))
    }

    /// Tells what a wait for this has missed. `has_shown` is whether the text was there at any time.
    pub fn missed(&self, has_shown: bool) -> Missed {
        match (self.is_wanted, has_shown) {
            (true, _) => Missed::Coming(self.in_words()),
            (false, false) => Missed::ComingBeforeGoing(self.in_words()),
            (false, true) => Missed::Going(self.in_words()),
        }
    }

    pub fn in_words(&self) -> String {
        let text = excerpt(&self.text, LONGEST_QUOTE);
        if self.pattern.is_some() { format!("a match of /{text}/") } else { format!("`{text}`") }
    }
}

/// Gives the first match in the lines of a window, whose wrapped rows are joined.
pub fn match_in(window: &Window, pattern: &Pattern) -> Option<String> {
    // A row is kept without the blanks at its end, although a prompt may end in one.
    ["\n", " \n"].into_iter().find_map(|line_end| {
        let mut text: String = window.lines().map(|line| line + line_end).collect();
        text.pop();
        Some(String::from_utf8_lossy(&text.as_bytes()[pattern.find(&text)?.range()]).into())
    })
}

impl PartialEq for Expectation {
    fn eq(&self, other: &Self) -> bool {
        (&self.text, self.pattern.is_some(), self.is_wanted)
            == (&other.text, other.pattern.is_some(), other.is_wanted)
    }
}

/// What follows the name of the verb.
impl Display for Expectation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if self.is_wanted { "" } else { "not " })?;
        match self.pattern {
            Some(_) => write!(out, "/{}/", self.text),
            None => out.write_str(&quoted(&self.text)),
        }
    }
}

impl Missed {
    /// `usual` is the remedy for a text that was to come and stay.
    pub fn remedy<'a>(&self, usual: &'a str) -> &'a str {
        match self {
            Self::Coming(_) => usual,
            Self::ComingBeforeGoing(_) => {
                "the text of a <wait not> must show in the same step before it can go; correct \
                 it, or join the wait to the keys that bring it up"
            }
            Self::Going(_) => "see why it stays; it counts anywhere in the window",
        }
    }
}

/// What a screen or a program did not do.
impl Display for Missed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Coming(text) | Self::ComingBeforeGoing(text) => {
                write!(out, "did not show {text}")
            }
            Self::Going(text) => write!(out, "did not stop showing {text}"),
        }
    }
}
