//! Lets a person use the program. Each key is held back until a replay would send it, so that the
//! recording shows what its replay will.

use std::time::Duration;

use super::dialogue::{Asked, Dialogue};
use super::keys::{raises_signal, want_after};
use super::link::{Halt, Step};
use super::pty::InputMode;
use super::secrecy::Secrecy;
use super::waiting::{Before, Want};
use crate::harness::screen::{Code, Key, Window};
use crate::harness::transcript::presses::{self, Press};
use crate::harness::transcript::{
    Action, AtEnd, Done, Ending, Form, Manner, TranscriptBuilder, Warning,
};

/// No key is held back for longer by a program that reads but never rests, so that it can be used.
const LONGEST_DELAY: Duration = Duration::from_secs(2);
/// The same once that has happened.
const DELAY_WHILE_RESTLESS: Duration = Duration::from_millis(30);

#[derive(Default)]
pub struct Attended {
    /// Whether the person has asked to stop, once the keys that they have pressed are sent.
    is_leaving: bool,
    presses: Vec<Press>,
    /// The window before the last press, unless the terminal was gathering a line.
    before: Option<Window>,
    secrecy: Secrecy,
    /// Whether the last key was sent although the program was not waiting.
    is_restless: bool,
    forced_keys: usize,
}

impl Attended {
    pub fn press(&mut self, dialogue: &mut Dialogue, key: Key, mode: InputMode) -> Step<()> {
        self.before = if mode.gathers_lines { None } else { dialogue.window() };
        let place = dialogue.link.output().len();
        let was_text = presses::is_editing(key);
        let number = self.presses.len();
        self.presses.push(Press { key, place, echo: mode.echo, was_text, is_secret: false });
        if let Some(window) = dialogue.watch.window() {
            let secret = self.secrecy.before_key(Some((key, mode.echo)), number, window);
            self.presses[secret].iter_mut().for_each(|press| press.is_secret = true);
        }
        self.forced_keys += usize::from(self.is_restless);
        dialogue.link.press(key)
    }

    /// If a person was the driver, tells `builder` what they typed.
    pub fn finish(self, builder: &mut TranscriptBuilder, ending: &Ending, at_end: AtEnd) {
        let Manner::Presses { allows_lines } = builder.driver.manner() else { return };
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
            _ => builder.set_actions(presses::as_steps(&self.presses), Form::Frames),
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
    pub fn wait_for_both(&mut self, dialogue: &mut Dialogue) -> Step<()> {
        let mut want = self.presses.last().map_or(Want::FRAME, |last| want_after(last.key));
        dialogue.begin_wait(want, Asked::Keys);
        // How long the next key may be held back, and since when.
        let mut held: Option<(Duration, Duration)> = None;
        let mut is_at_rest = false;
        loop {
            let next = match dialogue.link.builder.driver.peek(0) {
                Some(Action::Press(key)) => Some(key),
                _ => None,
            };
            let has_come = next.is_some() || self.is_leaving;
            let nap = if is_at_rest && !has_come { None } else { Some(dialogue.nap_time()) };
            want.next_is_signal = next.is_some_and(raises_signal);
            dialogue.change_want(want);
            let is_ready = dialogue.is_ready()?;
            if is_ready {
                self.note_how_taken(dialogue);
            }
            let now = dialogue.link.clock.now();
            let longest = self.longest_delay(dialogue, next)?;
            // A key that was typed ahead has waited long, but the program's time begins only now.
            if has_come && held.is_none_or(|(delay, _)| delay != longest) {
                held = Some((longest, now));
            }
            self.is_restless &= !is_ready;
            let is_enough = want.before == Before::Frame || self.continues_step(next);
            if has_come && is_ready && is_enough {
                return Ok(());
            }
            if held.is_some_and(|(delay, since)| now - since > delay) {
                self.is_restless = true;
                return Ok(());
            }
            is_at_rest = is_ready && want.before == Before::Frame;
            if is_ready {
                want.before = Before::Frame;
            }
            let nap = if is_at_rest { nap } else { Some(dialogue.nap_time()) };
            let keyboard = (!self.is_leaving).then_some(rustix::stdio::stdin());
            if dialogue.link.nap(nap, keyboard)? {
                self.is_leaving =
                    !dialogue.link.builder.driver.read_keyboard().map_err(Halt::Failed)?;
            }
        }
    }

    /// A program that is starting or at work may throw away what is typed, so it gets its timeout.
    fn longest_delay(&self, dialogue: &Dialogue, next: Option<Key>) -> Step<Duration> {
        let is_urgent = self.is_leaving || next.is_some_and(raises_signal);
        let takes_keys = !dialogue.link.pty.input_mode()?.gathers_lines;
        Ok(match (self.is_restless, is_urgent || takes_keys) {
            (true, _) => DELAY_WHILE_RESTLESS,
            (false, true) => LONGEST_DELAY,
            (false, false) => LONGEST_DELAY.max(dialogue.link.timeout),
        })
    }

    fn note_how_taken(&mut self, dialogue: &Dialogue) {
        if let (Some(last), Some(before)) = (self.presses.last_mut(), &self.before)
            && presses::is_editing(last.key)
        {
            let now = dialogue.window();
            last.was_text = now.is_some_and(|now| now.took_as_text(before, last.key.text()));
        }
    }

    /// The screen before an Enter may go into the golden, so it needs the wait of a frame.
    fn continues_step(&self, next: Option<Key>) -> bool {
        match (self.presses.last(), next) {
            (Some(last), Some(key)) => key.code != Code::Enter && last.is_continued_by(key),
            _ => false,
        }
    }
}
