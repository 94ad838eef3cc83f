//! Watches a screen that seems finished, where a tick or a connection may hide work.
//!
//! An event loop shows the system only its nearest timer, so nothing but time tells a tick from a
//! tick with a second of work behind it.

use std::collections::HashSet;
use std::time::Duration;

use super::dialogue::Dialogue;
use super::link::Step;
use super::waiting::Decision;
use crate::harness::transcript::{Doubt, Key};

const WATCH: Duration = Duration::from_millis(1100);
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct LateWork {
    /// The keys after which a frame has been watched.
    watched: HashSet<Key>,
    has_been_seen: bool,
}

impl LateWork {
    /// Follows the wait for a frame, which came after `key` or at the start. It returns when the
    /// screen has stood for a while, and notes a doubt if it did not at first.
    pub fn wait_out(&mut self, dialogue: &mut Dialogue, key: Option<Key>) -> Step<()> {
        if !dialogue.may_be_at_work() {
            return Ok(());
        }
        // Watching every frame would cost too much, and most keys do the same each time.
        let is_known = key.is_some_and(|key| key != Key::ENTER && !self.watched.insert(key));
        if is_known && !self.has_been_seen {
            return Ok(());
        }
        while changes_by_itself(dialogue)? {
            self.has_been_seen = true;
            dialogue.note_doubt(Doubt::LateWork);
            dialogue.check_time()?;
            dialogue.wait_on()?;
            if !dialogue.may_be_at_work() {
                break;
            }
        }
        Ok(())
    }
}

/// A blink is no change: the screen has only one other look, and comes back from that.
fn changes_by_itself(dialogue: &mut Dialogue) -> Step<bool> {
    let watch = WATCH.min(dialogue.link.timeout / 4);
    let started = dialogue.link.clock.now();
    let frame = dialogue.watch.fingerprint();
    let mut other_look = None;
    loop {
        dialogue.link.nap(Some(dialogue.nap_time().max(BETWEEN_LOOKS)), None)?;
        let is_ready = dialogue.look()? != Decision::Wait;
        let now = dialogue.watch.fingerprint();
        let waited = dialogue.link.clock.now() - started;
        if now != frame && (*other_look.get_or_insert(now) != now || waited >= 2 * watch) {
            return Ok(true);
        }
        if now == frame && waited >= watch && is_ready {
            return Ok(false);
        }
        // It has begun to compute, and shows nothing of that yet.
        if waited >= 2 * watch {
            dialogue.wait_on()?;
            return Ok(dialogue.watch.fingerprint() != frame);
        }
    }
}
