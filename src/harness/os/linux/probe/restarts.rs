//! Remembers the calls that threads sleep in. After a stop, as by Ctrl-Z, the kernel goes on with a
//! timed one as `restart_syscall`, and no longer shows which it was or how much time is left.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::harness::os::linux::descriptors::Descriptors;
use crate::harness::os::linux::syscall::{self, Sleep};

/// Once this many calls are kept, some belong to threads that have gone.
const MOST_KEPT: usize = 4096;

#[derive(Default)]
pub struct Restarts(HashMap<u32, FirstCall>);

struct FirstCall {
    /// The thread's `syscall` file had this line.
    line: String,
    deadline: Option<Instant>,
}

impl Restarts {
    /// Tells what a thread waits for, even in a restarted call. `has_run` tells whether the thread
    /// has run since the last look.
    pub fn sleep_of(&mut self, line: String, thread: Descriptors, has_run: bool) -> Option<Sleep> {
        let id = thread.thread.thread;
        let (number, registers) = line.split_once(' ')?;
        if number.parse() == Ok(libc::SYS_restart_syscall) {
            let first = self.0.get(&id).filter(|first| first.line.ends_with(registers))?;
            let left = |deadline: Instant| deadline.saturating_duration_since(Instant::now());
            return Some(Sleep {
                timeout: first.deadline.map(left),
                ..syscall::sleep_of(&first.line, thread)?
            });
        }
        let sleep = syscall::sleep_of(&line, thread)?;
        if has_run {
            if self.0.len() == MOST_KEPT {
                self.0.clear();
            }
            let deadline =
                sleep.timeout.and_then(|timeout: Duration| Instant::now().checked_add(timeout));
            self.0.insert(id, FirstCall { line, deadline });
        }
        Some(sleep)
    }
}
