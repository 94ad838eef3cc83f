//! Tells whether a program is asking for input, by what it has shown.

use super::goal::Before;
use crate::harness::os::State;
use crate::harness::run::terminal::prompt::{Response, ends_like_a_prompt};
use crate::harness::screen::Window;
use crate::harness::transcript::pattern::Pattern;

/// This many bytes are enough to tell how a prompt ends.
const END_OF_PROMPT: usize = 64;

/// What the program is to be ready for, which decides how far `prompt` counts.
#[derive(Clone, Copy, PartialEq)]
pub enum Asked {
    /// The output must end in a prompt.
    NewLine,
    /// No prompt comes in the middle of a line.
    RestOfLine,
    /// A step may end anywhere, so a prompt only helps where the system does not say.
    Keys,
}

/// What the program has shown since it was last typed at, apart from the echo.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Nothing,
    Text,
    /// The text ends as a question does.
    Prompt,
}

impl Response<'_> {
    pub fn shown(&self, before: Before) -> Shown {
        match self.window {
            Some(window) if before == Before::Key || is_asking(window) => Shown::Prompt,
            Some(window) if window.rows.iter().all(|row| row.is_blank()) => Shown::Nothing,
            Some(_) => Shown::Text,
            None => match &*self.so_far.latest_response() {
                [] => Shown::Nothing,
                response if ends_like_a_prompt(response) => Shown::Prompt,
                _ => Shown::Text,
            },
        }
    }

    /// Whether the response ends like `prompt`. `None` means that the pattern has no say.
    pub fn is_at(
        &self,
        prompt: &Pattern,
        asked: Asked,
        before: Before,
        state: State,
    ) -> Option<bool> {
        match asked {
            Asked::NewLine if self.is_past_the_input() && state == State::Reading => {
                self.ends_like(prompt).then_some(true)
            }
            Asked::NewLine => Some(self.ends_like(prompt)),
            _ if state == State::Reading && self.so_far.screen.is_some() => None,
            Asked::RestOfLine => Some(true),
            Asked::Keys => (before != Before::Frame || self.ends_like(prompt)).then_some(true),
        }
    }

    /// Gives as much of the response as it takes to suggest a `prompt`.
    pub fn end(&self) -> Vec<u8> {
        if let Some(window) = self.window {
            return window.end_before_cursor().into();
        }
        let response = self.so_far.latest_response();
        response[response.len().saturating_sub(END_OF_PROMPT)..].into()
    }
}

/// Whether the window looks like a question or a menu, and not like the end of some printed lines.
fn is_asking(window: &Window) -> bool {
    let Window { rows, cursor, .. } = window;
    let has_text_from = |row: usize| rows[row..].iter().any(|row| !row.is_blank());
    let has_text_after =
        rows[cursor.row].text.len() > cursor.offset || has_text_from(cursor.row + 1);
    has_text_after
        || (!cursor.is_visible && has_text_from(0))
        || ends_like_a_prompt(window.cursor_line().as_bytes())
}
