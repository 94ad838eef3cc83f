//! One sleeping thread, as `/proc` shows it.

use crate::harness::os::linux::proc::{ProcFiles, ThreadId, name_and_fields, number_after};
use crate::harness::support::hash_of;

/// How the names of some runtimes' own threads begin. They tick for ever, and never print.
const HOUSEKEEPERS: [&str; 12] = [
    "VM Periodic",
    "C1 Compiler",
    "C2 Compiler",
    "G1 ",
    "Sweeper thread",
    "Monitor Deflat",
    "Service Thread",
    "Common-Cleaner",
    ".NET Tiered",
    ".NET Finalizer",
    ".NET TP Gate",
    "jemalloc_bg",
];

/// This thread of a JVM ticks too, but it also holds up the end of Java.
const JVM_THREAD: &str = "VM Thread";

/// A sleeping thread. Equal values at two times mean that it did not run in between.
#[derive(PartialEq)]
pub struct SleepingThread {
    pub id: ThreadId,
    pub kind: Kind,
    /// This differs once the thread has run.
    pub runs: u64,
    pub has_other_threads: bool,
    pub heeds_alarm_signal: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Asleep,
    Housekeeper,
    JvmThread,
    Suspended,
    Zombie,
}

impl SleepingThread {
    /// Reads a thread's `stat` file, and returns `None` if the thread is awake.
    pub fn of(id: ThreadId, stat: &str, files: &mut ProcFiles) -> Option<Self> {
        let (name, fields) = name_and_fields(stat)?;
        let mut fields = fields.split(' ');
        let is_housekeeper =
            !id.is_main() && HOUSEKEEPERS.iter().any(|start| name.starts_with(start));
        let kind = match fields.next()? {
            "S" if is_housekeeper => Kind::Housekeeper,
            "S" if name.starts_with(JVM_THREAD) => Kind::JvmThread,
            "S" => Kind::Asleep,
            "T" => Kind::Suspended,
            "Z" => Kind::Zombie,
            _ => return None,
        };
        // These are the fields 20, 32 and 34 of proc_pid_stat(5), and the state was the third.
        let mut number_past = |skipped: usize| fields.nth(skipped)?.parse::<u64>().ok();
        let (threads, blocked, caught) = (number_past(16)?, number_past(11)?, number_past(1)?);
        Some(Self {
            id,
            kind,
            // This is read after the state, so that it counts the run in which the state was set.
            runs: runs_of(id, files).unwrap_or_default(),
            has_other_threads: id.is_main() && threads != 1,
            heeds_alarm_signal: id.is_main()
                && [blocked, caught].into_iter().any(singles_alarm_out),
        })
    }
}

/// Counts how often the thread has gone to sleep.
pub fn sleeps_of(id: ThreadId, files: &mut ProcFiles) -> Option<u64> {
    number_after(&files.read(id, "status")?, "\nvoluntary_ctxt_switches:\t")
}

/// A thread that has run shows state `S` before it leaves the processor again, and for as long as it
/// polls for its children. Only the scheduler's statistics show such a run, if the kernel keeps them.
fn runs_of(id: ThreadId, files: &mut ProcFiles) -> Option<u64> {
    if let Some(statistics) = files.read(id, "schedstat").filter(|it| it.trim_end() != "0 0 0") {
        return Some(hash_of(statistics));
    }
    let status = files.read(id, "status")?;
    let switches = ["\nvoluntary_ctxt_switches:\t", "\nnonvoluntary_ctxt_switches:\t"];
    switches.into_iter().map(|label| number_after(&status, label)).sum()
}

/// A process that catches or blocks every signal, as bash and Go do, has no special interest in this one.
fn singles_alarm_out(signals: u64) -> bool {
    let has = |signal: i32| signals >> (signal - 1) & 1 == 1;
    has(libc::SIGALRM) && !has(libc::SIGXCPU)
}
