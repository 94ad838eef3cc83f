//! When time creeps for a process that does not sleep. There is no I/O here.
//!
//! A thread that has used up its process's allowance is held as if it slept, so creeping is as exact
//! as any sleep. The first hold takes no time, and neither does one during which another thread has
//! run: the thread may only be waiting for that one, for a number of readings that varies.

use std::time::Duration;

/// How much a process may do before a thread of it is held.
struct Allowance {
    readings: u64,
    /// Calls that return at once, such as polls. Each costs a stop.
    glances: u64,
}

/// Before each of the first two holds. It is far more than programs use that do not spin.
const AT_FIRST: Allowance = Allowance { readings: 100_000, glances: 5000 };
/// A process that is known to spin gets less, as a game may spin for the end of each frame.
const WHEN_KNOWN: Allowance = Allowance { readings: 10_000, glances: 50 };
const WHILE_CREEPING: Allowance = Allowance { readings: 1000, glances: 10 };
/// After so many holds of no time, threads are taken to spin together.
const MOST_EXCUSES: u32 = 200;
/// An allowance of glances takes this many times longer to spend than one of readings.
const EXCUSES_FOR_GLANCES: u32 = 25;
/// Runtimes sleep for so long to let another thread on, as the JVM does before it collects garbage.
/// Whether they need to is a race, which must not move the time.
const LONGEST_YIELD: Duration = Duration::from_micros(10);
const MOST_YIELDS: u32 = 200;
/// That may be executed with no sleep between them.
const MOST_PROGRAMS: u64 = 500;
/// Holds are short at first, so that a short spin ends on time.
const SHORT_HOLDS: u32 = 20;
const SHORT_HOLD: Duration = Duration::from_millis(1);
const LONG_HOLD: Duration = Duration::from_millis(10);
/// A real wait ends a little after its deadline, and some code waits again and again until it has.
/// After this many such waits, the least time passes that can.
const OVERDUE_WAITS: u32 = 3;
const NUDGE: Duration = Duration::from_nanos(1);

#[derive(Clone, Copy, Default)]
pub struct Spin {
    is_known: bool,
    /// The rest is since the process last slept.
    holds: u32,
    glances: u64,
    excuses: u32,
    yields: u32,
    /// The thread whose wait has just timed out, that call's number, and how often it has come again.
    overdue: Option<(u32, i64, u32)>,
}

impl Spin {
    /// Begins the count for a program that has just been executed, after so many others with no
    /// sleep. A script can spin by running `date` again and again, so in the end its first reading is
    /// held.
    pub fn after_programs(count: u64) -> Self {
        let is_spinning = count > MOST_PROGRAMS;
        Self { holds: if is_spinning { u32::MAX } else { 0 }, ..Self::default() }
    }

    /// Tells how many readings a new program gets before its first hold.
    pub fn readings_at_start(&self) -> u64 {
        if self.holds == 0 { self.readings_allowed() } else { 0 }
    }

    pub fn readings_allowed(&self) -> u64 {
        self.allowance().readings
    }

    /// Tells for how long to hold a thread once the allowance is spent.
    pub fn hold(&self) -> Duration {
        match self.holds {
            0 => Duration::ZERO,
            1..=SHORT_HOLDS => SHORT_HOLD,
            _ => LONG_HOLD,
        }
    }

    /// Counts a glance, and gives a hold if it was one too many.
    pub fn after_glance(&mut self) -> Option<Duration> {
        self.glances += 1;
        self.has_spent_glances().then(|| self.hold())
    }

    /// Counts a sleep, or a wait for a lock, whose time is up before it begins, and may give a hold.
    pub fn after_overdue_wait(&mut self, thread: u32, call: i64) -> Option<Duration> {
        if let Some((_, _, times)) =
            self.overdue.as_mut().filter(|it| (it.0, it.1) == (thread, call))
        {
            *times += 1;
            if *times == OVERDUE_WAITS {
                return Some(NUDGE);
            }
        }
        self.after_glance()
    }

    /// Whether a sleep of a process with several threads only waits for the others to fall asleep.
    pub fn takes_as_yield(&mut self, length: Duration) -> bool {
        let is_yield = length <= LONGEST_YIELD && self.yields < MOST_YIELDS;
        self.yields += u32::from(is_yield);
        is_yield
    }

    /// Whether a hold is to take no time after all, as other threads have run or are held too.
    pub fn excuses(&mut self, length: Duration) -> bool {
        let is_excused = length != NUDGE && !self.is_known && self.excuses < MOST_EXCUSES;
        if is_excused {
            self.excuses += if self.has_spent_glances() { EXCUSES_FOR_GLANCES } else { 1 };
            self.holds = 0;
        }
        is_excused
    }

    pub fn note_timeout(&mut self, thread: u32, call: i64) {
        self.overdue.get_or_insert((thread, call, 0));
    }

    pub fn note_hold(&mut self, length: Duration, has_threads: bool) {
        if length != NUDGE {
            // A runtime's compiler thread can read the clock so often without spinning.
            self.is_known |= !length.is_zero() && (self.has_spent_glances() || !has_threads);
            self.holds = self.holds.saturating_add(1);
            self.glances = 0;
        }
    }

    pub fn note_sleep(&mut self) {
        *self = Self { is_known: self.is_known, ..Self::default() };
    }

    fn has_spent_glances(&self) -> bool {
        self.glances > self.allowance().glances
    }

    fn allowance(&self) -> Allowance {
        match (self.holds, self.is_known) {
            (2.., _) => WHILE_CREEPING,
            (_, true) => WHEN_KNOWN,
            (_, false) => AT_FIRST,
        }
    }
}
