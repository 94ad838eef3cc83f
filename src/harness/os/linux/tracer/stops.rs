//! Waits for the next stop of any traced thread, by spinning where that pays and else by sleeping.

use std::io;
use std::time::{Duration, Instant};

use super::misses::Misses;
use crate::harness::os::linux::tracing::{Stop, Tracee, WaitTimer, next_stop};

/// Setting a timer, going to sleep and being woken takes about half this long. Yielding instead would
/// lose a whole turn on a busy machine.
const LONGEST_SPIN: Duration = Duration::from_micros(100);
/// Asking whether a thread runs slows it down, so one that may stop again gets this long first.
const HEAD_START: Duration = Duration::from_micros(12);
const SHORTEST_NAP: Duration = Duration::from_micros(100);
const LONGEST_NAP: Duration = Duration::from_millis(2);

pub struct Stops {
    timer: WaitTimer,
    /// A thread falls into an untimed sleep without a stop, so naps begin short. This is `None` if a
    /// thread has just been let go.
    nap: Option<Duration>,
    /// On a busy machine a spin comes to nothing, and only keeps the program from its processor.
    spins_in_vain: Misses<4, 8>,
    /// Whether the thread that was last let go is in a watched call, most of which are waits.
    pub expects_sleep: bool,
}

impl Stops {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            timer: WaitTimer::new()?,
            nap: None,
            spins_in_vain: Misses::default(),
            expects_sleep: false,
        })
    }

    /// Notes that a thread has been let go or woken, and may well stop again at once.
    pub fn expect_one(&mut self) {
        self.nap = None;
    }

    /// Returns `None` if no stop has come in the time, or `is_running` says that the thread which
    /// was let go has fallen asleep. It is an error if no thread is left.
    pub fn next(
        &mut self,
        longest: Duration,
        is_running: impl FnMut() -> bool,
    ) -> io::Result<Option<(Tracee, Stop)>> {
        let is_soon = self.nap.is_none();
        let nap = self.nap.unwrap_or(SHORTEST_NAP).min(longest);
        self.nap = Some(self.nap.map_or(SHORTEST_NAP, |nap| LONGEST_NAP.min(nap * 2)));
        if (is_soon && self.spins_in_vain.is_worth_a_try()) || nap.is_zero() {
            return self.spin(LONGEST_SPIN.min(longest), is_running);
        }
        self.timer.set(nap);
        let next = next_stop(None, true);
        self.timer.set(Duration::ZERO);
        next
    }

    fn spin(
        &mut self,
        longest: Duration,
        mut is_running: impl FnMut() -> bool,
    ) -> io::Result<Option<(Tracee, Stop)>> {
        let started = Instant::now();
        let mut is_asleep = false;
        loop {
            let next = next_stop(None, false)?;
            if next.is_some() || is_asleep {
                self.spins_in_vain.note_hit();
                return Ok(next);
            }
            if started.elapsed() >= longest {
                return Ok(None);
            }
            is_asleep = (self.expects_sleep || started.elapsed() >= HEAD_START) && !is_running();
        }
    }
}
