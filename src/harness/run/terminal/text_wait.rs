//! `<wait "text">`: goes on once the text is to be seen while the program is waiting.

use std::time::Duration;

use super::dialogue::{Asked, Dialogue};
use super::link::{Halt, Step};
use super::waiting::{Decision, Want};
use crate::harness::screen::Emulator;
use crate::harness::transcript::{Broken, Glimpse};

/// A text that is looked out for from the key before its `<wait>` on, in case it only passes by.
pub struct Awaited {
    text: Box<str>,
    since: Duration,
    /// How much output there was at the last look.
    output_seen: Option<usize>,
    shown_at: Option<Duration>,
    glimpse: Option<Glimpse>,
}

impl Awaited {
    pub fn new(text: &str, now: Duration) -> Self {
        Self { text: text.into(), since: now, output_seen: None, shown_at: None, glimpse: None }
    }

    pub fn look_at(&mut self, emulator: &Emulator, output: usize, now: Duration) {
        if self.output_seen.replace(output) == Some(output) {
            return;
        }
        let time = now - self.since;
        if emulator.window().shows(&self.text) {
            self.shown_at.get_or_insert(time);
        } else if let Some(came) = self.shown_at.take() {
            self.glimpse = Some(Glimpse { came, went: time });
        }
    }
}

pub fn wait_for_text(dialogue: &mut Dialogue, text: &str, want: Want) -> Step<()> {
    dialogue.begin_wait(want, Asked::Keys);
    loop {
        dialogue.link.nap(Some(dialogue.nap_time()), None)?;
        // The text says when, so this is no guess.
        if dialogue.look()? != Decision::Wait && shows(dialogue, text) {
            return Ok(());
        }
        match dialogue.check_time() {
            Err(_) if !shows(dialogue, text) => {
                let timed_out = Broken::NeverShown(text.to_owned(), dialogue.link.timeout);
                return Err(passed_by(dialogue, text).unwrap_or(timed_out).into());
            }
            in_time => in_time?,
        }
    }
}

/// A program that has ended with waits to come is broken, unless its last screen has their texts.
pub fn after_the_end(dialogue: &mut Dialogue, halt: Halt, texts: &[String]) -> Halt {
    let Halt::Ended(status) = halt else { return halt };
    // A crash says more than a wait that it has cut short.
    if texts.is_empty() || dialogue.link.ending_of(status).broken().is_some() {
        return halt;
    }
    if let Err(later) = dialogue.hear_out_survivors() {
        return later;
    }
    let window = dialogue.window();
    match texts.iter().find(|text| !window.as_ref().is_some_and(|window| window.shows(text))) {
        Some(text) => passed_by(dialogue, text).unwrap_or(Broken::EndedUnshown(text.into())).into(),
        None => halt,
    }
}

fn shows(dialogue: &Dialogue, text: &str) -> bool {
    dialogue.window().is_some_and(|window| window.shows(text))
}

fn passed_by(dialogue: &Dialogue, text: &str) -> Option<Broken> {
    let awaited = dialogue.awaited.as_ref().filter(|awaited| *awaited.text == *text)?;
    Some(Broken::PassedBy(text.to_owned(), awaited.glimpse?))
}
