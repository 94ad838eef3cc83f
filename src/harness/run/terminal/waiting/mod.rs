//! Asks Linux whether a process tree is waiting for its terminal.

mod proc;
mod syscall;

use std::path::Path;
use std::sync::LazyLock;

use super::wait_policy::State;
use proc::{ProcFiles, ThreadId};

/// A sleeping thread. Equal values at two times mean that it did not run in between.
#[derive(PartialEq)]
struct Sleeper {
    id: ThreadId,
    is_zombie: bool,
    /// The lines of its status that count context switches.
    switches: String,
}

pub struct Probe {
    supervisor: u32,
    terminal: u64,
    files: ProcFiles,
}

impl Probe {
    /// Watches the descendants of `supervisor`. `terminal` is the pty's device number.
    pub fn new(supervisor: u32, terminal: u64) -> Self {
        Self { supervisor, terminal, files: ProcFiles::default() }
    }

    pub fn look(&mut self) -> State {
        static HAS_PROC: LazyLock<bool> =
            LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
        if !*HAS_PROC {
            return State::Unknown;
        }
        // Every thread must sleep, not only the reader, or a pipeline's output could still be coming.
        let Some(sleepers) = self.sleepers() else { return State::Running };
        let state = self.state_of(&sleepers);
        // What was read counts only if no thread has run in the meantime.
        if self.sleepers() == Some(sleepers) { state } else { State::Running }
    }

    fn state_of(&mut self, sleepers: &[Sleeper]) -> State {
        let mut reads_terminal = false;
        let mut has_near_timer = false;
        for &Sleeper { id, is_zombie, .. } in sleepers {
            if is_zombie || id.process == self.supervisor {
                continue;
            }
            let call = self.files.read(id, "syscall");
            let Some(sleep) = call.and_then(|call| syscall::sleep_of(id, &call, self.terminal))
            else {
                return State::Unknown;
            };
            reads_terminal |= sleep.reads_terminal;
            has_near_timer |= sleep.has_near_timer;
        }
        if !reads_terminal {
            State::Elsewhere
        } else if has_near_timer {
            State::ReadingWithTimer
        } else {
            State::Reading
        }
    }

    /// Every thread of the process tree, or `None` if one is awake or has just gone.
    fn sleepers(&mut self) -> Option<Vec<Sleeper>> {
        let mut sleepers = Vec::new();
        let mut to_visit = vec![ThreadId::main_of(self.supervisor)];
        while let Some(id) = to_visit.pop() {
            let status = self.files.read(id, "status")?;
            let is_zombie = match text_after(&status, "\nState:\t")?.as_bytes().first()? {
                b'S' => false,
                b'Z' => true,
                _ => return None,
            };
            let switches = text_after(&status, "\nvoluntary_ctxt")?.lines().take(2).collect();
            sleepers.push(Sleeper { id, is_zombie, switches });
            if id.is_main() && !text_after(&status, "\nThreads:\t")?.starts_with("1\n") {
                to_visit.extend(other_threads_of(id.process)?);
            }
            for child in self.files.read(id, "children")?.split_whitespace() {
                to_visit.push(ThreadId::main_of(child.parse().ok()?));
            }
        }
        Some(sleepers)
    }
}

fn text_after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let start = memchr::memmem::find(text.as_bytes(), label.as_bytes())?;
    Some(&text[start + label.len()..])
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
