//! Asks Linux what a process tree is waiting for.

mod descriptors;
mod proc;
mod sockets;
mod syscall;

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use super::pty::Pty;
use super::waiting::{Sight, State, Timer};
use crate::harness::support::plain_unix::is_plain_unix;
use descriptors::Descriptors;
use proc::{ProcFiles, ThreadId};
use sockets::Sockets;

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

/// This thread of a JVM ticks too. While Java ends, it waits for a thread that is still reading,
/// in up to 30 naps of this length.
const JVM_THREAD: &str = "VM Thread";
const JVM_LAST_NAP: Duration = Duration::from_millis(10);

/// A sleeping thread. Equal values at two times mean that it did not run in between.
#[derive(PartialEq)]
struct Sleeper {
    id: ThreadId,
    kind: Kind,
    /// How often it has left a processor.
    switches: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Asleep,
    Housekeeper,
    JvmThread,
    Suspended,
    Zombie,
}

pub struct Probe {
    supervisor: u32,
    /// The supervisor's list of children when it was first seen asleep.
    first_children: Option<String>,
    /// The last look at which all were asleep.
    last: Option<(Vec<Sleeper>, Sight)>,
    files: ProcFiles,
    sockets: Sockets,
}

impl Probe {
    /// Watches the descendants of `supervisor`.
    pub fn new(supervisor: u32) -> Self {
        Self {
            supervisor,
            first_children: None,
            last: None,
            files: ProcFiles::default(),
            sockets: Sockets::default(),
        }
    }

    pub fn look(&mut self, pty: &Pty) -> Sight {
        static HAS_OWN_PROC: LazyLock<bool> = LazyLock::new(has_own_proc);
        if is_plain_unix() || !*HAS_OWN_PROC {
            return Sight::of(State::Unknown);
        }
        // Every thread must sleep, not only the reader, or a pipeline's output could still be coming.
        let Some(sleepers) = self.sleepers() else { return Sight::of(State::Running) };
        if let Some((before, sight)) = &self.last
            && *before == sleepers
        {
            return sight.clone();
        }
        let sight = self.sight_of(&sleepers, pty).unwrap_or(Sight::of(State::Unknown));
        // What was read counts only if no thread has run in the meantime.
        if self.sleepers().as_ref() != Some(&sleepers) {
            return Sight::of(State::Running);
        }
        self.last = Some((sleepers, sight.clone()));
        sight
    }

    fn sight_of(&mut self, sleepers: &[Sleeper], pty: &Pty) -> Option<Sight> {
        let mut sight = Sight::of(State::Elsewhere);
        if sleepers.iter().any(|sleeper| sleeper.kind == Kind::Suspended) {
            sight.state = State::Suspended;
        }
        for &Sleeper { id, kind, switches } in sleepers {
            if !matches!(kind, Kind::Asleep | Kind::JvmThread) {
                continue;
            }
            let call = self.files.read(id, "syscall")?;
            let sleep = syscall::sleep_of(&call, Descriptors::new(id, pty))?;
            if kind == Kind::JvmThread {
                if sleep.timeout.is_some_and(|timeout| timeout <= JVM_LAST_NAP) {
                    return Some(Sight::of(State::Running));
                }
                continue;
            }
            if sleep.sources.terminal {
                sight.state = State::Reading;
                sight.main_thread_reads |= id.is_main() && sleep.is_blocking_read;
            }
            if let Some(timeout) = sleep.timeout {
                let is_helpers = sleep.is_on_lock && !id.is_main();
                sight.timers.push(Timer {
                    thread: id.thread,
                    sleep: switches,
                    timeout,
                    is_helpers,
                });
            }
            sight.awaits_outside |= sleep.is_unknown_call;
            for socket in sleep.sources.sockets {
                let tree = sleepers.iter().map(|sleeper| sleeper.id).filter(|id| id.is_main());
                sight.awaits_outside |= self.sockets.leads_outside(&socket, id, tree);
            }
        }
        Some(sight)
    }

    /// Every thread of the process tree, or `None` if one is awake or has just gone.
    fn sleepers(&mut self) -> Option<Vec<Sleeper>> {
        let mut sleepers = Vec::new();
        let mut to_visit = self.top_processes()?;
        while let Some(id) = to_visit.pop() {
            let status = self.files.read(id, "status")?;
            let name = text_after(&status, "Name:\t")?;
            let is_housekeeper =
                !id.is_main() && HOUSEKEEPERS.iter().any(|start| name.starts_with(start));
            let kind = match text_after(&status, "\nState:\t")?.as_bytes().first()? {
                b'S' if is_housekeeper => Kind::Housekeeper,
                b'S' if name.starts_with(JVM_THREAD) => Kind::JvmThread,
                b'S' => Kind::Asleep,
                b'T' => Kind::Suspended,
                b'Z' => Kind::Zombie,
                _ => return None,
            };
            let switches = number_after(&status, "\nvoluntary_ctxt_switches:\t")?
                + number_after(&status, "\nnonvoluntary_ctxt_switches:\t")?;
            sleepers.push(Sleeper { id, kind, switches });
            if id.is_main() && number_after(&status, "\nThreads:\t")? > 1 {
                to_visit.extend(other_threads_of(id.process)?);
            }
            to_visit.extend(processes_in(&self.files.read(id, "children")?)?);
        }
        Some(sleepers)
    }

    /// The supervisor's children, or `None` if it may be about to say that the program has ended.
    /// A `status` file is slow to read, and the supervisor's matters only once its children change.
    fn top_processes(&mut self) -> Option<Vec<ThreadId>> {
        let supervisor = ThreadId::main_of(self.supervisor);
        let children = self.files.read(supervisor, "children")?;
        if self.first_children.as_ref() != Some(&children) {
            text_after(&self.files.read(supervisor, "status")?, "\nState:\tS")?;
            self.first_children.get_or_insert_with(|| children.clone());
        }
        processes_in(&children)
    }
}

fn processes_in(list: &str) -> Option<Vec<ThreadId>> {
    list.split_whitespace().map(|number| number.parse().ok().map(ThreadId::main_of)).collect()
}

/// In a pid namespace, `/proc` may be another's, and its numbers then name other processes.
fn has_own_proc() -> bool {
    let own_number = std::process::id().to_string();
    Path::new("/proc/thread-self/children").exists()
        && std::fs::read_link("/proc/self").is_ok_and(|link| link == Path::new(&own_number))
}

fn text_after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let start = memchr::memmem::find(text.as_bytes(), label.as_bytes())?;
    Some(&text[start + label.len()..])
}

fn number_after(text: &str, label: &str) -> Option<u64> {
    text_after(text, label)?.split_ascii_whitespace().next()?.parse().ok()
}

fn other_threads_of(process: u32) -> Option<Vec<ThreadId>> {
    let mut threads = Vec::new();
    for task in std::fs::read_dir(format!("/proc/{process}/task")).ok()? {
        let id = ThreadId { process, thread: task.ok()?.file_name().to_str()?.parse().ok()? };
        if !id.is_main() {
            threads.push(id);
        }
    }
    Some(threads)
}
