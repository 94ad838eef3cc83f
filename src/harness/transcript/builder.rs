//! Records a run as it happens and holds it to the limits, in memory and on a terminal alike.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{
    Actions, Broken, Echo, Ending, KeyStep, KeySteps, MAX_OUTPUT, Medium, Moment, Size, Timing,
    Transcript, Typist, Warning,
};

/// How often a program may be told that the input has ended.
const MAX_ENDS_OF_INPUT: usize = 100;

pub struct TranscriptBuilder {
    /// `None` where keys are pressed.
    typist: Option<Box<dyn Typist>>,
    transcript: Transcript,
}

impl TranscriptBuilder {
    pub fn new(medium: Medium, screen: Option<Size>) -> Self {
        // Room for a typical session, which then never has to grow.
        let actions = Actions {
            input: String::with_capacity(256),
            lines: Vec::with_capacity(32),
            ..Actions::default()
        };
        let transcript = Transcript {
            output: Vec::with_capacity(8192),
            medium,
            screen,
            actions,
            ending: Ending::Exited(0),
            files: Vec::new(),
            sandbox: None,
            warnings: BTreeSet::new(),
            timing: None,
        };
        Self { typist: None, transcript }
    }

    pub fn take_lines_from(&mut self, typist: Box<dyn Typist>) {
        self.typist = Some(typist);
    }

    pub fn take_keys_from(&mut self, steps: &KeySteps) {
        self.transcript.actions.steps = Some(steps.clone());
    }

    /// For a person's run, whose actions are known only at its end.
    pub fn set_actions(&mut self, actions: Actions) {
        self.transcript.actions = actions;
    }

    pub fn so_far(&self) -> &Transcript {
        &self.transcript
    }

    pub fn warn(&mut self, warning: Warning) {
        self.transcript.warnings.insert(warning);
    }

    pub fn timing(&mut self) -> &mut Timing {
        self.transcript.timing.get_or_insert_default()
    }

    pub fn add_output(&mut self, bytes: &[u8]) -> Result<(), Broken> {
        let output = &mut self.transcript.output;
        let room = MAX_OUTPUT - output.len();
        output.extend_from_slice(&bytes[..bytes.len().min(room)]);
        if let Some(typist) = &mut self.typist {
            typist.watch(&self.transcript);
        }
        if bytes.len() > room { Err(Broken::PrintsWithoutEnd) } else { Ok(()) }
    }

    /// Notes that the screen, if there is one, is looked at or resized now.
    pub fn mark(&mut self, moment: Moment) {
        if self.transcript.screen.is_some() {
            self.transcript.actions.moments.push((self.transcript.output.len(), moment));
        }
    }

    /// The line that `next_line` will give, if that is known already.
    pub fn peek(&self) -> Option<&str> {
        self.typist.as_ref()?.peek()
    }

    /// The next line with its LF, or `None` at the end of input. The caller sees to the echo.
    pub fn next_line(&mut self, echo: Echo) -> Result<Option<&str>, Broken> {
        let transcript = &mut self.transcript;
        let place = transcript.output.len();
        let mut line = None;
        if let Some(typist) = &mut self.typist
            && transcript.actions.ends_of_input.is_empty()
        {
            line = typist.next_line(transcript, echo);
        }
        if transcript.screen.is_some() {
            let moment = if line.is_some() { Moment::BeforeLine } else { Moment::EndOfInput };
            transcript.actions.moments.push((place, moment));
        }
        if let Some(line) = line {
            return Ok(Some(transcript.actions.add_line(line, place, echo)));
        }
        transcript.actions.ends_of_input.push(place);
        if transcript.actions.ends_of_input.len() > MAX_ENDS_OF_INPUT {
            return Err(Broken::AsksWithoutEnd);
        }
        Ok(None)
    }

    pub fn begin_step(&mut self, step: &KeyStep) {
        self.mark(Moment::BeforeLine);
        self.transcript.actions.add_line(&step.text, self.transcript.output.len(), Echo::Terminal);
    }

    /// Notes that these steps, counting from 0, were typed in secret.
    pub fn hide_steps(&mut self, steps: Range<usize>) {
        for step in &mut self.transcript.actions.lines[steps] {
            step.echo = Echo::Off;
        }
    }

    pub fn finish(mut self, ending: Ending) -> Transcript {
        let actions = &self.transcript.actions;
        self.transcript.actions.lines_not_read = match (&mut self.typist, &actions.steps) {
            (Some(typist), _) => typist.finish(&self.transcript),
            (None, Some(steps)) => steps.len() - actions.lines.len(),
            (None, None) => 0,
        };
        let is_of_keys = self.transcript.actions.steps.is_some();
        let guess = self.transcript.timing.as_ref().and_then(|timing| timing.warning(is_of_keys));
        self.transcript.warnings.extend(guess);
        self.transcript.ending = ending;
        self.transcript
    }
}
