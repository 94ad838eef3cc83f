//! Keeps what a person has pressed, and how the program took it, to be saved as a session.
//!
//! The waiter holds each key back until a replay would send it, so that the recording shows what
//! its replay will.

use std::rc::Rc;
use std::time::Duration;

use super::halt::Halt;
use super::link::Link;
use super::secrecy::{LastWindow, Secrecy};
use crate::harness::screen::{Code, Key, Modes, Window};
use crate::harness::transcript::presses::{self, Opening, Press};
use crate::harness::transcript::{
    Action, AtEnd, Done, Ending, Form, Manner, Stroke, TranscriptBuilder, Warning,
};

/// A program that reads but never rests gets a key after this time, so that it can be used.
const LONGEST_DELAY: Duration = Duration::from_secs(2);
/// Once a key has been forced on a program, the next ones wait only this long.
const DELAY_WHILE_RESTLESS: Duration = Duration::from_millis(30);
/// Under the clock a key comes at a multiple of this, so that the waits of a recording are round.
pub const GRAIN: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Person {
    /// Whether the person has asked to stop, once the keys that they have pressed are sent.
    pub is_leaving: bool,
    /// Whether the last key was sent although the program was not waiting.
    pub is_restless: bool,
    /// Only a run under the clock has an opening, and only its presses have waits.
    pub opening: Option<Opening>,
    pub pressed_at: Duration,
    presses: Vec<Press>,
    /// The window before the last press, unless the terminal was gathering a line.
    before: Option<Rc<Window>>,
    secrecy: Secrecy,
    forced_keys: usize,
}

impl Person {
    /// Notes a stroke that is about to be sent. `by_text` are the other ways to write a gesture.
    pub fn note_press(
        &mut self,
        link: &Link,
        stroke: &Stroke,
        by_text: Vec<Stroke>,
        modes: Modes,
        sight: Option<LastWindow>,
    ) {
        self.before = if modes.gathers_lines { None } else { link.model.window() };
        let number = self.presses.len();
        self.presses.push(Press {
            stroke: stroke.clone(),
            by_text,
            place: link.output().len(),
            echo: modes.echo(),
            was_text: presses::is_editing(stroke),
            is_secret: false,
            begins_chord: false,
            wait: None,
        });
        if let Some(LastWindow { window, .. }) = sight {
            let sight = LastWindow { window, is_drawn: true };
            for press in self.secrecy.before_input(Some((stroke, modes.echo())), number, sight) {
                self.presses[press].is_secret = true;
            }
        }
        self.forced_keys += usize::from(self.is_restless);
    }

    /// A replay must let the program's time pass up to `now`, when it ended by itself.
    pub fn note_end(&mut self, now: Duration) {
        let length = rounded_up(now - self.pressed_at);
        if self.opening.is_some() && !length.is_zero() {
            self.note_wait(length);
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

    /// Gives the stroke that the person has pressed and the program has not yet got.
    pub fn next_stroke(&self, link: &Link) -> Option<Stroke> {
        match link.builder.driver.peek(0) {
            Some(Action::Press(stroke)) => Some(stroke.clone()),
            _ => None,
        }
    }

    pub fn last_key(&self) -> Option<Key> {
        self.presses.last()?.stroke.key()
    }

    /// Tells how long a key may be held back. A program that is starting or at work may throw away
    /// what is typed, so it gets its `timeout` unless the key is urgent.
    pub fn longest_delay(&self, is_urgent: bool, timeout: Duration) -> Duration {
        match (self.is_restless, is_urgent || self.is_leaving) {
            (true, _) => DELAY_WHILE_RESTLESS,
            (false, true) => LONGEST_DELAY,
            (false, false) => LONGEST_DELAY.max(timeout),
        }
    }

    /// Naps, and reads the person's keyboard if that ends the nap.
    pub fn nap(&mut self, link: &mut Link, longest: Option<Duration>) -> Result<(), Halt> {
        if link.nap_or_key(longest, !self.is_leaving)? {
            let mut warnings = Vec::new();
            let may_go_on = link.builder.driver.read_keyboard(&mut warnings);
            self.is_leaving = !may_go_on.map_err(Halt::Failed)?;
            warnings.into_iter().for_each(|warning| link.builder.warn(warning));
        }
        Ok(())
    }

    /// Notes how much of the program's time has passed since the last press, or since the start.
    pub fn note_wait(&mut self, wait: Duration) {
        match (self.presses.last_mut(), &mut self.opening) {
            (Some(last), _) => last.wait = Some(wait),
            (None, Some(opening)) => opening.length = wait,
            (None, None) => {}
        }
    }

    /// Notes that the next key must join the last one's step.
    pub fn note_chord(&mut self) {
        if let Some(last) = self.presses.last_mut() {
            (last.begins_chord, self.is_restless) = (true, false);
        }
    }

    /// Notes whether the program has shown the last key as text.
    pub fn note_how_taken(&mut self, link: &Link) {
        if let (Some(last), Some(before)) = (self.presses.last_mut(), &self.before)
            && presses::is_editing(&last.stroke)
        {
            let typed = last.stroke.key().and_then(Key::text);
            last.was_text = link.model.window().is_some_and(|now| now.took_as_text(before, typed));
        }
    }

    /// The screen before an Enter may go into the golden, so an Enter does not continue a step.
    pub fn is_step_continued_by(&self, next: Option<&Stroke>) -> bool {
        self.presses.last().zip(next).is_some_and(|(last, next)| {
            next.key().is_none_or(|key| key.code != Code::Enter) && last.is_continued_by(next)
        })
    }
}

pub fn rounded_up(time: Duration) -> Duration {
    Duration::from_nanos(time.as_nanos().next_multiple_of(GRAIN.as_nanos()) as u64)
}
