//! Keeps the clock in step with real time, for a person who uses the program. Any rest is a moment
//! that a replay can find again by a wait, so a key may come at any.

use std::time::Duration;

use super::Clocked;
use super::patience::BETWEEN_LOOKS;
use crate::harness::os::clock::Care;
use crate::harness::run::terminal::halt::Halt;
use crate::harness::run::terminal::link::Link;
use crate::harness::run::terminal::person::{GRAIN, Person, rounded_up};
use crate::harness::screen::Key;
use crate::harness::transcript::Stroke;
use crate::harness::transcript::presses::Opening;

/// A program that has fallen further behind than this does not hurry to catch up.
const MOST_BEHIND: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct RealPace {
    /// How much more real time has passed than the program's.
    lost: Duration,
    /// Whether the program has done all that it does before any time passes.
    has_begun: bool,
    /// The program's time at which the next key is to come.
    key_at: Option<Duration>,
}

enum Paced {
    Running,
    /// The program rests for so long, unless a key comes.
    Resting(Duration),
    ReadyForKey,
}

impl Clocked {
    pub(super) fn keep_pace_until_key(
        &mut self,
        link: &mut Link,
        person: &mut Person,
    ) -> Result<(), Halt> {
        link.begin_wait();
        let mut held_since: Option<Duration> = None;
        loop {
            let next = person.next_stroke(link);
            let has_come = person.is_leaving || next.is_some();
            let is_urgent = next.as_ref().and_then(Stroke::key).is_some_and(Key::raises_signal);
            let real = link.real_time();
            let (nap, is_resting) = match self.keep_pace(link, has_come)? {
                Paced::Running => (Some(BETWEEN_LOOKS), false),
                Paced::Resting(nap) => (Some(nap.min(BETWEEN_LOOKS)), true),
                Paced::ReadyForKey => (None, true),
            };
            if person.opening.is_none() && self.pace.has_begun {
                person.opening =
                    Some(Opening { place: link.output().len(), length: Duration::ZERO });
            }
            person.is_restless &= !is_resting;
            held_since = (has_come && !is_resting).then(|| held_since.unwrap_or(real));
            let longest = person.longest_delay(is_urgent, link.timeout.limit);
            let is_forced = held_since.is_some_and(|since| real - since > longest);
            let Some(nap) = nap.filter(|_| !is_forced) else {
                person.is_restless = is_forced;
                break;
            };
            self.nap(link, nap)?;
            person.nap(link, Some(Duration::ZERO))?;
        }
        person.note_how_taken(link);
        person.note_wait(self.clock.now() - person.pressed_at);
        Ok(())
    }

    /// Takes one look, and lets the next timer fire if its time has really come.
    fn keep_pace(&mut self, link: &mut Link, has_key_come: bool) -> Result<Paced, Halt> {
        let Some(rest) = self.look_for_rest(link, Care::Thorough)? else {
            return Ok(Paced::Running);
        };
        let RealPace { lost, has_begun, key_at } = &mut self.pace;
        let real = link.real_time();
        let next_due = rest.next_due.unwrap_or(Duration::MAX);
        if !*has_begun {
            (*has_begun, *lost) = (!next_due.is_zero(), real);
        }
        *lost = real.saturating_sub(next_due.saturating_add(MOST_BEHIND)).max(*lost);
        let felt = real - *lost;
        if has_key_come {
            key_at.get_or_insert(rounded_up(felt.saturating_sub(GRAIN).max(rest.now)));
        }
        if next_due <= key_at.unwrap_or(felt) {
            link.trace.add(format_args!("look: {rest} -> fire the timer"));
            self.clock.advance_to(next_due.max(rest.now))?;
            return Ok(Paced::Resting(Duration::ZERO));
        }
        let Some(key_at) = key_at.take() else {
            return Ok(Paced::Resting(next_due - felt));
        };
        link.trace.add(format_args!("look: {rest} -> ready at {key_at:?}"));
        self.clock.advance_to(key_at)?;
        self.window = link.model.window();
        Ok(Paced::ReadyForKey)
    }
}
