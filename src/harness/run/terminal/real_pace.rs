//! Keeps the clock in step with real time, for a person who uses the program.

use std::time::Duration;

use super::dialogue::Dialogue;
use super::halt::Halt;

/// A key comes at a multiple of this, so that the waits of a recording are round.
const GRAIN: Duration = Duration::from_millis(10);
/// A program that has fallen further behind does not hurry to catch up.
const MOST_BEHIND: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct RealPace {
    /// How much more real time has passed than the program's.
    lost: Duration,
    has_begun: bool,
    /// The program's time at which the next key is to come.
    key_at: Option<Duration>,
}

pub enum Paced {
    Running,
    /// For so long, unless a key comes.
    Resting(Duration),
    ReadyForKey,
}

impl RealPace {
    /// Whether the program has done all that it does before any time passes.
    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    /// Takes one look, and lets the next timer fire if its time has really come.
    pub fn keep(&mut self, dialogue: &mut Dialogue, has_key_come: bool) -> Result<Paced, Halt> {
        let Some(rest) = dialogue.look_for_rest()? else {
            return Ok(Paced::Running);
        };
        let real = dialogue.link.real_time();
        let next_due = rest.next_due.unwrap_or(Duration::MAX);
        if !self.has_begun {
            self.has_begun = !next_due.is_zero();
            self.lost = real;
        }
        self.lost = self.lost.max(real.saturating_sub(next_due.saturating_add(MOST_BEHIND)));
        let felt = real - self.lost;
        if has_key_come {
            let round = rounded_up(felt.saturating_sub(GRAIN).max(rest.now));
            self.key_at.get_or_insert(round);
        }
        if next_due <= self.key_at.unwrap_or(felt) {
            dialogue.link.advance_to(next_due.max(rest.now))?;
            return Ok(Paced::Resting(Duration::ZERO));
        }
        let Some(key_at) = self.key_at.take() else {
            return Ok(Paced::Resting(next_due - felt));
        };
        dialogue.link.advance_to(key_at)?;
        dialogue.update_window()?;
        Ok(Paced::ReadyForKey)
    }
}

pub fn rounded_up(time: Duration) -> Duration {
    Duration::from_nanos(time.as_nanos().next_multiple_of(GRAIN.as_nanos()) as u64)
}
