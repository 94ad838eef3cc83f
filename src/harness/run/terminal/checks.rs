//! Checks an `<expect>` and `forbid` against the filtered frame, and what is left of a session against
//! the last screen of a program that has ended.

use super::link::Link;
use super::secrecy;
use super::waiter::Waiter;
use crate::harness::render;
use crate::harness::screen::Window;
use crate::harness::support::error::{Error, OrBug};
use crate::harness::transcript::{Broken, Expectation, KeyStep, Stroke, match_in};

/// Breaks the run unless the frame agrees.
pub fn expectation(link: &Link, expectation: &Expectation) -> Result<(), Broken> {
    expectation.check_in(&filtered_frame(link)?).map_err(Broken::Unmet)
}

/// Breaks the run if the frame has what `forbid` names.
pub fn nothing_forbidden(link: &Link) -> Result<(), Broken> {
    let bans = &link.session.settings.forbid;
    if bans.is_empty() {
        return Ok(());
    }
    let frame = filtered_frame(link)?;
    let broken = bans.iter().find_map(|ban| Some(ban.broken_by(match_in(&frame, &ban.pattern)?)));
    broken.map_or(Ok(()), Err)
}

fn filtered_frame(link: &Link) -> Result<Window, Error> {
    let frame = link.model.scrolled().above(&*link.model.window().or_bug()?)?;
    render::filtered_window(&frame, &link.session.settings, &link.builder.so_far().unshowable)
}

/// A `<wait>` that a program did not come to must be met by the last screen.
pub fn text_at_the_end(
    link: &Link,
    waiter: &dyn Waiter,
    awaited: &Expectation,
) -> Result<(), Broken> {
    if link.shows(awaited) {
        return Ok(());
    }
    Err(match waiter.glimpse_of(awaited) {
        Some(glimpse) => Broken::PassedBy(awaited.in_words(), glimpse),
        None => Broken::EndedUnshown(link.missed(awaited)),
    })
}

/// Checks a step that is given only after the end. The last screen can still answer a wait for a
/// text, or an expectation.
pub fn late_step(link: &Link, waiter: &dyn Waiter, step: &KeyStep) -> Result<(), Broken> {
    step.strokes.iter().try_for_each(|stroke| match stroke {
        Stroke::Expect(expected) => expectation(link, expected),
        Stroke::WaitFor(text) => text_at_the_end(link, waiter, text),
        _ if stroke.acts() => Err(Broken::Unmet(Error::new(
            "the program has ended, so it can take no further step",
            "see on its last screen why it ended",
        ))),
        _ => Ok(()),
    })
}

/// Checks the expectations in the `rest` of a step and in the driver's later steps. The last screen
/// answers those that are next, and one behind a key must not pass unchecked.
pub fn expectations_at_the_end(link: &mut Link, rest: Vec<Stroke>) -> Result<(), Broken> {
    let later: Vec<KeyStep> = link.builder.driver.coming_steps().cloned().collect();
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
                Stroke::Expect(expected) => expectation(link, expected),
                // Its status may be a check too.
                Stroke::Run(_) => Err(Broken::Unmet(Error::new(
                    "the program ended before a <run>, which needs it alive",
                    "see why it ended early; to see what it has left behind, use `files`",
                ))),
                Stroke::From { place, .. } => {
                    included = Some(place.clone());
                    Ok(())
                }
                _ => Ok(()),
            };
            is_behind_a_key |= stroke.acts() && !stroke.is_wait();
            if checked.is_err() {
                if let Some(step) = step {
                    link.builder.log_failed(step);
                    if secrecy::may_hold_one(step.strokes.iter(), false) {
                        link.builder.actions().hide_last_step();
                    }
                }
                included.into_iter().for_each(|it| link.builder.actions().set_included(it));
                return checked;
            }
        }
    }
    Ok(())
}
