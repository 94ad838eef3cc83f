//! What `/proc` has shown of one thread's sleep.
//!
//! State `S` is no proof of sleep, as a thread shows it before it has left the processor. Its
//! `syscall` file tells that, and its statistics tell whether it has run between two looks.

use crate::harness::os::linux::call::{Asleep, Call};
use crate::harness::os::linux::descriptors::{Descriptors, Sources};
use crate::harness::os::linux::proc::{self, ProcFiles, ThreadId};
use crate::harness::os::linux::processor::older_calls::POLL;
use crate::harness::os::linux::syscall;
use crate::harness::os::pty::Pty;

pub struct SleepRecord {
    pub id: ThreadId,
    pub is_suspended: bool,
    /// Whether anything that could wake the thread has happened since the last rest.
    pub may_have_woken: bool,
    /// Whether it has run since the last rest.
    pub has_run: bool,
    pub waker: Waker,
    /// These are its statistics, unless it has only ticked since they were last read.
    runs: Option<String>,
    /// This is its `syscall` file, once that has shown it asleep.
    call: Option<String>,
    awaits: Option<Sources>,
}

/// What can end a sleep.
#[derive(Clone, Copy, PartialEq)]
pub enum Waker {
    Signal,
    /// A signal can, or a call of the same process about the lock at this address.
    Lock(u64),
    Anything,
}

#[derive(PartialEq)]
pub enum Seen {
    /// The thread has not run since its runs were last noted.
    Asleep,
    /// It has run since then, and may have woken others.
    AsleepAgain,
    /// It is a first thread that has ended, and stays a zombie for as long as the others live.
    Ended,
    Awake,
}

/// Whether this kernel keeps the statistics.
pub fn can_be_seen() -> bool {
    let own = proc::read(ThreadId::main_of(std::process::id()), "schedstat");
    own.is_some_and(|runs| runs.trim() != "0 0 0")
}

impl SleepRecord {
    pub fn unknown(id: ThreadId) -> Self {
        Self {
            id,
            is_suspended: false,
            may_have_woken: true,
            has_run: true,
            waker: Waker::Anything,
            runs: Some(String::new()),
            call: None,
            awaits: None,
        }
    }

    /// Whether its statistics are likely to have changed.
    pub fn is_stale(&self) -> bool {
        self.may_have_woken || self.runs.is_none()
    }

    /// Tells whether the thread has run since this was last called.
    pub fn note_runs(&mut self, files: &mut ProcFiles) -> bool {
        let runs = files.read(self.id, "schedstat");
        let has_changed = runs.is_none() || runs != self.runs;
        if has_changed {
            // A tick has been told of already.
            let has_run = self.has_run || self.runs.is_some();
            *self =
                Self { runs, has_run, is_suspended: self.is_suspended, ..Self::unknown(self.id) };
        }
        has_changed
    }

    pub fn is_plainly_awake(&self, files: &mut ProcFiles) -> bool {
        !self.is_suspended && !matches!(files.state_of(self.id), Some(b'S' | b'Z'))
    }

    pub fn look(&mut self, files: &mut ProcFiles) -> Seen {
        let seen = match files.state_of(self.id) {
            Some(b'S') if self.call.is_some() || self.find_call(files) => Seen::Asleep,
            Some(b't') if self.is_suspended => Seen::Asleep,
            Some(b'Z') => Seen::Ended,
            _ => return Seen::Awake,
        };
        if self.note_runs(files) { Seen::AsleepAgain } else { seen }
    }

    /// Whether a thread that has ticked into `wait` is asleep. It cannot leave that wait without a
    /// stop, so its statistics do not matter, and one that only a signal ends is as good as begun.
    pub fn has_ticked_to_sleep(&mut self, wait: Call, files: &mut ProcFiles) -> bool {
        *self = Self { runs: None, waker: Waker::of(wait), ..Self::unknown(self.id) };
        self.waker == Waker::Signal
            || (files.state_of(self.id) == Some(b'S') && self.find_call(files))
    }

    pub fn awaits(&mut self, pty: &Pty) -> &Sources {
        self.awaits.get_or_insert_with(|| {
            let sleep_in = |call: &String| {
                syscall::sleep_of(&as_first_made(call), Descriptors::new(self.id, pty))
            };
            self.call.as_ref().and_then(sleep_in).map(|sleep| sleep.sources).unwrap_or_default()
        })
    }

    /// Tells whether the thread has left the processor.
    fn find_call(&mut self, files: &mut ProcFiles) -> bool {
        self.call = files.read(self.id, "syscall").filter(|call| proc::shows_sleep(call));
        let asleep = self.call.as_deref().and_then(Asleep::parse);
        self.waker = asleep.map_or(Waker::Anything, |asleep| Waker::of(asleep.call));
        self.call.is_some()
    }
}

impl Waker {
    fn of(call: Call) -> Self {
        let Call { number, args } = call;
        let is_private = args[1] as i32 & libc::FUTEX_PRIVATE_FLAG != 0;
        match number {
            // It has no descriptors and no timeout.
            libc::SYS_ppoll if args[1..3] == [0, 0] => Self::Signal,
            _ if call.is_plain_futex_wait() && is_private && args[3] == 0 => Self::Lock(args[0]),
            _ => Self::Anything,
        }
    }
}

/// After a signal with no handler, the kernel goes on with an endless `poll` under another number.
fn as_first_made(call: &str) -> String {
    match (call.strip_prefix(&format!("{} ", libc::SYS_restart_syscall)), POLL) {
        (Some(arguments), Some(poll)) => format!("{poll} {arguments}"),
        _ => call.to_owned(),
    }
}
