//! Holds a person's key back until a replay without the clock would send it.

use std::time::Duration;

use super::Observed;
use super::rule::{Asked, Before, Decision, Skips, WaitGoal};
use crate::harness::run::terminal::halt::Halt;
use crate::harness::run::terminal::link::Link;
use crate::harness::run::terminal::person::Person;
use crate::harness::screen::Key;
use crate::harness::transcript::Stroke;

impl Observed {
    pub(super) fn hold_key_back(
        &mut self,
        link: &mut Link,
        person: &mut Person,
    ) -> Result<(), Halt> {
        let mut goal = WaitGoal::after(person.last_key());
        let may_be_a_chord = goal.before == Before::Key;
        self.begin_wait(link, goal, Asked::Keys);
        // This is how long the next key may be held back, and since when.
        let mut held: Option<(Duration, Duration)> = None;
        let mut has_frame = false;
        loop {
            let next = person.next_stroke(link);
            let has_come = next.is_some() || person.is_leaving;
            let nap = if has_frame && !has_come { None } else { Some(self.pace.nap()) };
            goal.next_is_signal =
                next.as_ref().and_then(Stroke::key).is_some_and(Key::raises_signal);
            if may_be_a_chord && next.is_some() && self.is_amid_a_chord(link)? {
                person.note_chord();
                return Ok(());
            }
            self.change_goal(goal);
            let is_ready = self.is_ready(link)?;
            if is_ready {
                person.note_how_taken(link);
            }
            let now = link.real_time();
            let is_urgent = goal.next_is_signal || !link.pty.modes()?.gathers_lines;
            let longest = person.longest_delay(is_urgent, link.timeout.limit);
            // A key that was typed ahead has waited long, but the program's time begins only now.
            if has_come && held.is_none_or(|(delay, _)| delay != longest) {
                held = Some((longest, now));
            }
            person.is_restless &= !is_ready;
            let is_enough =
                goal.before == Before::Frame || person.is_step_continued_by(next.as_ref());
            if has_come && is_ready && is_enough {
                return Ok(());
            }
            if held.is_some_and(|(delay, since)| now - since > delay) {
                person.is_restless = true;
                return Ok(());
            }
            has_frame = is_ready && goal.before == Before::Frame;
            if is_ready {
                goal.before = Before::Frame;
            }
            person.nap(link, if has_frame { nap } else { Some(self.pace.nap()) })?;
        }
    }

    /// Whether only a long timer keeps the program from being ready. A person does not wait for
    /// that, so their next key joins the step, where a replay does not wait either.
    fn is_amid_a_chord(&mut self, link: &mut Link) -> Result<bool, Halt> {
        self.change_goal(WaitGoal { skips: Skips::LongTimers, ..WaitGoal::KEY });
        Ok(self.look(link)? == Decision::Type && self.policy.has_skipped_a_timer())
    }

    fn change_goal(&mut self, goal: WaitGoal) {
        self.policy.change_goal(goal);
        self.goal = goal;
    }
}
