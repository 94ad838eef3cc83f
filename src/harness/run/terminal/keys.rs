//! Types a session of keys, each when the program waits for it.

use std::convert::Infallible;

use super::dialogue::{Asked, Dialogue};
use super::discipline::{LONGEST_LINE, is_signal_key};
use super::late_work::LateWork;
use super::link::{Halt, Step};
use super::secrecy::Secrecy;
use super::text_wait::{self, Awaited};
use super::waiting::{Before, Want};
use crate::harness::support::error::Error;
use crate::harness::transcript::{Code, CursorKeys, Key, KeyStep, Stroke};

/// A session of keys, as far as it has been typed.
struct Typing<'s> {
    strokes: Vec<&'s Stroke>,
    done: usize,
    late_work: LateWork,
    secrecy: Secrecy,
}

pub fn type_all(dialogue: &mut Dialogue, steps: &[KeyStep]) -> Step<Infallible> {
    let mut typing = Typing {
        strokes: steps.iter().flat_map(|step| &step.strokes).collect(),
        done: 0,
        late_work: LateWork::default(),
        secrecy: Secrecy::default(),
    };
    let Err(halt) = typing.type_all(dialogue, steps);
    let texts = typing.strokes[typing.done..].iter().filter_map(|stroke| stroke.awaited_text());
    Err(text_wait::after_the_end(dialogue, halt, texts))
}

impl Typing<'_> {
    fn type_all(&mut self, dialogue: &mut Dialogue, steps: &[KeyStep]) -> Step<Infallible> {
        self.look_out_for_next_text(dialogue);
        for step in steps {
            self.wait_for_frame(dialogue)?;
            dialogue.link.builder.begin_step(step);
            for (index, stroke) in step.strokes.iter().enumerate() {
                let follows_a_key =
                    index > 0 && self.last().is_some_and(|it| it.awaited_text().is_none());
                if follows_a_key && stroke.awaited_text().is_none() {
                    dialogue.wait_for(self.want(), Asked::Keys)?;
                }
                match stroke {
                    Stroke::Press(key) => self.press(dialogue, *key)?,
                    Stroke::Resize(size) => dialogue.link.resize(*size)?,
                    Stroke::WaitFor(text) => {
                        text_wait::wait_for_text(dialogue, text, self.want_of_frame())?;
                    }
                }
                self.done += 1;
                self.look_out_for_next_text(dialogue);
            }
        }
        self.wait_for_frame(dialogue)?;
        Err(Halt::Stopped)
    }

    fn wait_for_frame(&mut self, dialogue: &mut Dialogue) -> Step<()> {
        let key = match self.last() {
            Some(Stroke::WaitFor(_)) => return self.note_secrets(dialogue, None),
            Some(Stroke::Press(key)) => Some(*key),
            Some(Stroke::Resize(_)) | None => None,
        };
        dialogue.wait_for(self.want_of_frame(), Asked::Keys)?;
        // A step that begins with a wait is there for what comes late.
        if dialogue.awaited.is_none() {
            self.late_work.wait_out(dialogue, key)?;
        }
        self.note_secrets(dialogue, None)
    }

    fn press(&mut self, dialogue: &mut Dialogue, key: Key) -> Step<()> {
        self.note_secrets(dialogue, Some(key))?;
        dialogue.link.press(key)?;
        if dialogue.link.discipline.gathered > LONGEST_LINE {
            return Err(Halt::from(Error::new(
                format_args!("the terminal takes no more than {LONGEST_LINE} bytes in a line"),
                "type so long a line from a .in file, which hands it over in parts",
            )));
        }
        Ok(())
    }

    fn note_secrets(&mut self, dialogue: &mut Dialogue, next: Option<Key>) -> Step<()> {
        let Some(window) = dialogue.watch.window() else { return Ok(()) };
        let step = dialogue.link.builder.so_far().actions.lines.len().saturating_sub(1);
        let echo = dialogue.link.pty.input_mode()?.echo;
        dialogue.link.builder.hide_steps(self.secrecy.before_key(next, step, echo, window));
        Ok(())
    }

    fn look_out_for_next_text(&self, dialogue: &mut Dialogue) {
        let text = self.strokes.get(self.done).and_then(|stroke| stroke.awaited_text());
        dialogue.awaited = text.map(|text| Awaited::new(text, dialogue.link.clock.now()));
    }

    fn last(&self) -> Option<&Stroke> {
        self.strokes[..self.done].last().copied()
    }

    fn want(&self) -> Want {
        want_between(self.last(), &self.strokes[self.done..])
    }

    fn want_of_frame(&self) -> Want {
        Want { before: Before::Frame, ..self.want() }
    }
}

/// What to wait for inside a step.
fn want_between(last: Option<&Stroke>, coming: &[&Stroke]) -> Want {
    let next = coming.iter().take(2).find(|stroke| !matches!(stroke, Stroke::WaitFor(_)));
    let next_is_signal = matches!(next, Some(Stroke::Press(key)) if raises_signal(*key));
    match last {
        Some(Stroke::Press(key)) => Want { next_is_signal, ..want_after(*key) },
        _ => Want { next_is_signal, ..Want::FRAME },
    }
}

/// After most keys, a known tick need not be waited out. These others often start something.
pub fn want_after(key: Key) -> Want {
    match key.code {
        Code::Esc => Want { follows_esc: true, ..Want::FRAME },
        Code::Char('[') if key.modifiers.ctrl => Want { follows_esc: true, ..Want::FRAME },
        _ if key == Key::ENTER || raises_signal(key) => Want::FRAME,
        _ => Want::KEY,
    }
}

pub fn raises_signal(key: Key) -> bool {
    matches!(key.bytes(CursorKeys::Normal)[..], [byte] if is_signal_key(byte))
}
