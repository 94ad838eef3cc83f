//! Asks Linux what a process tree is waiting for.

mod descriptors;
mod proc;
mod sockets;
mod syscall;

use std::path::Path;
use std::sync::LazyLock;

use super::pty::Pty;
use super::waiting::{Sight, State, Timer};
use descriptors::Descriptors;
use proc::{ProcFiles, ThreadId};
use sockets::Sockets;

/// How the names of some runtimes' own threads begin. They tick for ever, and never print.
const HOUSEKEEPERS: [&str; 13] = [
    "VM Thread",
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
    Suspended,
    Zombie,
}

pub struct Probe {
    supervisor: u32,
    files: ProcFiles,
    sockets: Sockets,
}

impl Probe {
    /// Watches the descendants of `supervisor`.
    pub fn new(supervisor: u32) -> Self {
        Self { supervisor, files: ProcFiles::default(), sockets: Sockets::default() }
    }

    pub fn look(&mut self, pty: &Pty) -> Sight {
        static HAS_OWN_PROC: LazyLock<bool> = LazyLock::new(has_own_proc);
        if !*HAS_OWN_PROC {
            return Sight::of(State::Unknown);
        }
        // Every thread must sleep, not only the reader, or a pipeline's output could still be coming.
        let Some(sleepers) = self.sleepers() else { return Sight::of(State::Running) };
        let sight = self.sight_of(&sleepers, pty).unwrap_or(Sight::of(State::Unknown));
        // What was read counts only if no thread has run in the meantime.
        if self.sleepers() == Some(sleepers) { sight } else { Sight::of(State::Running) }
    }

    fn sight_of(&mut self, sleepers: &[Sleeper], pty: &Pty) -> Option<Sight> {
        let mut sight = Sight::of(State::Elsewhere);
        if sleepers.iter().any(|sleeper| sleeper.kind == Kind::Suspended) {
            sight.state = State::Suspended;
        }
        for &Sleeper { id, kind, switches } in sleepers {
            if kind != Kind::Asleep || id.process == self.supervisor {
                continue;
            }
            let call = self.files.read(id, "syscall")?;
            let sleep = syscall::sleep_of(&call, Descriptors::new(id, pty))?;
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
        let mut to_visit = vec![ThreadId::main_of(self.supervisor)];
        while let Some(id) = to_visit.pop() {
            let status = self.files.read(id, "status")?;
            let name = text_after(&status, "Name:\t")?;
            let is_housekeeper =
                !id.is_main() && HOUSEKEEPERS.iter().any(|start| name.starts_with(start));
            let kind = match text_after(&status, "\nState:\t")?.as_bytes().first()? {
                b'S' if is_housekeeper => Kind::Housekeeper,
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
            for child in self.files.read(id, "children")?.split_whitespace() {
                to_visit.push(ThreadId::main_of(child.parse().ok()?));
            }
        }
        Some(sleepers)
    }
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
