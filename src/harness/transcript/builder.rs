//! Records a run as it happens and holds it to the limits, in memory and on a terminal alike.

use std::collections::BTreeSet;

use super::{Actions, Broken, Echo, Ending, MAX_OUTPUT, Medium, Transcript, Typist, Warning};

/// How often a program may be told that the input has ended.
const MAX_ENDS_OF_INPUT: usize = 100;

pub struct TranscriptBuilder {
    typist: Box<dyn Typist>,
    transcript: Transcript,
}

impl TranscriptBuilder {
    pub fn new(medium: Medium, typist: Box<dyn Typist>) -> Self {
        // Room for a typical session, which then never has to grow.
        let actions = Actions {
            input: String::with_capacity(256),
            lines: Vec::with_capacity(32),
            ..Actions::default()
        };
        let transcript = Transcript {
            output: Vec::with_capacity(8192),
            medium,
            actions,
            ending: Ending::Exited(0),
            files: Vec::new(),
            sandbox_paths: Vec::new(),
            warnings: BTreeSet::new(),
        };
        Self { typist, transcript }
    }

    pub fn so_far(&self) -> &Transcript {
        &self.transcript
    }

    pub fn warn(&mut self, warning: Warning) {
        self.transcript.warnings.insert(warning);
    }

    pub fn add_output(&mut self, bytes: &[u8]) -> Result<(), Broken> {
        let output = &mut self.transcript.output;
        let room = MAX_OUTPUT - output.len();
        output.extend_from_slice(&bytes[..bytes.len().min(room)]);
        self.typist.watch(&self.transcript);
        if bytes.len() > room { Err(Broken::PrintsWithoutEnd) } else { Ok(()) }
    }

    /// The next line with its LF, or `None` at the end of input. The caller sees to the echo.
    pub fn next_line(&mut self, echo: Echo) -> Result<Option<&str>, Broken> {
        let transcript = &mut self.transcript;
        let place = transcript.output.len();
        if transcript.actions.ends_of_input.is_empty()
            && let Some(line) = self.typist.next_line(transcript, echo)
        {
            return Ok(Some(transcript.actions.add_line(line, place, echo)));
        }
        transcript.actions.ends_of_input.push(place);
        if transcript.actions.ends_of_input.len() > MAX_ENDS_OF_INPUT {
            return Err(Broken::AsksWithoutEnd);
        }
        Ok(None)
    }

    pub fn finish(mut self, ending: Ending) -> Transcript {
        self.transcript.actions.lines_not_read = self.typist.finish(&self.transcript);
        self.transcript.ending = ending;
        self.transcript
    }
}
