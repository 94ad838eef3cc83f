//! The waiter for a program under the clock. It lets the program's time pass up to where the next
//! key or frame belongs.
//!
//! Time moves only at a *rest*, when every thread is asleep, and `passage.rs` says how far.

mod passage;
mod passing;
mod patience;
mod person;
#[cfg(test)]
mod tests;

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::halt::Halt;
use super::link::Link;
use super::person::Person;
use super::secrecy::LastWindow;
use super::waiter::{Doing, Wait, Waiter, is_esc};
use crate::harness::os::clock::{Care, Clock, Rest};
use crate::harness::os::pty::Pty;
use crate::harness::os::supervisor::{Failure, Origin, Supervisor};
use crate::harness::screen::Window;
use crate::harness::support::interrupt;
use crate::harness::transcript::Warning;
use passing::Until;
use patience::{AFTER_LONE_ESC, BETWEEN_LOOKS, HELD_IN_A_DRAG, LONGEST_HAND_OVER, TIME_TO_DRAW};
use person::RealPace;

const NAP_FOR_HAND_OVER: Duration = Duration::from_micros(50);

pub struct Clocked {
    clock: Box<dyn Clock>,
    /// The window at the end of the last wait.
    window: Option<Rc<Window>>,
    /// When the program's next timer is due, as of its last rest.
    next_due: Option<Duration>,
    typed_at: Duration,
    /// The program last got bytes or a signal from its terminal at this time.
    input_at: Option<Duration>,
    /// A program that has just got a key is at work, so a look at it would be wasted.
    has_just_typed: bool,
    has_ever_turned: bool,
    pace: RealPace,
}

impl Waiter for Clocked {
    fn launch(&mut self, supervisor: &mut Supervisor, origin: Origin) -> Result<(), Failure> {
        self.clock.launch(supervisor, origin)
    }

    fn wait(&mut self, link: &mut Link, wait: Wait) -> Result<(), Halt> {
        link.trace.add(format_args!("wait: for {}", wait.in_words()));
        let (pause, at_once) = (link.session.settings.pause, Duration::ZERO);
        let key_gap = link.session.settings.gap_between_keys();
        let next_key = self.input_at.map_or(at_once, |time| time + key_gap);
        match wait {
            Wait::Line { next_is_signal } => {
                self.pass(link, pause, Until::Turned { needs_prompt: true, next_is_signal })
            }
            Wait::Frame(gap) if gap.is_start && gap.precedes_wait => {
                self.pass(link, at_once, Until::Nothing)
            }
            Wait::Frame(gap) => {
                let next_is_signal = gap.needs_no_reader(self.has_ever_turned);
                self.pass(link, pause, Until::Turned { needs_prompt: false, next_is_signal })
            }
            Wait::Stroke { gap, has_frame, may_send_secret } => {
                let least = if gap.last_key.is_some_and(is_esc) { AFTER_LONE_ESC } else { at_once };
                let left = (self.typed_at + least).saturating_sub(self.clock.now());
                if has_frame && left.is_zero() {
                    return Ok(());
                }
                self.pass(link, left, Until::NextKey(next_key))?;
                // A step is written by whether masks were shown, so they must have been drawn.
                let may_miss_masks = link.rules().lets_fields_draw
                    && self
                        .last_window()
                        .is_some_and(|it| !it.is_drawn && may_send_secret(it.window));
                if may_miss_masks { self.pass(link, TIME_TO_DRAW, Until::Nothing) } else { Ok(()) }
            }
            Wait::KeyAfterText if link.pty.modes()?.gathers_lines => Ok(()),
            Wait::KeyAfterText => match next_key.saturating_sub(self.clock.now()) {
                Duration::ZERO => Ok(()),
                left => self.pass(link, left, Until::Nothing),
            },
            Wait::RestOfLine | Wait::EndOfDrawnLine => {
                self.pass(link, at_once, Until::NextKey(next_key))
            }
            Wait::Part => self.pass(link, at_once, Until::Taken),
            Wait::HeldButton => self.pass(link, HELD_IN_A_DRAG, Until::Taken),
            Wait::Helper(duty) => self.pass(link, at_once, Until::Helped(duty)),
            Wait::Time(length) => self.pass(link, length, Until::Nothing),
            Wait::Text { awaited, .. } => self.pass(link, at_once, Until::Shown(awaited)),
        }
    }

    fn wait_for_person(&mut self, link: &mut Link, person: &mut Person) -> Result<(), Halt> {
        self.keep_pace_until_key(link, person)
    }

    /// A program that is killed from outside cannot end until its tracer lets it.
    fn catch_up(&mut self, link: &mut Link) -> Result<(), Halt> {
        link.begin_wait();
        while self.look_for_rest(link, Care::Thorough)?.is_none() {
            link.timeout.check()?;
            self.nap(link, BETWEEN_LOOKS)?;
        }
        Ok(())
    }

    fn write(&mut self, link: &mut Link, bytes: &[u8]) -> Result<(), Halt> {
        self.clock.note_typed();
        (self.typed_at, self.has_just_typed) = (self.clock.now(), true);
        self.input_at = Some(self.typed_at);
        handing_over(link, bytes.len(), |link| link.write(bytes, |link, time| self.nap(link, time)))
    }

    fn note_signal(&mut self) {
        self.clock.note_typed();
        self.input_at = Some(self.clock.now());
    }

    fn warning(&self) -> Option<Warning> {
        (!self.clock.has_fixed_addresses()).then_some(Warning::AddressesVary)
    }

    fn last_window(&self) -> Option<LastWindow<'_>> {
        let may_yet_draw = self.next_due.is_some_and(|due| due <= self.typed_at + TIME_TO_DRAW);
        Some(LastWindow { window: self.window.as_ref()?, is_drawn: !may_yet_draw })
    }

    fn own_time(&self) -> Option<Duration> {
        Some(self.clock.now())
    }

    fn idle(&mut self, pty: &Pty, supervisor: &Supervisor, longest: Duration) -> Result<(), Halt> {
        if !self.clock.serve(pty, longest)? {
            pty.nap(supervisor, &[], Some(longest), false);
        }
        Ok(())
    }

    fn are_all_asleep(&mut self, link: &Link) -> Result<Option<bool>, Halt> {
        let rest = self.clock.look(&link.pty, Care::Thorough)?;
        Ok(Some(rest.is_some_and(|rest| rest.helpers_left == link.crew.running())))
    }

    fn let_end(&mut self, pty: &Pty, grace: Duration, has_ended: bool) -> Result<Doing, Halt> {
        let last_moment = self.input_at.unwrap_or_default() + grace;
        let rest = self.clock.look(pty, Care::Thorough)?;
        let Some(rest) = rest.filter(|rest| rest.has_ended == has_ended) else {
            return Ok(Doing::Work);
        };
        match rest.next_due.filter(|due| *due <= last_moment) {
            _ if rest.request.is_some() => Ok(Doing::Sleep),
            Some(due) => Ok(self.clock.advance_to(due).map(|()| Doing::Work)?),
            None if self.clock.is_spinning() => Ok(Doing::Spin),
            None => Ok(Doing::Nothing),
        }
    }
}

impl Clocked {
    pub fn new(clock: Box<dyn Clock>, link: &mut Link) -> Self {
        link.builder.timing().has_clock = true;
        let (window, next_due, typed_at, input_at, has_just_typed, has_ever_turned, pace) =
            Default::default();
        Self { clock, window, next_due, typed_at, input_at, has_just_typed, has_ever_turned, pace }
    }

    /// Returns `None` unless every thread sleeps, with nothing on its way to it or from it.
    fn look_for_rest(&mut self, link: &mut Link, care: Care) -> Result<Option<Rest>, Halt> {
        // A tick leaves the terminal as it was.
        if care == Care::Quick && self.clock.has_only_ticked() {
            interrupt::check().map_err(Halt::Failed)?;
            match self.clock.look(&link.pty, care)? {
                Some(rest) if rest.is_presumed => {
                    self.next_due = rest.own_next_due;
                    return Ok(Some(rest));
                }
                Some(_) => {}
                None => return Ok(None),
            }
        }
        // Each of these two may wake a thread.
        link.pty.hand_over_input()?;
        link.drain()?;
        // The end of a first process is heard of only through its supervisor.
        let rest = self.clock.look(&link.pty, care)?.filter(|rest| {
            rest.helpers_left == link.crew.running()
                && (!rest.has_ended || link.supervisor.status().is_some())
        });
        let has_printed = rest.is_some() && link.drain()?;
        link.check_still_going()?;
        let mut rest = rest.filter(|_| !has_printed);
        if !link.model.replies.is_empty() && rest.take().is_some() {
            let length = link.model.replies.len();
            handing_over(link, length, |link| {
                link.send_replies();
                Ok(())
            })?;
        }
        match rest {
            Some(rest) => {
                self.next_due = rest.own_next_due;
                link.check_not_left_suspended(rest.is_suspended)?;
            }
            None => {
                link.trace.add(format_args!("look: running -> wait"));
                link.note_pace(false);
            }
        }
        Ok(rest)
    }

    /// Attends to the program's stops, for no longer than `longest`.
    fn nap(&mut self, link: &mut Link, longest: Duration) -> Result<(), Halt> {
        let longest = if link.has_backlog() { Duration::ZERO } else { longest };
        if self.clock.serve(&link.pty, longest)? { Ok(()) } else { link.nap(longest) }
    }
}

/// Nothing may be on its way to the program when time goes on. The kernel hands bytes over later,
/// and can be hurried only while none are waiting, so otherwise their arrival is awaited.
fn handing_over(
    link: &mut Link,
    length: usize,
    write: impl FnOnce(&mut Link) -> Result<(), Halt>,
) -> Result<(), Halt> {
    if !link.pty.has_unread_input()? {
        return write(link);
    }
    let expected = link.pty.unread_bytes()? + length as u64;
    write(link)?;
    let started = Instant::now();
    while link.pty.unread_bytes()? < expected && started.elapsed() < LONGEST_HAND_OVER {
        std::thread::sleep(NAP_FOR_HAND_OVER);
    }
    Ok(())
}
