//! `<wait "text">`: goes on once the text is to be seen while the program is waiting.

use super::dialogue::Dialogue;
use super::halt::Halt;
use super::waiting::{Asked, Decision, WaitGoal};
use crate::harness::transcript::Broken;

pub fn wait_for_text(dialogue: &mut Dialogue, text: &str, goal: WaitGoal) -> Result<(), Halt> {
    dialogue.begin_wait(goal, Asked::Keys);
    loop {
        dialogue.link.nap(dialogue.nap_time())?;
        // The text says when, so this is no guess.
        if dialogue.look()? != Decision::Wait && dialogue.link.model.shows(text) {
            return Ok(());
        }
        match dialogue.check_time() {
            Err(_) if !dialogue.link.model.shows(text) => {
                let timed_out = Broken::NeverShown(text.to_owned(), dialogue.link.timeout.limit);
                return Err(passed_by(dialogue, text).unwrap_or(timed_out).into());
            }
            in_time => in_time?,
        }
    }
}

/// The waits that a program did not come to must have their texts on its last screen.
pub fn check_shown_at_end<'a>(
    dialogue: &Dialogue,
    mut texts: impl Iterator<Item = &'a str>,
) -> Result<(), Broken> {
    match texts.find(|text| !dialogue.link.model.shows(text)) {
        Some(text) => Err(passed_by(dialogue, text).unwrap_or(Broken::EndedUnshown(text.into()))),
        None => Ok(()),
    }
}

fn passed_by(dialogue: &Dialogue, text: &str) -> Option<Broken> {
    Some(Broken::PassedBy(text.to_owned(), dialogue.awaited.as_ref()?.glimpse_of(text)?))
}
