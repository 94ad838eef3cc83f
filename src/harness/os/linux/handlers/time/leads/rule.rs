//! How leads grow, and are levelled when time passes. There is no I/O here, and all numbers are
//! nanoseconds.
//!
//! If a lead fell, a sleep of a second would be measured as 999 ms, also where another thread has
//! begun the measuring. So the steps get smaller, all threads of a process go on from the greatest
//! lead among them, and that falls only when it is nearly used up.

use libc::clockid_t;

/// Except in .NET, a lead on a steady clock is no more than this. It is under a third of a millisecond, so that
/// the deadlines of 30 and 60 frames a second are never taken for whole milliseconds.
pub const MOST_ON_A_STEADY_CLOCK: u64 = 330_000;
/// Many programs count in microseconds.
pub const STEP: u64 = 2000;
const END_OF_STEADY_STEPS: u64 = 100_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lead {
    /// The last reading was ahead by this much.
    pub amount: u64,
    /// Each reading adds this, without a stop for as long as the amount stays within `limit`.
    pub step: u64,
    pub limit: u64,
}

/// How the leads on one clock grow.
pub struct Ladder {
    /// Each rung is a step, and the amount up to which that is taken.
    rungs: &'static [(u64, u64)],
    /// Once time passes, a level above `worn` falls back to `low`.
    worn: u64,
    low: u64,
    /// A thread other than the first raises the level only if it is no further past `low` and the
    /// level than this. A runtime's compiler would otherwise use the leads up.
    most_of_a_helper: u64,
}

/// The date is often held in a float, which is good for a quarter of a microsecond. A real machine
/// adjusts its date too, so programs rely less on its pace.
const COARSE: Ladder = Ladder {
    rungs: &[(STEP, 800_000), (250, 990_000), (1, 999_999)],
    worn: 600_000,
    low: 200_000,
    most_of_a_helper: 1_000_000,
};
const STEADY: Ladder = Ladder {
    rungs: &[(STEP, END_OF_STEADY_STEPS), (1, MOST_ON_A_STEADY_CLOCK)],
    worn: 310_000,
    low: END_OF_STEADY_STEPS,
    most_of_a_helper: 1000,
};

/// Any thread of .NET may spin in loops that it doubles until some microseconds have passed, which
/// with small steps would never end. Its timers go by the coarse clock, so its leads can grow for ever.
const STEADY_IN_DOTNET: Ladder =
    Ladder { rungs: &[(STEP, u64::MAX)], worn: u64::MAX, low: 0, most_of_a_helper: u64::MAX };

/// All of a Go program's threads share this. Past its limit, the stand-ins take steps of 1.
pub const LEAD_OF_GO: Lead = Lead { amount: 0, step: STEP, limit: END_OF_STEADY_STEPS };

impl Ladder {
    /// Returns `None` for a clock whose readings are equal on a real machine too.
    pub fn of(clock: clockid_t, is_dotnet: bool) -> Option<&'static Self> {
        match clock {
            libc::CLOCK_REALTIME | libc::CLOCK_REALTIME_ALARM | libc::CLOCK_TAI => Some(&COARSE),
            libc::CLOCK_PROCESS_CPUTIME_ID | libc::CLOCK_THREAD_CPUTIME_ID => Some(&COARSE),
            _ => is_steady(clock).then_some(if is_dotnet { &STEADY_IN_DOTNET } else { &STEADY }),
        }
    }

    pub fn lead_of(&self, amount: u64) -> Lead {
        let mut rungs = self.rungs.iter().copied();
        let (step, limit) =
            rungs.find(|(step, end)| amount + step <= *end).unwrap_or((0, u64::MAX));
        Lead { amount, step, limit }
    }

    /// Gives the lead of the reading after one with this amount.
    pub fn after(&self, amount: u64) -> Lead {
        self.lead_of(amount + self.lead_of(amount).step)
    }

    /// A thread other than the first is half a step out, so that their readings do not meet.
    pub fn beside(&self, amount: u64) -> u64 {
        amount + self.lead_of(amount).step / 2
    }

    /// Gives the *level* from which all threads go on once `passed` has passed. Each of `amounts`
    /// comes with whether it is that of the first thread.
    pub fn next_level(
        &self,
        level: u64,
        amounts: impl Iterator<Item = (u64, bool)>,
        passed: u64,
    ) -> u64 {
        let most = level.max(self.low).saturating_add(self.most_of_a_helper);
        let counts = |&(amount, is_first): &(u64, bool)| {
            is_first || (amount != self.beside(level) && amount <= most)
        };
        let greatest = amounts.filter(counts).fold(level, |level, (amount, _)| level.max(amount));
        match self.lead_of(greatest).step {
            _ if greatest > self.worn => self.low.max(greatest.saturating_sub(passed)),
            step => greatest.next_multiple_of(step),
        }
    }

    /// Brings one thread to the level, as far as its readings do not go back by that.
    pub fn levelled(&self, amount: u64, is_first: bool, level: u64, passed: u64) -> Lead {
        let level = if is_first { level } else { self.beside(level) };
        self.lead_of(level.max(amount.saturating_sub(passed)))
    }
}

pub fn is_steady(clock: clockid_t) -> bool {
    use libc::{CLOCK_BOOTTIME, CLOCK_BOOTTIME_ALARM, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW};
    [CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME, CLOCK_BOOTTIME_ALARM].contains(&clock)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn level_all(ladder: &Ladder, level: &mut u64, amounts: &mut [u64; 3], passed: u64) {
        *level =
            ladder.next_level(*level, amounts.iter().copied().zip([true, false, false]), passed);
        for (thread, amount) in amounts.iter_mut().enumerate() {
            *amount = ladder.levelled(*amount, thread == 0, *level, passed).amount;
        }
    }

    #[test]
    fn neither_idle_threads_nor_a_busy_helper_use_the_leads_up() {
        let (mut level, mut amounts) = (0, [4000, 0, MOST_ON_A_STEADY_CLOCK]);
        (0..1000).for_each(|_| level_all(&STEADY, &mut level, &mut amounts, 1_000_000));
        assert_eq!(amounts, [4000, 5000, 5000]);
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(100))]

        #[test]
        fn readings_rise_within_a_millisecond_and_no_steady_sleep_is_measured_short(
            clock in 0..2,
            is_dotnet: bool,
            moments in prop::collection::vec((prop::sample::select(&[1, 50_000, 1_000_000][..]), [0..60usize, 0..60, 0..60]), 1..40),
        ) {
            let ladder = Ladder::of(clock, is_dotnet).unwrap();
            let (mut now, mut level, mut amounts, mut last, mut greatest) = (0, 0, [0; 3], [0; 3], 0);
            for (passed, counts) in moments {
                now += passed;
                level_all(ladder, &mut level, &mut amounts, passed);
                let earlier = greatest;
                for thread in (0..3).flat_map(|thread| std::iter::repeat_n(thread, counts[thread])) {
                    let amount = ladder.after(amounts[thread]).amount;
                    prop_assert!(now + amount > last[thread] && (is_dotnet || amount < 1_000_000));
                    prop_assert!(amount > earlier || !is_steady(clock));
                    (amounts[thread], last[thread], greatest) = (amount, now + amount, greatest.max(amount));
                }
            }
        }
    }
}
