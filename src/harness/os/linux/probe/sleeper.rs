//! One sleeping thread, as its `status` file shows it.

use crate::harness::os::linux::proc::{ProcFiles, ThreadId, has_signal, number_after, text_after};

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
pub struct Sleeper {
    pub id: ThreadId,
    pub kind: Kind,
    /// How often it has gone to sleep.
    pub sleeps: u64,
    /// How often it has left a processor, for that or another reason.
    pub switches: u64,
    /// How often it has been given a processor, if the kernel counts that. A thread that has run
    /// shows state `S` before it leaves again, and for as long as it polls for its children.
    arrivals: Option<u64>,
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

impl Sleeper {
    /// `None` if the thread is awake.
    pub fn of(id: ThreadId, status: &str, files: &mut ProcFiles) -> Option<Self> {
        let name = text_after(status, "Name:\t")?;
        let is_housekeeper =
            !id.is_main() && HOUSEKEEPERS.iter().any(|start| name.starts_with(start));
        let kind = match text_after(status, "\nState:\t")?.as_bytes().first()? {
            b'S' if is_housekeeper => Kind::Housekeeper,
            b'S' if name.starts_with(JVM_THREAD) => Kind::JvmThread,
            b'S' => Kind::Asleep,
            b'T' => Kind::Suspended,
            b'Z' => Kind::Zombie,
            _ => return None,
        };
        let sleeps = number_after(status, "\nvoluntary_ctxt_switches:\t")?;
        let switches = sleeps + number_after(status, "\nnonvoluntary_ctxt_switches:\t")?;
        let heeds_alarm_signal = id.is_main() && heeds_alarm_signal(status);
        // This is read after the state, so that it counts the run in which the state was set.
        let statistics = files.read(id, "schedstat").unwrap_or_default();
        let arrivals = statistics.split_whitespace().nth(2).and_then(|it: &str| it.parse().ok());
        Some(Self { id, kind, sleeps, switches, arrivals, heeds_alarm_signal })
    }
}

/// This reads the process's `status`. A process that catches or blocks every signal, as bash and Go do, has no
/// special interest in this one.
fn heeds_alarm_signal(status: &str) -> bool {
    let singles_it_out = |set: &str| {
        has_signal(status, set, libc::SIGALRM) && !has_signal(status, set, libc::SIGXCPU)
    };
    singles_it_out("\nSigCgt:\t") || singles_it_out("\nSigBlk:\t")
}
