//! Tells whether a program's output ends in a prompt: by its look, or by the setting `prompt`.

use crate::harness::screen::Window;
use crate::harness::support::text_file::last_line;
use crate::harness::transcript::Transcript;
use crate::harness::transcript::pattern::Pattern;

/// What the program has put out: its window if it has a screen, and else its latest response.
pub struct Response<'a> {
    pub window: Option<&'a Window>,
    pub so_far: &'a Transcript,
}

impl Response<'_> {
    pub fn ends_like(&self, prompt: &Pattern) -> bool {
        match self.window {
            Some(window) => prompt.is_match(&window.text_before_cursor()),
            None => prompt.is_match(&*self.so_far.latest_response()),
        }
    }

    /// A program that keeps asking after the end of input is not to be waited for each time.
    pub fn is_past_the_input(&self) -> bool {
        self.so_far.actions.end_of_input().is_some()
    }
}

/// Whether text ends in an unfinished line, other than one like `Loading...`.
pub fn ends_like_a_prompt(text: &[u8]) -> bool {
    let line = last_line(text).trim_ascii_end();
    !line.is_empty() && !line.ends_with(b"...") && !line.ends_with("…".as_bytes())
}
