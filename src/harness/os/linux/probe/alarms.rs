//! Finds the timers that send a signal: those of `alarm`, `setitimer` and `timer_create`.
//!
//! `/proc` does not say whether they are running, so a process that may have one is made to ask.

use std::time::{Duration, Instant};

use super::injection::{self, Alarm};
use super::sleeper::{SleepingThread, sleeps_of};
use crate::harness::os::linux::proc::{ProcFiles, ThreadId, number_after};
use crate::harness::os::{Owner, Timer};

#[derive(Default)]
pub struct Alarms {
    /// How often each thread had gone to sleep, counting the sleep that follows our question.
    asked_at: Vec<(ThreadId, u64)>,
    /// The nearest of each process.
    deadlines: Vec<(u32, Instant)>,
    questions: u64,
    /// How many seccomp filters the runner has given the program.
    given_filters: u64,
}

impl Alarms {
    pub fn beside_filters(given_filters: u64) -> Self {
        Self { given_filters, ..Self::default() }
    }

    pub fn has_one_run_out(&self) -> bool {
        self.deadlines.iter().any(|(_, deadline)| *deadline <= Instant::now())
    }

    /// The timers of the processes of `askers`, which are threads that can be disturbed unnoticed.
    /// They are awake afterwards, if they had to be asked.
    pub fn timers(
        &mut self,
        askers: &[ThreadId],
        all: &[SleepingThread],
        files: &mut ProcFiles,
    ) -> Vec<Timer> {
        let with_alarms = askers.iter().map(|&asker| (asker, alarms_of(asker.process, all, files)));
        let questions: Vec<(ThreadId, Vec<Alarm>)> =
            with_alarms.filter(|it| !it.1.is_empty()).collect();
        // Counting sleeps is slow, and most programs have no alarm to ask for.
        let counted = if questions.is_empty() { &[] } else { all };
        let sleeps = counted.iter().filter_map(|it| Some((it.id, sleeps_of(it.id, files)?)));
        let sleeps: Vec<(ThreadId, u64)> = sleeps.collect();
        if sleeps != self.asked_at || self.has_one_run_out() {
            self.asked_at = sleeps;
            self.deadlines.clear();
            self.questions += 1;
            questions.iter().for_each(|(asker, alarms)| self.ask(*asker, alarms, files));
        }
        let timer = |&(process, deadline): &(u32, Instant)| Timer {
            awaits_keys: false,
            owner: Owner::Alarms(process),
            sleep: self.questions,
            timeout: deadline.saturating_duration_since(Instant::now()),
            is_helpers: false,
        };
        self.deadlines.iter().map(timer).collect()
    }

    fn ask(&mut self, asker: ThreadId, alarms: &[Alarm], files: &mut ProcFiles) {
        if has_its_own_filter(asker, self.given_filters, files) {
            return;
        }
        let Some(answer) = injection::time_left(asker, alarms) else { return };
        if let Some((_, sleeps)) = self.asked_at.iter_mut().find(|(id, _)| *id == asker) {
            *sleeps = answer.sleeps + 1;
        }
        let deadline = answer.nearest.and_then(|left: Duration| Instant::now().checked_add(left));
        self.deadlines.extend(deadline.map(|deadline| (asker.process, deadline)));
    }
}

/// Lists the timers that a process may have running.
fn alarms_of(process: u32, all: &[SleepingThread], files: &mut ProcFiles) -> Vec<Alarm> {
    let listed = files.read(ThreadId::main_of(process), "../../timers").unwrap_or_default();
    let has_interval = all.iter().any(|it| it.id.process == process && it.heeds_alarm_signal);
    let created = listed.split("\nID: ").filter_map(created_alarm);
    created.chain(has_interval.then_some(Alarm::Interval)).collect()
}

/// Reads one entry of the `timers` file, unless it sends no signal or counts the processor's time.
fn created_alarm(entry: &str) -> Option<Alarm> {
    let clock = libc::clockid_t::try_from(number_after(entry, "ClockID: ")?).ok()?;
    let is_idle = entry.contains("notify: none")
        || [libc::CLOCK_PROCESS_CPUTIME_ID, libc::CLOCK_THREAD_CPUTIME_ID].contains(&clock);
    let id = entry.trim_start_matches("ID: ").lines().next()?.parse().ok()?;
    (!is_idle).then_some(Alarm::Created(id))
}

/// A seccomp filter of the program's may kill it for a call that it never makes itself.
fn has_its_own_filter(thread: ThreadId, given: u64, files: &mut ProcFiles) -> bool {
    let mut filters_of = |id: ThreadId| {
        let status = files.read(id, "status").unwrap_or_default();
        // Kernels before 5.9 tell only whether there are any.
        number_after(&status, "\nSeccomp_filters:\t")
            .or_else(|| number_after(&status, "\nSeccomp:\t"))
    };
    filters_of(thread)
        != filters_of(ThreadId::main_of(std::process::id())).map(|inherited| inherited + given)
}
