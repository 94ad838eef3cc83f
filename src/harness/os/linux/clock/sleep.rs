//! Tells for certain whether all threads of a program are asleep at one moment.
//!
//! State `S` is no proof, as a thread shows it before it has left the processor; its `syscall` file
//! tells that. And one thread may wake another that has been looked at already. So each must be seen
//! asleep with the statistics of its runs unchanged since before the first was looked at.

use crate::harness::os::linux::descriptors::{Descriptors, Sources};
use crate::harness::os::linux::proc::{self, ProcFiles, ThreadId};
use crate::harness::os::linux::processor::older_calls::POLL;
use crate::harness::os::linux::syscall;
use crate::harness::os::pty::Pty;

/// What is known of one thread, for as long as it does not run.
#[derive(Default)]
pub struct Sleep {
    runs: String,
    /// Since this was last taken.
    pub has_run: bool,
    /// Its `syscall` file, once that has shown it asleep.
    call: Option<String>,
    awaits: Option<Sources>,
}

/// Whether this kernel keeps the statistics.
pub fn can_be_seen() -> bool {
    let own = proc::read(ThreadId::main_of(std::process::id()), "schedstat");
    own.is_some_and(|runs| runs.trim() != "0 0 0")
}

/// A first glance, which saves looking at all the others.
pub fn is_running(id: ThreadId, files: &mut ProcFiles) -> bool {
    state_of(id, files) == Some(b'R')
}

impl Sleep {
    /// Comes for every thread, before `has_slept_since` comes for any.
    pub fn note_runs(&mut self, id: ThreadId, files: &mut ProcFiles) -> Option<()> {
        let runs = files.read(id, "schedstat")?;
        if runs != self.runs {
            *self = Self { runs, has_run: true, ..Self::default() };
        }
        Some(())
    }

    pub fn has_slept_since(
        &mut self,
        id: ThreadId,
        is_suspended: bool,
        files: &mut ProcFiles,
    ) -> bool {
        match state_of(id, files) {
            Some(b'S') if self.call.is_none() => {
                self.call = files.read(id, "syscall").filter(|call| proc::shows_sleep(call));
                if self.call.is_none() {
                    return false;
                }
            }
            // A first thread that has ended stays a zombie for as long as the others live.
            Some(b'S' | b'Z') => {}
            Some(b't') if is_suspended => {}
            _ => return false,
        }
        files.read(id, "schedstat").is_some_and(|runs| runs == self.runs)
    }

    pub fn awaits(&mut self, id: ThreadId, pty: &Pty) -> &Sources {
        self.awaits.get_or_insert_with(|| {
            let sleep_in =
                |call: &String| syscall::sleep_of(&as_first_made(call), Descriptors::new(id, pty));
            self.call.as_ref().and_then(sleep_in).map(|sleep| sleep.sources).unwrap_or_default()
        })
    }
}

/// After a signal with no handler, the kernel goes on with an endless `poll` under another number.
fn as_first_made(call: &str) -> String {
    match (call.strip_prefix(&format!("{} ", libc::SYS_restart_syscall)), POLL) {
        (Some(arguments), Some(poll)) => format!("{poll} {arguments}"),
        _ => call.to_owned(),
    }
}

fn state_of(id: ThreadId, files: &mut ProcFiles) -> Option<u8> {
    files.read(id, "stat")?.rsplit_once(") ")?.1.bytes().next()
}
