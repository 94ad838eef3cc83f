//! Watches a screen that seems finished, where a tick or a connection may hide work.
//!
//! An event loop shows the system only its nearest timer, so nothing but time tells a tick from a
//! tick with a second of work behind it.

use std::collections::HashSet;
use std::time::Duration;

use super::patience::LATE_WORK_WATCH;
use crate::harness::screen::Key;

#[derive(Default)]
pub struct LateWork {
    /// The keys after which a frame has been watched.
    watched: HashSet<Key>,
    pub has_been_seen: bool,
}

/// One watch of a screen, whose looks are known by their fingerprints.
pub struct FrameWatch {
    length: Duration,
    frame: u64,
    last_look: u64,
    other_look: Option<u64>,
    came_back_at: Duration,
}

#[derive(Debug, PartialEq)]
pub enum WatchResult {
    Stood,
    Changed,
    /// It may have begun to compute, and show nothing of that yet.
    Undecided,
}

impl LateWork {
    /// Whether to watch the frame after `key`, or at the start. Watching every frame would cost too
    /// much, and most keys do the same each time.
    pub fn is_worth_a_watch(&mut self, key: Option<Key>) -> bool {
        key.is_none_or(|key| key == Key::ENTER || self.watched.insert(key)) || self.has_been_seen
    }
}

impl FrameWatch {
    pub fn of(frame: u64, timeout: Duration) -> Self {
        let length = LATE_WORK_WATCH.min(timeout / 4);
        Self { length, frame, last_look: frame, other_look: None, came_back_at: Duration::ZERO }
    }

    /// Returns `None` while the watch goes on. A blink is no change: the screen has only one other
    /// look, and the watch ends as it comes back from that, so that the next keys have that whole
    /// phase.
    pub fn take_in(&mut self, look: u64, waited: Duration, is_ready: bool) -> Option<WatchResult> {
        if look != self.frame && *self.other_look.get_or_insert(look) != look {
            return Some(WatchResult::Changed);
        }
        if look == self.frame && self.last_look != self.frame {
            self.came_back_at = waited;
        }
        self.last_look = look;
        let watched = if self.other_look.is_some() { self.came_back_at } else { waited };
        if look == self.frame && watched >= self.length && is_ready {
            return Some(WatchResult::Stood);
        }
        (waited - self.came_back_at >= 2 * self.length).then_some(WatchResult::Undecided)
    }
}
