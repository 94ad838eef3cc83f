//! Watches a screen that seems finished, where a tick or a connection may hide work.
//!
//! An event loop shows the system only its nearest timer, so nothing but time tells a tick from a
//! tick with a second of work behind it.

use std::collections::HashSet;
use std::time::Duration;

use super::dialogue::Dialogue;
use super::link::Step;
use super::waiting::Decision;
use crate::harness::screen::Key;
use crate::harness::transcript::Doubt;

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

/// A blink is no change: the screen has only one other look, and comes back from that. The watch
/// then ends as it comes back, so that the next keys have the whole of that phase.
fn changes_by_itself(dialogue: &mut Dialogue) -> Step<bool> {
    let watch = WATCH.min(dialogue.link.timeout / 4);
    let started = dialogue.link.clock.now();
    let frame = dialogue.watch.fingerprint();
    let mut last_look = frame;
    let mut other_look = None;
    let mut came_back_at = Duration::ZERO;
    loop {
        dialogue.link.nap(Some(dialogue.nap_time().max(BETWEEN_LOOKS)), None)?;
        let is_ready = dialogue.look()? != Decision::Wait;
        let look = dialogue.watch.fingerprint();
        let waited = dialogue.link.clock.now() - started;
        if look != frame && *other_look.get_or_insert(look) != look {
            return Ok(true);
        }
        if look == frame && last_look != frame {
            came_back_at = waited;
        }
        last_look = look;
        let watched = if other_look.is_some() { came_back_at } else { waited };
        if look == frame && watched >= watch && is_ready {
            return Ok(false);
        }
        if waited - came_back_at >= 2 * watch {
            // It may have begun to compute, and show nothing of that yet.
            dialogue.wait_on()?;
            return Ok(dialogue.watch.fingerprint() != frame);
        }
    }
}
