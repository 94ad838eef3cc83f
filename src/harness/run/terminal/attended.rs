//! Lets a person use the program. Each key is held back until a replay would send it, so that the
//! recording shows what its replay will.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::time::Duration;

use super::dialogue::{Asked, Dialogue};
use super::keys::{raises_signal, want_after};
use super::link::{Halt, Step};
use super::secrecy::Secrecy;
use super::waiting::{Before, Want};
use crate::harness::screen::Window;
use crate::harness::transcript::presses::{self, Press};
use crate::harness::transcript::{
    Actions, AtEnd, Code, Ending, Key, Moment, Person, TranscriptBuilder, Warning,
};

/// No key is held back for longer by a program that reads but never rests, so that it can be used.
const LONGEST_DELAY: Duration = Duration::from_secs(2);
/// The same once that has happened.
const DELAY_WHILE_RESTLESS: Duration = Duration::from_millis(30);

pub struct Attended {
    person: Box<dyn Person>,
    /// How much of the output the person has seen.
    shown: usize,
    /// The keys not yet sent, each with the time at which it was pressed.
    queue: VecDeque<(Key, Duration)>,
    /// Whether the person has asked to stop once those are sent.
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
    pub fn new(person: Box<dyn Person>) -> Self {
        Self {
            person,
            shown: 0,
            queue: VecDeque::new(),
            is_leaving: false,
            presses: Vec::new(),
            before: None,
            secrecy: Secrecy::default(),
            is_restless: false,
            forced_keys: 0,
        }
    }

    pub fn relay(&mut self, dialogue: &mut Dialogue) -> Step<Infallible> {
        loop {
            self.wait_for_both(dialogue)?;
            let Some((key, _)) = self.queue.pop_front() else { return Err(Halt::Stopped) };
            let mode = dialogue.link.pty.input_mode()?;
            self.before = if mode.gathers_lines { None } else { dialogue.window() };
            let place = dialogue.link.output().len();
            let was_text = presses::is_editing(key);
            let number = self.presses.len();
            self.presses.push(Press { key, place, echo: mode.echo, was_text, is_secret: false });
            if let Some(window) = dialogue.watch.window() {
                let secret = self.secrecy.before_key(Some(key), number, mode.echo, window);
                self.presses[secret].iter_mut().for_each(|press| press.is_secret = true);
            }
            self.forced_keys += usize::from(self.is_restless);
            dialogue.link.press(key)?;
        }
    }

    /// Shows the last of the output, and tells `builder` what was typed.
    pub fn finish(mut self, builder: &mut TranscriptBuilder, ending: &Ending, at_end: AtEnd) {
        let output = &builder.so_far().output;
        self.person.show(&output[self.shown..]);
        builder.set_actions(self.actions(output, ending, at_end));
        if self.forced_keys > 0 {
            builder.warn(Warning::KeysForced(self.forced_keys));
        }
        if !self.queue.is_empty() {
            builder.warn(Warning::KeysLeftOver(self.queue.len()));
        }
    }

    fn actions(&self, output: &[u8], ending: &Ending, at_end: AtEnd) -> Actions {
        let was_stopped = *ending == Ending::Stopped;
        let lines = presses::as_lines(&self.presses).filter(|_| self.person.allows_lines());
        // Lines will do only if their replay ends as the person did.
        match (lines, at_end) {
            (Some(lines), AtEnd::EndOfInput) if !was_stopped => lines,
            (Some(mut lines), AtEnd::Stop) if lines.ends_of_input.is_empty() => {
                if was_stopped {
                    lines.ends_of_input.push(output.len());
                    lines.moments.push((output.len(), Moment::EndOfInput));
                }
                lines
            }
            _ => presses::as_steps(&self.presses),
        }
    }

    /// Waits until the person has pressed a key or is leaving, and the program is ready for that.
    fn wait_for_both(&mut self, dialogue: &mut Dialogue) -> Step<()> {
        let mut want = self.presses.last().map_or(Want::FRAME, |last| want_after(last.key));
        dialogue.begin_wait(want, Asked::Keys);
        let mut delay = Duration::MAX;
        let mut delay_counts_from = Duration::ZERO;
        let mut is_at_rest = false;
        let mut leaving_since = None;
        loop {
            let next = self.queue.front().copied();
            let has_come = next.is_some() || self.is_leaving;
            let nap = if is_at_rest && !has_come { None } else { Some(dialogue.nap_time()) };
            want.next_is_signal = next.is_some_and(|(key, _)| raises_signal(key));
            dialogue.change_want(want);
            let is_ready = dialogue.is_ready()?;
            self.show(dialogue);
            if is_ready {
                self.note_how_taken(dialogue);
            }
            let now = dialogue.link.clock.now();
            if self.is_leaving {
                leaving_since.get_or_insert(now);
            }
            let since = next.map(|(_, pressed)| pressed).or(leaving_since);
            let longest = self.longest_delay(dialogue, next.map(|(key, _)| key))?;
            // A key that was typed ahead has waited long, but the program's time begins only now.
            if std::mem::replace(&mut delay, longest) != longest {
                delay_counts_from = now;
            }
            let is_overdue = since.is_some_and(|since| now - since.max(delay_counts_from) > delay);
            self.is_restless &= !is_ready;
            let is_enough = want.before == Before::Frame || self.continues_step(next);
            if has_come && is_ready && is_enough {
                return Ok(());
            }
            if is_overdue {
                self.is_restless = true;
                return Ok(());
            }
            is_at_rest = is_ready && want.before == Before::Frame;
            if is_ready {
                want.before = Before::Frame;
            }
            let nap = if is_at_rest { nap } else { Some(dialogue.nap_time()) };
            self.listen(dialogue, nap)?;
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

    fn listen(&mut self, dialogue: &mut Dialogue, nap: Option<Duration>) -> Step<()> {
        let keyboard = (!self.is_leaving).then_some(rustix::stdio::stdin());
        if dialogue.link.nap(nap, keyboard)? {
            let now = dialogue.link.clock.now();
            let typed = self.person.read_keys().map_err(Halt::Failed)?;
            self.queue.extend(typed.keys.into_iter().map(|key| (key, now)));
            self.is_leaving = typed.is_last;
        }
        self.show(dialogue);
        Ok(())
    }

    fn show(&mut self, dialogue: &Dialogue) {
        let output = dialogue.link.output();
        if output.len() > self.shown {
            self.person.show(&output[self.shown..]);
            self.shown = output.len();
        }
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
    fn continues_step(&self, next: Option<(Key, Duration)>) -> bool {
        match (self.presses.last(), next) {
            (Some(last), Some((key, _))) => key.code != Code::Enter && last.is_continued_by(key),
            _ => false,
        }
    }
}
