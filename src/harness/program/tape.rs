//! Records a run as it happens and holds it to the limits, in memory and on a terminal alike.

use super::Typist;
use crate::harness::transcript::{Broken, Echo, MAX_SCREEN, Transcript, Typed};

/// How often a program may be told that the input has ended.
const MAX_ENDS_OF_INPUT: usize = 100;

pub struct Tape {
    typist: Box<dyn Typist>,
    pub transcript: Transcript,
    ends_of_input: usize,
}

impl Tape {
    pub fn new(typist: Box<dyn Typist>) -> Self {
        // Room for a typical session, which then never has to grow.
        let transcript = Transcript {
            screen: Vec::with_capacity(8192),
            input: String::with_capacity(256),
            typed: Vec::with_capacity(32),
            ..Transcript::default()
        };
        Self { typist, transcript, ends_of_input: 0 }
    }

    /// Adds to the screen.
    pub fn show(&mut self, bytes: &[u8]) -> Result<(), Broken> {
        let screen = &mut self.transcript.screen;
        let room = MAX_SCREEN - screen.len();
        screen.extend_from_slice(&bytes[..bytes.len().min(room)]);
        self.typist.watch(&self.transcript);
        if bytes.len() > room { Err(Broken::PrintsWithoutEnd) } else { Ok(()) }
    }

    /// The next line with its LF, or `None` at the end of input. The caller sees to the echo.
    pub fn next_line(&mut self, echo: Echo) -> Result<Option<&str>, Broken> {
        let transcript = &mut self.transcript;
        let (screen_at, input_at) = (transcript.screen.len(), transcript.input.len());
        if transcript.end_of_input.is_none()
            && let Some(line) = self.typist.next_line(transcript, echo)
        {
            transcript.typed.push(Typed { screen_at, input_at, echo });
            transcript.input.extend([line, "\n"]);
            return Ok(Some(&transcript.input[input_at..]));
        }
        transcript.end_of_input.get_or_insert(screen_at);
        self.ends_of_input += 1;
        if self.ends_of_input > MAX_ENDS_OF_INPUT { Err(Broken::AsksWithoutEnd) } else { Ok(None) }
    }

    /// Closes the record. A cause that was noted earlier wins over `ending`.
    pub fn finish(mut self, ending: Result<i32, Broken>) -> Transcript {
        self.transcript.lines_not_read = self.typist.finish(&self.transcript);
        match ending {
            Ok(status) => self.transcript.status = status,
            Err(broken) => drop(self.transcript.broken.get_or_insert(broken)),
        }
        self.transcript
    }
}
