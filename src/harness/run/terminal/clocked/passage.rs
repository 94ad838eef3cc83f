//! The rule under the clock: what to do with the program's time whenever all its threads sleep.

use std::fmt::{self, Display};
use std::time::Duration;

use super::patience::{LAST_CHANCE, LONGEST_POLL, LONGEST_STEP};
use crate::harness::os::clock::Rest;

/// A *passage* is one stretch of time: a fixed length, and then as much as it takes to reach a goal.
pub struct Passage {
    earliest_end: Duration,
    /// The request that awaits a reply, with the program's time and the real one when it was sent.
    request: Option<(u64, Duration, Duration)>,
    /// The real time at which the program was first found with nothing left to wake it.
    stuck_since: Option<Duration>,
}

/// What to do at a rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Course {
    Done,
    AdvanceTo(Duration),
    /// The program's time must stand still for now, while real time passes.
    Hold,
    GiveUp,
}

impl Display for Course {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Done => out.write_str("ready"),
            Self::AdvanceTo(time) => write!(out, "jump to {time:?}"),
            Self::Hold => out.write_str("wait in real time"),
            Self::GiveUp => out.write_str("give up"),
        }
    }
}

impl Passage {
    pub fn until(earliest_end: Duration) -> Self {
        Self { earliest_end, request: None, stuck_since: None }
    }

    /// Whether the fixed length has passed, with all that is due at its very end.
    pub fn is_time_up(&self, rest: &Rest) -> bool {
        rest.now >= self.earliest_end && rest.next_due.is_none_or(|due| due > rest.now)
    }

    /// `real` is the time that has really passed.
    pub fn course_at(&mut self, rest: &Rest, has_reached_goal: bool, real: Duration) -> Course {
        if has_reached_goal && self.is_time_up(rest) {
            return Course::Done;
        }
        self.request = rest.request.map(|number: u64| {
            self.request.filter(|(known, ..)| *known == number).unwrap_or((number, rest.now, real))
        });
        let end = Some(self.earliest_end).filter(|end| *end > rest.now);
        let next = rest.next_due.into_iter().chain(end).min().map(|next| next.max(rest.now));
        match (next.filter(|next| *next <= self.earliest_end + LONGEST_STEP), self.request) {
            (Some(next), Some((_, sent, really_sent)))
                if next - sent > real.saturating_sub(really_sent) =>
            {
                Course::Hold
            }
            (Some(next), _) => {
                self.stuck_since = None;
                Course::AdvanceTo(next)
            }
            (None, Some(_)) => Course::Hold,
            (None, None) if real < *self.stuck_since.get_or_insert(real) + LAST_CHANCE => {
                Course::Hold
            }
            (None, None) => Course::GiveUp,
        }
    }
}

/// Whether the program looks for keys between its sleeps. One look before a long sleep does not count, as
/// curses takes one whenever it draws.
pub fn is_polling(rest: &Rest) -> bool {
    let (Some(last), Some(next_due)) = (rest.polls.last, rest.own_next_due) else { return false };
    let period = rest.polls.before.map_or(Duration::ZERO, |before| last - before);
    next_due.saturating_sub(last) <= period.max(LONGEST_POLL)
}
