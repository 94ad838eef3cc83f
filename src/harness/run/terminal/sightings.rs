//! Notes whether the text of each `<wait not>` in a step has shown, however briefly.

use crate::harness::screen::TerminalModel;
use crate::harness::transcript::Expectation;

const ESC: u8 = 0x1b;

#[derive(Default)]
pub struct Sightings {
    unseen: Vec<Expectation>,
    seen: Vec<Expectation>,
}

impl Sightings {
    /// Looks out for a text that is to go from now on, beginning with the window as it is.
    pub fn add(&mut self, awaited: &Expectation, model: &TerminalModel) {
        if !awaited.is_wanted && !self.unseen.contains(awaited) {
            self.unseen.push(awaited.clone());
            self.look_at(model);
        }
    }

    pub fn forget(&mut self, awaited: &Expectation) {
        self.seen.retain(|seen| seen != awaited);
    }

    pub fn has_seen(&self, awaited: &Expectation) -> bool {
        self.seen.contains(awaited)
    }

    pub fn look_at(&mut self, model: &TerminalModel) {
        if let Some(window) = self.unseen.first().and_then(|_| model.window()) {
            self.seen.extend(self.unseen.extract_if(.., |awaited| awaited.is_in(&window)));
        }
    }

    /// Tells how much of `output` can be drawn before the next look. That comes before anything that
    /// could take a text away, so what is seen does not depend on how the output was cut into reads.
    pub fn safe_length_of(&self, output: &[u8]) -> usize {
        let may_take_away = |at: &usize| match output[*at..] {
            [ESC, b'[', ref rest @ ..] => {
                rest.iter().find(|byte| byte.is_ascii_alphabetic()) != Some(&b'm')
            }
            [byte, ..] => byte.is_ascii_control(),
            [] => false,
        };
        let first = self.unseen.first().and_then(|_| (1..output.len()).find(may_take_away));
        first.unwrap_or(output.len())
    }
}
