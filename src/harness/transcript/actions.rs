//! What was typed in a run, each action with its place in the output or in a text made from it.

#[derive(Clone, Debug, Default)]
pub struct Actions {
    /// The typed lines, each ended by LF.
    pub input: String,
    pub lines: Vec<TypedLine>,
    /// The place of each time that the program asked for a line when none was left.
    pub ends_of_input: Vec<usize>,
    pub lines_not_read: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct TypedLine {
    pub place: usize,
    /// Where the line begins in `input`.
    input_at: usize,
    echo: Echo,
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
                let rest_of_row = shown[place..].split(|&byte| byte == b'\n').next();
                memchr::memmem::find(rest_of_row.unwrap_or_default(), text).is_none()
            }
        }
    }
}
