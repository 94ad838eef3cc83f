//! What each of Linux's clocks reads under the virtual one, and how calls spell a time.

use std::time::Duration;

use libc::clockid_t;

/// How long the machine seems to have been up at the start. Some programs take a time near 0 for none.
const UPTIME: Duration = Duration::from_secs(100_000);
pub const CLOCKS: usize = 12;
const BUSY_AT_START: Duration = Duration::from_millis(1);

#[derive(Clone, Copy)]
pub struct Clocks {
    /// This is the date of the start, counted from 1970.
    pub date: Duration,
    /// This much time has passed since the start.
    pub now: Duration,
    /// This much of it has crept by while the program spun. Only that counts as processor time.
    pub crept: Duration,
    /// One process has lived for so long before the time was last set back to the start. Its steady
    /// clocks go on from there.
    pub age: Duration,
    /// The last readings of one thread were so many nanoseconds ahead, on each clock.
    pub leads: [u64; CLOCKS],
}

/// What the second half of a time counts: that of a `timespec`, or of a `timeval`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Nanoseconds = 1,
    Microseconds = 1000,
}

pub fn is_processor_time(clock: clockid_t) -> bool {
    // Negative ones are the processor time of a process or a thread, or else a device.
    [libc::CLOCK_PROCESS_CPUTIME_ID, libc::CLOCK_THREAD_CPUTIME_ID].contains(&clock)
        || (clock < 0 && clock & 7 != 3)
}

pub fn last_whole_millisecond(time: Duration) -> Duration {
    time - Duration::from_nanos((time.subsec_nanos() % 1_000_000).into())
}

impl Clocks {
    pub fn starting_at(date: Duration) -> Self {
        Self {
            date,
            now: Duration::ZERO,
            crept: Duration::ZERO,
            age: Duration::ZERO,
            leads: [0; CLOCKS],
        }
    }

    /// Returns `None` for a clock that the kernel must answer for.
    pub fn reading(&self, clock: clockid_t) -> Option<Duration> {
        if is_processor_time(clock) {
            Some(self.busy())
        } else {
            Some(self.at_start(clock)? + self.now)
        }
    }

    pub fn busy(&self) -> Duration {
        BUSY_AT_START + self.age + self.crept
    }

    /// Whether a clock goes on while the program sleeps.
    pub fn passes_on(&self, clock: clockid_t) -> bool {
        self.at_start(clock).is_some()
    }

    /// How long after the start `clock` reads `reading`; zero if that was before.
    pub fn when(&self, clock: clockid_t, reading: Duration) -> Option<Duration> {
        Some(self.without_lead(clock, reading.saturating_sub(self.at_start(clock)?)))
    }

    /// Tells when a wait ends whose length a thread may have worked out from its readings.
    pub fn after(&self, length: Duration) -> Duration {
        let clock = libc::CLOCK_MONOTONIC;
        self.without_lead(clock, self.now + length + self.lead_on(clock))
    }

    /// The time may have come from an earlier reading, with any lead up to the present one. If it
    /// was then meant for a whole millisecond, that is kept.
    fn without_lead(&self, clock: clockid_t, time: Duration) -> Duration {
        let lead = self.lead_on(clock);
        let plain = time.saturating_sub(lead);
        let whole = last_whole_millisecond(plain + lead.min(Duration::from_nanos(999_999)));
        if whole > self.now { plain.max(whole) } else { plain }
    }

    fn lead_on(&self, clock: clockid_t) -> Duration {
        Duration::from_nanos(self.leads[clock as usize])
    }

    fn at_start(&self, clock: clockid_t) -> Option<Duration> {
        match clock {
            libc::CLOCK_REALTIME
            | libc::CLOCK_REALTIME_COARSE
            | libc::CLOCK_REALTIME_ALARM
            | libc::CLOCK_TAI => Some(self.date),
            libc::CLOCK_MONOTONIC
            | libc::CLOCK_MONOTONIC_COARSE
            | libc::CLOCK_MONOTONIC_RAW
            | libc::CLOCK_BOOTTIME
            | libc::CLOCK_BOOTTIME_ALARM => Some(UPTIME + self.age),
            _ => None,
        }
    }
}

impl Unit {
    /// Returns `None` if the kernel would refuse it.
    pub fn time_of(self, [seconds, fraction]: [u64; 2]) -> Option<Duration> {
        let nanoseconds = fraction.checked_mul(self as u64).filter(|&it| it < 1_000_000_000)?;
        (seconds <= i64::MAX as u64).then(|| Duration::new(seconds, nanoseconds as u32))
    }

    pub fn words_of(self, time: Duration) -> [u64; 2] {
        [time.as_secs(), u64::from(time.subsec_nanos()) / self as u64]
    }
}
