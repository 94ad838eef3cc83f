//! `<expect>`: breaks the run unless the frame, after the filters, agrees.

use super::dialogue::Dialogue;
use super::secrecy;
use crate::harness::render;
use crate::harness::support::error::Error;
use crate::harness::transcript::{Broken, Expectation, KeyStep, Stroke};

pub fn check(dialogue: &Dialogue, expectation: &Expectation) -> Result<(), Broken> {
    let window = dialogue.link.model.window().ok_or_else(Error::bug)?;
    let frame = dialogue.link.model.scrolled().above(&window)?;
    let unshowable = &dialogue.link.builder.so_far().unshowable;
    let shown = render::filtered_window(&frame, &dialogue.session.settings, unshowable)?;
    expectation.check_in(&shown).map_err(Broken::Unmet)
}

/// For a program that has ended, with the `rest` of a step and the driver's later steps to come.
/// Its last screen answers the expectations that are next. One behind a key must not pass unchecked.
pub fn check_after_the_end(dialogue: &mut Dialogue, rest: Vec<Stroke>) -> Result<(), Broken> {
    let later: Vec<KeyStep> = dialogue.link.builder.driver.coming_steps().cloned().collect();
    let steps = [(None, &rest)].into_iter().chain(later.iter().map(|it| (Some(it), &it.strokes)));
    let mut is_behind_a_key = false;
    for (step, strokes) in steps {
        let mut included = None;
        for stroke in strokes {
            let checked = match stroke {
                Stroke::Expect(_) if is_behind_a_key => Err(Broken::Unmet(Error::new(
                    format_args!("the program ended before the keys that lead to <{stroke}>"),
                    "see why it ended early, or take out what comes after its end",
                ))),
                Stroke::Expect(expectation) => check(dialogue, expectation),
                Stroke::From { place, .. } => {
                    included = Some(place.clone());
                    Ok(())
                }
                _ => Ok(()),
            };
            is_behind_a_key |= stroke.acts() && !stroke.is_wait();
            if checked.is_err() {
                if let Some(step) = step {
                    dialogue.link.builder.log_failed(step);
                    if secrecy::may_hold_one(step.strokes.iter(), false) {
                        dialogue.link.builder.actions().hide_last_step();
                    }
                }
                included
                    .into_iter()
                    .for_each(|it| dialogue.link.builder.actions().set_included(it));
                return checked;
            }
        }
    }
    Ok(())
}
