//! Whether a program is asking: by how its output looks, and by the `prompt` of its settings.

use super::Before;
use crate::harness::os::State;
use crate::harness::screen::Window;
use crate::harness::support::text_file::last_line;
use crate::harness::transcript::Transcript;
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
    /// Text that ends as a question does.
    Prompt,
}

/// What the program has put out: its window if it has a screen, else its latest response.
pub struct Response<'a> {
    pub window: Option<&'a Window>,
    pub so_far: &'a Transcript,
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

    /// Whether it ends like `prompt`; `None` if that has no say.
    pub fn is_at(
        &self,
        prompt: &Pattern,
        asked: Asked,
        before: Before,
        state: State,
    ) -> Option<bool> {
        let matches = || match self.window {
            Some(window) => prompt.is_match(&window.text_before_cursor()),
            None => prompt.is_match(&*self.so_far.latest_response()),
        };
        // A program that keeps asking after the end of input is not to be waited for each time.
        let has_ended = self.so_far.actions.end_of_input().is_some();
        match asked {
            Asked::NewLine if has_ended && state == State::Reading => matches().then_some(true),
            Asked::NewLine => Some(matches()),
            _ if state == State::Reading && self.so_far.screen.is_some() => None,
            Asked::RestOfLine => Some(true),
            Asked::Keys => (before != Before::Frame || matches()).then_some(true),
        }
    }

    /// As much as it takes to suggest a `prompt`.
    pub fn end(&self) -> Vec<u8> {
        if let Some(window) = self.window {
            return window.end_before_cursor().into();
        }
        let response = self.so_far.latest_response();
        response[response.len().saturating_sub(END_OF_PROMPT)..].into()
    }
}

/// Whether text ends in an unfinished line, other than one like `Loading...`.
pub fn ends_like_a_prompt(text: &[u8]) -> bool {
    let line = last_line(text).trim_ascii_end();
    !line.is_empty() && !line.ends_with(b"...") && !line.ends_with("…".as_bytes())
}

/// Whether it looks like a question or a menu, and not like the end of some printed lines.
fn is_asking(window: &Window) -> bool {
    let Window { rows, cursor, .. } = window;
    let has_text_from = |row: usize| rows[row..].iter().any(|row| !row.is_blank());
    let has_text_after =
        rows[cursor.row].text.len() > cursor.offset || has_text_from(cursor.row + 1);
    has_text_after
        || (!cursor.is_visible && has_text_from(0))
        || ends_like_a_prompt(window.cursor_line().as_bytes())
}
