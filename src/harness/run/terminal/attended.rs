//! Lets a person use the program. Each key is held back until a replay would send it, so that the
//! recording shows what its replay will.

use std::rc::Rc;
use std::time::Duration;

use super::dialogue::Dialogue;
use super::halt::Halt;
use super::real_pace::{Paced, RealPace, rounded_up};
use super::secrecy::{Secrecy, Sight};
use super::waiting::patience::{BETWEEN_CLOCKED_LOOKS, longest_delay};
use super::waiting::{Asked, Before, Decision, Skips, WaitGoal};
use super::{aim, send};
use crate::harness::screen::{Code, Key, Modes, Point, Window};
use crate::harness::support::error::Result;
use crate::harness::transcript::presses::{self, Opening, Press, Wait};
use crate::harness::transcript::{
    Action, AtEnd, Done, Ending, Form, Gesture, Manner, Place, Stroke, TranscriptBuilder, Warning,
};

#[derive(Default)]
pub struct Attended {
    /// Whether the person has asked to stop, once the keys that they have pressed are sent.
    is_leaving: bool,
    presses: Vec<Press>,
    /// The window before the last press, unless the terminal was gathering a line.
    before: Option<Rc<Window>>,
    secrecy: Secrecy,
    /// Whether the last key was sent although the program was not waiting.
    is_restless: bool,
    forced_keys: usize,
    /// The rest is for a run under the clock.
    pace: RealPace,
    opening: Option<Opening>,
    pressed_at: Duration,
}

impl Attended {
    pub fn press(
        &mut self,
        dialogue: &mut Dialogue,
        stroke: Stroke,
        modes: Modes,
    ) -> Result<(), Halt> {
        let (aim, by_text) = match &stroke {
            Stroke::Mouse(gesture) => match aimed(dialogue, gesture) {
                Ok(aimed) => aimed,
                Err(error) => {
                    dialogue.link.builder.warn(Warning::NotRecorded(error.cause));
                    return Ok(());
                }
            },
            _ => Default::default(),
        };
        self.before = if modes.gathers_lines { None } else { dialogue.link.model.window() };
        let number = self.presses.len();
        self.presses.push(Press {
            stroke: stroke.clone(),
            by_text,
            place: dialogue.link.output().len(),
            echo: modes.echo(),
            was_text: presses::is_editing(&stroke),
            is_secret: false,
            begins_chord: false,
            wait: None,
        });
        if let Some(window) = dialogue.watch.window() {
            let sight = Sight { window, is_drawn: true };
            for press in self.secrecy.before_input(Some((&stroke, modes.echo())), number, sight) {
                self.presses[press].is_secret = true;
            }
        }
        self.forced_keys += usize::from(self.is_restless);
        let sent = send::input(dialogue, &stroke, aim);
        self.pressed_at = dialogue.link.program_time();
        sent
    }

    /// Under the clock, a replay must let the time pass in which the program ended by itself.
    pub fn note_end(&mut self, dialogue: &mut Dialogue) {
        let length = rounded_up(dialogue.link.program_time() - self.pressed_at);
        if self.opening.is_some() && !length.is_zero() {
            self.note_wait(Wait { length, goes_unsaid: false });
        }
    }

    /// If a person was the driver, tells `builder` what they typed.
    pub fn finish(self, builder: &mut TranscriptBuilder, ending: &Ending, at_end: AtEnd) {
        let Manner::Presses { allows_lines } = builder.driver.manner() else { return };
        let allows_lines = allows_lines && self.opening.is_none();
        let was_stopped = *ending == Ending::Stopped;
        // Lines will do only if their replay ends as the person did.
        match (presses::as_lines(&self.presses).filter(|_| allows_lines), at_end) {
            (Some(lines), AtEnd::EndOfInput) if !was_stopped => {
                builder.set_actions(lines, Form::Scrollback);
            }
            (Some(mut lines), AtEnd::Stop) if lines.end_of_input().is_none() => {
                if was_stopped {
                    lines.add(Done::EndOfInput, "", builder.so_far().output.len());
                }
                builder.set_actions(lines, Form::Scrollback);
            }
            _ => builder.set_actions(presses::as_steps(self.opening, &self.presses), Form::Frames),
        }
        if self.forced_keys > 0 {
            builder.warn(Warning::KeysForced(self.forced_keys));
        }
        let left_over = (0..).map_while(|skipped| builder.driver.peek(skipped)).count();
        if left_over > 0 {
            builder.warn(Warning::KeysLeftOver(left_over));
        }
    }

    /// Waits until the person has pressed a key or is leaving, and the program is ready for that.
    pub fn wait_for_both(&mut self, dialogue: &mut Dialogue) -> Result<(), Halt> {
        let mut goal = WaitGoal::after(self.presses.last().and_then(|last| last.stroke.key()));
        let may_be_a_chord = goal.before == Before::Key;
        dialogue.begin_wait(goal, Asked::Keys);
        if dialogue.link.has_clock() {
            return self.wait_under_clock(dialogue, goal.follows_esc);
        }
        // How long the next key may be held back, and since when.
        let mut held: Option<(Duration, Duration)> = None;
        let mut is_at_rest = false;
        loop {
            let next = next_stroke(dialogue);
            let has_come = next.is_some() || self.is_leaving;
            let nap = if is_at_rest && !has_come { None } else { Some(dialogue.nap_time()) };
            goal.next_is_signal =
                next.as_ref().and_then(Stroke::key).is_some_and(Key::raises_signal);
            if may_be_a_chord && next.is_some() && self.is_amid_a_chord(dialogue)? {
                return Ok(());
            }
            dialogue.change_goal(goal);
            let is_ready = dialogue.is_ready()?;
            if is_ready {
                self.note_how_taken(dialogue);
            }
            let now = dialogue.link.program_time();
            let takes_keys = !dialogue.link.pty.modes()?.gathers_lines;
            let is_urgent = self.is_leaving || goal.next_is_signal || takes_keys;
            let longest = longest_delay(self.is_restless, is_urgent, dialogue.link.timeout.limit);
            // A key that was typed ahead has waited long, but the program's time begins only now.
            if has_come && held.is_none_or(|(delay, _)| delay != longest) {
                held = Some((longest, now));
            }
            self.is_restless &= !is_ready;
            let is_enough = goal.before == Before::Frame || self.continues_step(next);
            if has_come && is_ready && is_enough {
                return Ok(());
            }
            if held.is_some_and(|(delay, since)| now - since > delay) {
                self.is_restless = true;
                return Ok(());
            }
            is_at_rest = is_ready && goal.before == Before::Frame;
            if is_ready {
                goal.before = Before::Frame;
            }
            let nap = if is_at_rest { nap } else { Some(dialogue.nap_time()) };
            self.nap_or_take_keys(dialogue, nap)?;
        }
    }

    /// Whether only a long timer keeps the program from being at rest. A person does not wait for
    /// that, so their next key joins the step, where a replay does not either.
    fn is_amid_a_chord(&mut self, dialogue: &mut Dialogue) -> Result<bool, Halt> {
        dialogue.change_goal(WaitGoal { skips: Skips::LongTimers, ..WaitGoal::KEY });
        let is_amid = dialogue.look()? == Decision::Type && dialogue.has_skipped_a_timer();
        if let Some(last) = self.presses.last_mut().filter(|_| is_amid) {
            (last.begins_chord, self.is_restless) = (true, false);
        }
        Ok(is_amid)
    }

    /// Any moment at which the program sleeps is one that a replay can find again, by a wait.
    fn wait_under_clock(&mut self, dialogue: &mut Dialogue, follows_esc: bool) -> Result<(), Halt> {
        let mut held_since: Option<Duration> = None;
        loop {
            let next = next_stroke(dialogue);
            let has_come = self.is_leaving || next.is_some();
            let is_urgent = self.is_leaving
                || next.as_ref().and_then(Stroke::key).is_some_and(Key::raises_signal);
            let real = dialogue.link.real_time();
            let (nap, is_resting) = match self.pace.keep(dialogue, has_come)? {
                Paced::Running => (Some(BETWEEN_CLOCKED_LOOKS), false),
                Paced::Resting(nap) => (Some(nap.min(BETWEEN_CLOCKED_LOOKS)), true),
                Paced::ReadyForKey => (None, true),
            };
            if self.opening.is_none() && self.pace.has_begun() {
                self.opening =
                    Some(Opening { place: dialogue.link.output().len(), length: Duration::ZERO });
            }
            self.is_restless &= !is_resting;
            held_since = (has_come && !is_resting).then(|| held_since.unwrap_or(real));
            let longest = longest_delay(self.is_restless, is_urgent, dialogue.link.timeout.limit);
            let is_forced = held_since.is_some_and(|since| real - since > longest);
            if nap.is_none() || is_forced {
                self.is_restless = is_forced;
                break;
            }
            self.nap_or_take_keys(dialogue, nap)?;
        }
        self.note_how_taken(dialogue);
        let length = dialogue.link.program_time() - self.pressed_at;
        let is_taken = !dialogue.link.pty.has_unread_input()?;
        self.note_wait(Wait { length, goes_unsaid: length.is_zero() && is_taken && !follows_esc });
        Ok(())
    }

    fn note_wait(&mut self, wait: Wait) {
        match (self.presses.last_mut(), &mut self.opening) {
            (Some(last), _) => last.wait = Some(wait),
            (None, Some(opening)) => opening.length = wait.length,
            (None, None) => {}
        }
    }

    fn nap_or_take_keys(
        &mut self,
        dialogue: &mut Dialogue,
        nap: Option<Duration>,
    ) -> Result<(), Halt> {
        if dialogue.link.nap_or_key(nap, !self.is_leaving)? {
            let builder = &mut dialogue.link.builder;
            let mut warnings = Vec::new();
            self.is_leaving = !builder.driver.read_keyboard(&mut warnings).map_err(Halt::Failed)?;
            warnings.into_iter().for_each(|warning| builder.warn(warning));
        }
        Ok(())
    }

    fn note_how_taken(&mut self, dialogue: &Dialogue) {
        if let (Some(last), Some(before)) = (self.presses.last_mut(), &self.before)
            && presses::is_editing(&last.stroke)
        {
            let now = dialogue.link.model.window();
            let typed = last.stroke.key().and_then(Key::text);
            last.was_text = now.is_some_and(|now| now.took_as_text(before, typed));
        }
    }

    /// The screen before an Enter may go into the golden, so it needs the wait of a frame.
    fn continues_step(&self, next: Option<Stroke>) -> bool {
        self.presses.last().zip(next).is_some_and(|(last, next)| {
            next.key().is_none_or(|key| key.code != Code::Enter) && last.is_continued_by(&next)
        })
    }
}

fn next_stroke(dialogue: &Dialogue) -> Option<Stroke> {
    match dialogue.link.builder.driver.peek(0) {
        Some(Action::Press(stroke)) => Some(stroke.clone()),
        _ => None,
    }
}

/// The cells of a person's gesture, and the same gesture by each text that stands there.
fn aimed(dialogue: &Dialogue, gesture: &Gesture) -> Result<([Point; 2], Vec<Stroke>)> {
    let (model, edition) = (&dialogue.link.model, dialogue.session.settings.edition);
    gesture.kind.check_heard(&model.wishes())?;
    let cells = aim::cells_of(gesture, model, edition)?;
    let is_at_a_thing = gesture.to.is_none() && !gesture.kind.is_wheel();
    let window = model.window().filter(|_| is_at_a_thing);
    let labels = window.map(|window| window.labels_at(cells[0], edition)).unwrap_or_default();
    let by_text = |label: String| {
        Stroke::Mouse(Gesture { at: Place::Text(label, None), ..gesture.clone() }.into())
    };
    Ok((cells, labels.into_iter().map(by_text).collect()))
}
