//! Which processes are a confined run's own, and so which terminals.

use std::path::Path;

use rustix::io::Errno;
use rustix::process::{Pid, getpgid, test_kill_process, test_kill_process_group};

use super::files::TERMINALS;
use crate::harness::os::linux::proc::{self, ThreadId};
use crate::harness::os::linux::proc::{number_after, tree_of};
use crate::harness::os::linux::tracing::Tracee;

/// The descendants of a run's supervisors.
#[derive(Default)]
pub struct Family {
    pub tops: Vec<u32>,
    /// For a function in memory, the only top is the runner, which then belongs to it too.
    has_its_top: bool,
}

impl Family {
    pub fn of_the_runner() -> Self {
        Self { tops: vec![std::process::id()], has_its_top: true }
    }

    /// `id` is of a process or a thread. One that names none is left for the kernel to refuse.
    pub fn may_control(&self, id: i32) -> bool {
        let Some(process) = Pid::from_raw(id.max(0)) else { return true };
        self.has(id.unsigned_abs()) || test_kill_process(process) == Err(Errno::SRCH)
    }

    /// The group 0 is the caller's.
    pub fn may_control_group(&self, group: i32, caller: Tracee) -> bool {
        let group_of = |id: u32| getpgid(Some(Pid::from_raw(id as i32)?)).ok();
        let Some(group) = Pid::from_raw(group.max(0)).or_else(|| group_of(caller.0)) else {
            return false;
        };
        // No group reaches into another session, but that of the runner has other processes too.
        let is_own = || {
            self.has(group.as_raw_nonzero().get().unsigned_abs())
                || self.members().into_iter().any(|it| group_of(it) == Some(group))
        };
        (self.tops.iter().all(|top| group_of(*top) != Some(group)) && is_own())
            || test_kill_process_group(group) == Err(Errno::SRCH)
    }

    /// Whether `path` is the run's terminal, or one that a process of the run has made.
    pub fn has_terminal(&self, path: &Path) -> bool {
        let number =
            path.strip_prefix(TERMINALS).ok().and_then(|name| name.to_str()?.parse::<u64>().ok());
        let holds_it = |process: u32| {
            proc::descriptors_of(process).any(|descriptor| {
                let details =
                    proc::read(ThreadId::main_of(process), &format!("fdinfo/{descriptor}"));
                details.and_then(|it| number_after(&it, "\ntty-index:")) == number
            })
        };
        let is_supervisors = |&supervisor: &u32| {
            proc::descriptors_of(supervisor).any(|it| {
                std::fs::read_link(format!("/proc/{supervisor}/fd/{it}"))
                    .is_ok_and(|open| open == path)
            })
        };
        let is_the_runs = || !self.has_its_top && self.tops.iter().any(is_supervisors);
        number.is_some() && (is_the_runs() || self.members().into_iter().any(holds_it))
    }

    fn has(&self, id: u32) -> bool {
        let number_of = |id: u32, label: &str| {
            u32::try_from(number_after(&proc::read(ThreadId::main_of(id), "status")?, label)?).ok()
        };
        let line = std::iter::successors(number_of(id, "\nTgid:"), |&id| number_of(id, "\nPPid:"));
        line.skip(usize::from(!self.has_its_top)).any(|ancestor| self.tops.contains(&ancestor))
    }

    fn members(&self) -> Vec<u32> {
        self.tops.iter().copied().flat_map(tree_of).collect()
    }
}

/// The process that a pidfd stands for, which is 0 if that has ended.
pub fn behind_descriptor(owner: Tracee, descriptor: i32) -> Option<i32> {
    let details = proc::read(ThreadId::main_of(owner.0), &format!("fdinfo/{descriptor}"))?;
    let id = details.split_once("\nPid:")?.1.split_whitespace().next()?.parse::<i32>().ok()?;
    Some(id.max(0))
}
