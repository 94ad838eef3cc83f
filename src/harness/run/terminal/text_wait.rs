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
    match texts.iter().find(|text| !dialogue.link.model.shows(text)) {
        Some(text) => passed_by(dialogue, text).unwrap_or(Broken::EndedUnshown(text.into())).into(),
        None => halt,
    }
}

fn passed_by(dialogue: &Dialogue, text: &str) -> Option<Broken> {
    Some(Broken::PassedBy(text.to_owned(), dialogue.awaited.as_ref()?.glimpse_of(text)?))
}
