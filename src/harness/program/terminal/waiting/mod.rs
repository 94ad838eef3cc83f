//! Asks Linux whether a process tree is waiting for its terminal.

mod proc;
mod syscall;

use std::path::Path;
use std::sync::LazyLock;

use super::patience::State;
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
    keeper: u32,
    terminal: u64,
    files: ProcFiles,
}

impl Probe {
    /// Watches the descendants of `keeper`. `terminal` is the pty's device number.
    pub fn new(keeper: u32, terminal: u64) -> Self {
        Self { keeper, terminal, files: ProcFiles::default() }
    }

    pub fn look(&mut self) -> State {
        static HAS_PROC: LazyLock<bool> =
            LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
        if !*HAS_PROC {
            return State::Unknown;
        }
        // Every thread must sleep, not only the reader, or a pipeline's output could still be coming.
        let Some(sleepers) = self.sleepers() else { return State::Running };
        let (mut reads, mut has_timer, mut is_unknown) = (false, false, false);
        for &Sleeper { id, .. } in sleepers
            .iter()
            .filter(|sleeper| sleeper.id.process != self.keeper && !sleeper.is_zombie)
        {
            match self
                .files
                .read(id, "syscall")
                .and_then(|call| syscall::sleep_of(id, &call, self.terminal))
            {
                Some(sleep) => {
                    reads |= sleep.reads_terminal;
                    has_timer |= sleep.has_near_timer;
                }
                None => is_unknown = true,
            }
        }
        match (is_unknown, reads, has_timer) {
            _ if self.sleepers() != Some(sleepers) => State::Running,
            (true, _, _) => State::Unknown,
            (_, true, false) => State::Reading,
            (_, true, true) => State::ReadingWithTimer,
            (_, false, _) => State::Elsewhere,
        }
    }

    /// Every thread of the keeper and its descendants, or `None` if one is awake or has just gone.
    fn sleepers(&mut self) -> Option<Vec<Sleeper>> {
        let main_thread = |process: u32| ThreadId { process, thread: process };
        let (mut sleepers, mut to_visit) = (Vec::new(), vec![main_thread(self.keeper)]);
        while let Some(id) = to_visit.pop() {
            let status = self.files.read(id, "status")?;
            let field = |name: &str| {
                Some(
                    &status
                        [memchr::memmem::find(status.as_bytes(), name.as_bytes())? + name.len()..],
                )
            };
            let is_zombie = match field("\nState:\t")?.as_bytes().first()? {
                b'S' => false,
                b'Z' => true,
                _ => return None,
            };
            sleepers.push(Sleeper {
                id,
                is_zombie,
                switches: field("\nvoluntary_ctxt")?.lines().take(2).collect(),
            });
            if id.thread == id.process && !field("\nThreads:\t")?.starts_with("1\n") {
                for task in std::fs::read_dir(format!("/proc/{}/task", id.process)).ok()? {
                    let thread: u32 = task.ok()?.file_name().to_str()?.parse().ok()?;
                    to_visit.extend((thread != id.process).then_some(ThreadId { thread, ..id }));
                }
            }
            for child in self.files.read(id, "children")?.split_whitespace() {
                to_visit.push(main_thread(child.parse().ok()?));
            }
        }
        Some(sleepers)
    }
}
