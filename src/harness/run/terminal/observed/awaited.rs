//! Looks out for the text of a `<wait>` from the key before it on, in case it only passes by.

use std::time::Duration;

use crate::harness::run::terminal::link::Link;
use crate::harness::transcript::{Expectation, Glimpse};

pub struct Awaited {
    text: Expectation,
    since: Duration,
    shown_at: Option<Duration>,
    glimpse: Option<Glimpse>,
}

impl Awaited {
    pub fn new(text: &Expectation, now: Duration) -> Self {
        Self { text: text.clone(), since: now, shown_at: None, glimpse: None }
    }

    pub fn look_at(&mut self, link: &Link, now: Duration) {
        let time = now - self.since;
        if link.shows(&self.text) {
            self.shown_at.get_or_insert(time);
        } else if let Some(came) = self.shown_at.take() {
            self.glimpse = Some(Glimpse { came, went: time });
        }
    }

    pub fn is_for(&self, text: &Expectation) -> bool {
        self.text == *text
    }

    pub fn is_shown(&self) -> bool {
        self.shown_at.is_some()
    }

    /// Tells when `text` was to be seen, if it is this one and has gone again.
    pub fn glimpse_of(&self, text: &Expectation) -> Option<Glimpse> {
        self.glimpse.filter(|_| self.is_for(text) && text.is_wanted)
    }
}
