//! Looks out for the text of a `<wait>` from the key before it on, in case it only passes by.

use std::time::Duration;

use crate::harness::screen::TerminalModel;
use crate::harness::transcript::Glimpse;

pub struct Awaited {
    text: Box<str>,
    since: Duration,
    shown_at: Option<Duration>,
    glimpse: Option<Glimpse>,
}

impl Awaited {
    pub fn new(text: &str, now: Duration) -> Self {
        Self { text: text.into(), since: now, shown_at: None, glimpse: None }
    }

    pub fn look_at(&mut self, model: &TerminalModel, now: Duration) {
        let time = now - self.since;
        if model.shows(&self.text) {
            self.shown_at.get_or_insert(time);
        } else if let Some(came) = self.shown_at.take() {
            self.glimpse = Some(Glimpse { came, went: time });
        }
    }

    pub fn is_for(&self, text: &str) -> bool {
        *self.text == *text
    }

    pub fn is_shown(&self) -> bool {
        self.shown_at.is_some()
    }

    /// Tells when `text` was to be seen, if it is this one and has gone again.
    pub fn glimpse_of(&self, text: &str) -> Option<Glimpse> {
        self.glimpse.filter(|_| self.is_for(text))
    }
}
