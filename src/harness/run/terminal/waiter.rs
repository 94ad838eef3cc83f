//! What a run asks of its waiter, which decides when the program is ready for the next input.
//!
//! A run has one waiter from its start. That of `clocked/` owns the program's time, and that of
//! `observed/` watches a program in real time.

use std::time::Duration;

use super::crew::Duty;
use super::halt::Halt;
use super::link::Link;
use super::person::Person;
use super::secrecy::LastWindow;
use crate::harness::os::pty::Pty;
use crate::harness::os::supervisor::{Failure, Origin, Supervisor};
use crate::harness::screen::{Code, Key, Window};
use crate::harness::transcript::{Expectation, Glimpse, Warning};

pub trait Waiter {
    /// Has the supervisor start its program, which is watched from then on.
    fn launch(&mut self, supervisor: &mut Supervisor, origin: Origin) -> Result<(), Failure>;

    /// Returns when the program is ready for what `wait` names.
    fn wait(&mut self, link: &mut Link, wait: Wait) -> Result<(), Halt>;

    /// Returns when the person has pressed a key or is leaving, and the program is ready for that.
    fn wait_for_person(&mut self, link: &mut Link, person: &mut Person) -> Result<(), Halt>;

    /// Takes in what has happened since the last wait, and lets none of the program's own time pass.
    fn catch_up(&mut self, link: &mut Link) -> Result<(), Halt> {
        link.drain()?;
        link.check_still_going()
    }

    /// Gives the program typed bytes.
    fn write(&mut self, link: &mut Link, bytes: &[u8]) -> Result<(), Halt>;

    /// Notes that the program gets a signal from its terminal, as for Ctrl-C or a new size, or
    /// that a step acts on it from outside.
    fn note_signal(&mut self);

    /// Notes that nothing more will be typed, although the program lives.
    fn note_stop(&mut self, _link: &mut Link) {}

    /// Tells of what it could not make exact on this system, once the program has started.
    fn warning(&self) -> Option<Warning> {
        None
    }

    /// Gives the window as it was when the program was last found waiting.
    fn last_window(&self) -> Option<LastWindow<'_>>;

    /// Tells when the text of the next `<wait>` was to be seen, if it has come and gone unnoticed.
    fn glimpse_of(&self, _awaited: &Expectation) -> Option<Glimpse> {
        None
    }

    /// Gives the time since the start, if the program has a time of its own.
    fn own_time(&self) -> Option<Duration> {
        None
    }

    /// Leaves the processes of a run that is over alone, for no longer than `longest`.
    fn idle(&mut self, pty: &Pty, supervisor: &Supervisor, longest: Duration) -> Result<(), Halt>;

    /// Whether all processes sleep. `None` means that the system does not say.
    fn are_all_asleep(&mut self, link: &Link) -> Result<Option<bool>, Halt>;

    /// Looks at a program that has been asked to end, whose timers count for `grace` from the last
    /// signal. `has_ended` tells whether the supervisor has reported the end of the first process.
    fn let_end(&mut self, pty: &Pty, grace: Duration, has_ended: bool) -> Result<Doing, Halt>;
}

/// What comes next.
pub enum Wait<'a> {
    /// The next line of a session of lines.
    Line { next_is_signal: bool },
    /// The next key or part of a line.
    RestOfLine,
    /// The Enter of a line that the program draws itself, before which the golden shows the screen.
    EndOfDrawnLine,
    /// The frame at the start, or at the end of a step.
    Frame(Gap),
    /// The next stroke of a step.
    Stroke {
        gap: Gap,
        /// Whether a frame has been waited for since the last stroke.
        has_frame: bool,
        /// Whether the stroke may send a secret whose masks the window has not shown yet.
        may_send_secret: &'a dyn Fn(&Window) -> bool,
    },
    /// The next stroke of a step, after a `<wait>` for a text.
    KeyAfterText,
    /// The next part of one input, such as the release of a click.
    Part,
    /// The next motion of a drag.
    HeldButton,
    /// The readiness of a service that has just started, or the end of such a command.
    Helper(&'a Duty),
    /// The end of a `<wait>` for a length of time.
    Time(Duration),
    /// The end of a `<wait>` for a text.
    Text { awaited: &'a Expectation, gap: Gap, ends_step: bool },
}

/// Where a wait stands among the strokes of a session.
#[derive(Default)]
pub struct Gap {
    pub is_start: bool,
    pub last_key: Option<Key>,
    pub follows_wait: bool,
    /// Whether that wait was for a text, and so has no length of its own.
    pub follows_text: bool,
    pub precedes_wait: bool,
    /// The text of the `<wait>` that comes next, if one does.
    pub awaited: Option<Expectation>,
    /// Whether the next stroke needs no reader, as a signal does not.
    pub next_is_signal: bool,
    /// Whether the last stroke other than a wait was an incident.
    pub follows_incident: bool,
}

impl Gap {
    /// A program that has never read its terminal, such as one that watches a file, need not begin to
    /// after an incident.
    pub fn needs_no_reader(&self, has_ever_read: bool) -> bool {
        self.next_is_signal || (self.follows_incident && !has_ever_read)
    }
}

/// What a program that was asked to end is doing.
#[derive(Clone, Copy, PartialEq)]
pub enum Doing {
    Work,
    /// It has spun on the clock for all of its time.
    Spin,
    /// It sleeps, but something may still wake it.
    Sleep,
    Nothing,
}

/// A program cannot tell this key from the start of a sequence, until some time has passed.
pub fn is_esc(key: Key) -> bool {
    key.code == Code::Esc || (key.code == Code::Char('[') && key.modifiers.ctrl)
}

impl Wait<'_> {
    /// Names the wait for a trace, which must hold no text of the session's.
    pub fn in_words(&self) -> &'static str {
        match self {
            Self::Line { .. } => "a prompt",
            Self::RestOfLine => "the rest of a line",
            Self::EndOfDrawnLine => "the end of a line",
            Self::Frame(_) => "a frame",
            Self::Stroke { .. } | Self::KeyAfterText => "the next key",
            Self::Part => "the next part of an input",
            Self::HeldButton => "the next motion of a drag",
            Self::Helper(_) => "a helper",
            Self::Time(_) => "a length of time",
            Self::Text { .. } => "a text",
        }
    }
}
