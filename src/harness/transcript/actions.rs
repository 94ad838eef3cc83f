//! What was typed in a run, each action with its place in the output or in a text made from it.

use super::{KeySteps, Size};

/// In a session of keys, each step counts as a typed line.
#[derive(Clone, Debug, Default)]
pub struct Actions {
    /// The typed lines, each ended by LF.
    pub input: String,
    pub lines: Vec<TypedLine>,
    /// The place of each time that the program asked for a line when none was left.
    pub ends_of_input: Vec<usize>,
    pub lines_not_read: usize,
    /// With a screen: the places in the output at which it is looked at or resized, in order.
    pub moments: Vec<(usize, Moment)>,
    /// In a session of keys: all of its steps, whether they were typed or not.
    pub steps: Option<KeySteps>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    BeforeLine,
    /// The text of a line has been typed, and the program is still waiting.
    BeforeEnter,
    EndOfInput,
    Resize(Size),
}

#[derive(Clone, Copy, Debug)]
pub struct TypedLine {
    pub place: usize,
    /// Where the line begins in `input`.
    input_at: usize,
    /// Of a step, `Off` if any of it was typed in secret, and otherwise `Terminal`.
    pub(super) echo: Echo,
}

/// Who shows a line as it is typed.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Echo {
    Terminal,
    /// The program reads keys itself, as readline does, and may or may not show them.
    Program,
    Off,
}

impl Actions {
    /// With a screen, a line that is only ^D ends the input once.
    pub const END_OF_INPUT: &str = "\x04";

    /// Notes a line, and returns it with its LF.
    pub fn add_line(&mut self, line: &str, place: usize, echo: Echo) -> &str {
        let input_at = self.input.len();
        self.lines.push(TypedLine { place, input_at, echo });
        self.input.extend([line, "\n"]);
        &self.input[input_at..]
    }

    /// The text of a typed line, counting from 0.
    pub fn line(&self, index: usize) -> &str {
        let end = self.lines.get(index + 1).map_or(self.input.len(), |next| next.input_at);
        &self.input[self.lines[index].input_at..end - 1]
    }

    /// The line of the session's file that a typed line stands on.
    pub fn line_number(&self, index: usize) -> usize {
        self.steps.as_ref().map_or(index + 1, |steps| steps[index].line)
    }

    /// Where the program first asked for a line when none was left.
    pub fn end_of_input(&self) -> Option<usize> {
        self.ends_of_input.first().copied()
    }

    /// The places of all actions, in rising order.
    pub fn places_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        self.lines.iter_mut().map(|line| &mut line.place).chain(&mut self.ends_of_input)
    }

    /// What `shown` has after `lines` typed lines and before the next, less the echo.
    pub fn response_to<'a>(&self, lines: usize, shown: &'a [u8]) -> &'a [u8] {
        let end = self.lines.get(lines).map_or(shown.len(), |next| next.place);
        let Some(last) = lines.checked_sub(1) else { return &shown[..end] };
        let response = &shown[self.lines[last].place..end];
        match response.strip_prefix(self.line(last).as_bytes()) {
            Some([b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..]) => rest,
            _ => response,
        }
    }

    /// Whether a typed line was kept out of `shown`, as a password is.
    pub fn is_secret(&self, index: usize, shown: &[u8]) -> bool {
        let text = self.line(index).as_bytes();
        let TypedLine { place, echo, .. } = self.lines[index];
        match echo {
            _ if text.is_empty() => false,
            Echo::Terminal => false,
            Echo::Off => true,
            Echo::Program => {
                let mut echoed = shown[place..].split(|&byte| byte == b'\n').next();
                if !self.moments.is_empty() {
                    // A prompt that is redrawn shows the answer further down.
                    echoed = Some(&shown[place..self.place_after(index, shown)]);
                }
                memchr::memmem::find(echoed.unwrap_or_default(), text).is_none()
            }
        }
    }

    /// The first line that is a single key, which the program read as one and did not show first,
    /// as a line editor would. Its Enter was left for the next question.
    pub fn first_single_key(&self, shown: &[u8]) -> Option<usize> {
        (0..self.lines.len()).find(|&index| {
            let TypedLine { place, echo, .. } = self.lines[index];
            let text = self.line(index);
            echo == Echo::Program
                && text.len() == 1
                && index + 1 < self.lines.len()
                && !shown[place..].starts_with(text.as_bytes())
        })
    }

    fn place_after(&self, index: usize, shown: &[u8]) -> usize {
        self.lines.get(index + 1).map_or(shown.len(), |next| next.place)
    }
}
