//! What one wait is for.

use super::patience::SHORTEST_CHORD_TIMER;
use crate::harness::os::Timer;
use crate::harness::run::terminal::waiter::is_esc;
use crate::harness::screen::Key;

#[derive(Clone, Copy)]
pub struct WaitGoal {
    pub before: Before,
    pub follows_esc: bool,
    /// Whether the next key raises a signal, which needs no reader.
    pub next_is_signal: bool,
    pub skips: Skips,
}

/// Which timers are not waited out, since the next key is meant to come before they fire.
#[derive(Clone, Copy, PartialEq)]
pub enum Skips {
    Nothing,
    /// The long timeouts with which a program waits for keys.
    ChordTimers,
    LongTimers,
}

impl Skips {
    pub fn covers(self, timer: &Timer) -> bool {
        match self {
            _ if timer.timeout < SHORTEST_CHORD_TIMER => false,
            Self::Nothing => false,
            Self::ChordTimers => timer.awaits_keys,
            Self::LongTimers => true,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Before {
    /// The screen goes into the golden as it is, so it must be complete.
    Frame,
    /// Another key of the same step or line.
    Key,
    /// The next part of one input, such as the release of a click.
    Part,
    /// A signal key of the same step, which is to come as soon as a text has.
    Signal,
}

impl WaitGoal {
    pub const FRAME: Self = Self {
        before: Before::Frame,
        follows_esc: false,
        next_is_signal: false,
        skips: Skips::Nothing,
    };
    pub const KEY: Self = Self { before: Before::Key, ..Self::FRAME };
    pub const PART: Self = Self { before: Before::Part, ..Self::FRAME };

    /// After most keys, a known tick need not be waited out. These others often start something.
    pub fn after(key: Option<Key>) -> Self {
        match key {
            Some(key) if is_esc(key) => Self { follows_esc: true, ..Self::FRAME },
            Some(key) if key != Key::ENTER && !key.raises_signal() => Self::KEY,
            _ => Self::FRAME,
        }
    }
}
