//! `<wait "text">`: goes on once the text is to be seen while the program is waiting.

use std::time::Duration;

use super::dialogue::Dialogue;
use super::halt::Halt;
use super::link::Link;
use super::waiting::{Asked, Decision, WaitGoal};
use crate::harness::transcript::{Broken, Glimpse};

/// A text that is looked out for from the key before its `<wait>` on, in case it only passes by.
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

    pub fn look_at(&mut self, link: &mut Link) {
        let time = link.program_time() - self.since;
        if shows(link, &self.text) {
            self.shown_at.get_or_insert(time);
        } else if let Some(came) = self.shown_at.take() {
            self.glimpse = Some(Glimpse { came, went: time });
        }
    }
}

pub fn wait_for_text(dialogue: &mut Dialogue, text: &str, goal: WaitGoal) -> Result<(), Halt> {
    dialogue.begin_wait(goal, Asked::Keys);
    loop {
        dialogue.link.nap(dialogue.nap_time())?;
        // The text says when, so this is no guess.
        if dialogue.look()? != Decision::Wait && shows(&dialogue.link, text) {
            return Ok(());
        }
        match dialogue.check_time() {
            Err(_) if !shows(&dialogue.link, text) => {
                let timed_out = Broken::NeverShown(text.to_owned(), dialogue.link.timeout.limit);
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
    match texts.iter().find(|text| !shows(&dialogue.link, text)) {
        Some(text) => passed_by(dialogue, text).unwrap_or(Broken::EndedUnshown(text.into())).into(),
        None => halt,
    }
}

fn shows(link: &Link, text: &str) -> bool {
    link.model.window().is_some_and(|window| window.shows(text))
}

fn passed_by(dialogue: &Dialogue, text: &str) -> Option<Broken> {
    let awaited = dialogue.awaited.as_ref().filter(|awaited| *awaited.text == *text)?;
    Some(Broken::PassedBy(text.to_owned(), awaited.glimpse?))
}
