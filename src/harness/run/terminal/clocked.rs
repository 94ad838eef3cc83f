//! Lets a program's time pass under the clock, up to where the next key or frame belongs.

use std::time::Duration;

use super::dialogue::Dialogue;
use super::halt::Halt;
use super::waiting::patience::{BETWEEN_CLOCKED_LOOKS, HORIZON};
use super::waiting::{Asked, Move, Passage, WaitGoal, is_polling};
use crate::harness::os::clock::Rest;
use crate::harness::transcript::{Broken, Doubt, Limit, Stall};

/// What time goes on for, once the fixed length has passed.
#[derive(Clone, Copy)]
pub enum Until<'a> {
    Nothing,
    /// The program has read what was typed.
    Taken,
    /// It has also turned to the terminal for more.
    Turned {
        asked: Asked,
        next_is_signal: bool,
    },
    Shown(&'a str),
}

pub fn pass(dialogue: &mut Dialogue, length: Duration, until: Until) -> Result<(), Halt> {
    let asked = if let Until::Turned { asked, .. } = until { asked } else { Asked::Keys };
    dialogue.begin_wait(WaitGoal::FRAME, asked);
    let began = dialogue.link.program_time();
    let earliest_end = began + length;
    let mut passage = Passage::until(earliest_end);
    // The last time that all its threads slept, and the real time of that.
    let mut last_rest: Option<(Rest, Duration)> = None;
    let mut still_true: Option<Rest> = None;
    loop {
        let rest = match still_true.take() {
            Some(rest) => Some(rest),
            None => dialogue.look_for_rest()?,
        };
        if let Some(rest) = rest {
            let real = dialogue.link.timeout.used();
            last_rest = Some((rest, real));
            let is_there = passage.is_time_up(&rest)
                && has_reached(dialogue, until, &rest, rest.now - earliest_end)?;
            if rest.request.is_some() {
                dialogue.note_doubt(Doubt::Connection);
            }
            match passage.next_move(&rest, is_there, real) {
                Move::Done => {
                    // Even if no time has passed, the program has slept, and so is not spinning.
                    dialogue.link.advance_to(rest.now)?;
                    return dialogue.update_window();
                }
                Move::AdvanceTo(now) => {
                    dialogue.link.advance_to(now)?;
                    let wakes_none = rest.next_due.is_none_or(|due| due > now);
                    still_true = wakes_none.then_some(Rest { now, ..rest });
                }
                Move::Hold => dialogue.note_asleep(),
                Move::GiveUp => {
                    let limit = match rest.next_due {
                        Some(_) => Limit::Day,
                        None => Limit::NoTimer(rest.now - began),
                    };
                    return Err(Broken::Stalled(never_reached(until, limit)).into());
                }
            }
        }
        if still_true.is_none() {
            dialogue.link.nap(BETWEEN_CLOCKED_LOOKS)?;
        }
        if dialogue.link.timeout.check().is_err() {
            let limit = dialogue.link.timeout.limit;
            let stall = match last_rest.filter(|(_, real)| *real > limit / 2) {
                None => Stall::NeverSleeps(limit, dialogue.busiest_process()),
                Some((rest, _)) if rest.request.is_some() => Stall::AwaitsOutside(limit),
                Some((rest, _)) if rest.now < earliest_end => Stall::TooManyTimers(limit),
                Some((rest, _)) => {
                    never_reached(until, Limit::Timeout { real: limit, own: rest.now - began })
                }
            };
            return Err(Broken::Stalled(stall).into());
        }
    }
}

/// `overtime` has passed since the fixed length.
fn has_reached(
    dialogue: &mut Dialogue,
    until: Until,
    rest: &Rest,
    overtime: Duration,
) -> Result<bool, Halt> {
    let link = &mut dialogue.link;
    let (asked, next_is_signal) = match until {
        Until::Nothing => return Ok(true),
        Until::Shown(text) => return Ok(link.model.shows(text)),
        _ if link.is_output_stopped()? => return Ok(true),
        Until::Taken => return Ok(!link.pty.has_unread_input()?),
        Until::Turned { asked, next_is_signal } => (asked, next_is_signal),
    };
    let has_turned = !link.pty.has_unread_input()? && (link.is_reading() || is_polling(rest));
    let sleeps_for_good = rest.next_due.is_none() && rest.request.is_none();
    if !has_turned {
        // Ctrl-C is for that.
        return Ok(sleeps_for_good && next_is_signal);
    }
    // A thread that is always reading can hide work, so `prompt` has a say.
    if asked == Asked::NewLine && dialogue.is_at_prompt()? == Some(false) {
        if !sleeps_for_good && overtime < HORIZON {
            return Ok(false);
        }
        dialogue.note_doubt(Doubt::PromptDiffers);
    }
    Ok(true)
}

fn never_reached(until: Until, limit: Limit) -> Stall {
    match until {
        Until::Shown(text) => Stall::NeverShows(text.to_owned(), limit),
        Until::Taken => Stall::NeverTakesKey(limit),
        Until::Turned { .. } | Until::Nothing => Stall::NeverTurns(limit),
    }
}
