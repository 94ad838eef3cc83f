//! What each of Linux's clocks reads under the virtual one, and how calls spell a time.

use std::time::Duration;

use libc::clockid_t;

/// How long the machine seems to have been up at the start. Some programs take a time near 0 for none.
const UPTIME: Duration = Duration::from_secs(100_000);
const BUSY_AT_START: Duration = Duration::from_millis(1);

#[derive(Clone, Copy)]
pub struct Clocks {
    /// This is the date of the start, counted from 1970.
    pub date: Duration,
    /// This much time has passed since the start.
    pub now: Duration,
    /// This much of it has crept by while the program spun. Only that counts as processor time.
    pub crept: Duration,
}

/// What the second half of a time counts: that of a `timespec`, or of a `timeval`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Nanoseconds = 1,
    Microseconds = 1000,
}

impl Clocks {
    /// Returns `None` for a clock that the kernel must answer for.
    pub fn reading(&self, clock: clockid_t) -> Option<Duration> {
        // Negative ones are the processor time of a process or a thread, or else a device.
        let is_of_a_task = clock < 0 && clock & 7 != 3;
        match clock {
            libc::CLOCK_PROCESS_CPUTIME_ID | libc::CLOCK_THREAD_CPUTIME_ID => Some(self.busy()),
            _ if is_of_a_task => Some(self.busy()),
            _ => Some(self.at_start(clock)? + self.now),
        }
    }

    pub fn busy(&self) -> Duration {
        BUSY_AT_START + self.crept
    }

    /// Whether a clock goes on while the program sleeps.
    pub fn passes_on(&self, clock: clockid_t) -> bool {
        self.at_start(clock).is_some()
    }

    /// How long after the start `clock` reads `reading`; zero if that was before.
    pub fn when(&self, clock: clockid_t, reading: Duration) -> Option<Duration> {
        Some(reading.saturating_sub(self.at_start(clock)?))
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
            | libc::CLOCK_BOOTTIME_ALARM => Some(UPTIME),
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
