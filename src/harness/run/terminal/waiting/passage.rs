//! The rule under the clock: what to do with the program's time whenever all its threads sleep.

use std::time::Duration;

use super::patience::{LAST_CHANCE, LONGEST_POLL, LONGEST_STEP};
use crate::harness::os::clock::Rest;

/// One stretch of time: a fixed length, and then as much as it takes to reach a goal.
pub struct Passage {
    earliest_end: Duration,
    /// The request that it awaits a reply to, with its own time and the real one when it sent that.
    request: Option<(u64, Duration, Duration)>,
    /// The real time at which it was first found with nothing left to wake it.
    stuck_since: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Done,
    AdvanceTo(Duration),
    /// Its time must stand still for now, while real time passes.
    Hold,
    GiveUp,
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
    pub fn next_move(&mut self, rest: &Rest, has_reached_goal: bool, real: Duration) -> Move {
        if has_reached_goal && self.is_time_up(rest) {
            return Move::Done;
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
                Move::Hold
            }
            (Some(next), _) => {
                self.stuck_since = None;
                Move::AdvanceTo(next)
            }
            (None, Some(_)) => Move::Hold,
            (None, None) if real < *self.stuck_since.get_or_insert(real) + LAST_CHANCE => {
                Move::Hold
            }
            (None, None) => Move::GiveUp,
        }
    }
}

/// Whether it looks for keys between its sleeps. One look before a long sleep does not count, as
/// curses takes one whenever it draws.
pub fn is_polling(rest: &Rest) -> bool {
    let (Some(last), Some(next_due)) = (rest.polls.last, rest.next_due) else { return false };
    let period = rest.polls.before.map_or(Duration::ZERO, |before| last - before);
    next_due.saturating_sub(last) <= period.max(LONGEST_POLL)
}
