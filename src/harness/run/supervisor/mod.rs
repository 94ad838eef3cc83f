//! A small process between the runner and a program, which owns the program's whole process tree.
//!
//! On Linux the supervisor adopts every orphan below it, so "this session's processes" are exactly
//! its descendants. It sends the program's wait status down a socket, the lifeline, and kills the
//! tree when that closes. That happens however the runner ends, even by SIGKILL.
//!
//! This file is the runner's side, and `forked.rs` the supervisor's.

mod forked;

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::Mutex;

use crate::harness::support::lock;
use forked::{Report, Role};

pub struct Supervisor {
    /// `None` only once it has been handed on to be reaped.
    process: Option<Child>,
    lifeline: UnixStream,
    /// Whether the program has ended and left no other process.
    is_tree_gone: bool,
}

impl Supervisor {
    pub fn spawn_on_terminal(mut command: Command, terminal: &OwnedFd) -> io::Result<Self> {
        command.stdin(terminal.try_clone()?);
        command.stdout(terminal.try_clone()?);
        command.stderr(terminal.try_clone()?);
        Self::spawn(command, Role::Terminal)
    }

    pub fn spawn_build(command: Command) -> io::Result<Self> {
        Self::spawn(command, Role::Build)
    }

    fn spawn(command: Command, role: Role) -> io::Result<Self> {
        let (lifeline, far_end) = UnixStream::pair()?;
        lifeline.set_nonblocking(true)?;
        let process = forked::spawn(command, role, far_end)?;
        Ok(Self { process: Some(process), lifeline, is_tree_gone: false })
    }

    /// Ends the supervisor alone, so that a server which a finished build has started lives on.
    pub fn release(mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.kill();
            let _ = process.wait();
        }
    }

    pub fn id(&self) -> u32 {
        self.process.as_ref().map_or(0, Child::id)
    }

    /// Readable once the program has ended.
    pub fn lifeline(&self) -> BorrowedFd<'_> {
        self.lifeline.as_fd()
    }

    /// How the program ended, the first time this is asked after it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        use io::ErrorKind::{Interrupted, WouldBlock};
        let mut bytes = [0; Report::SIZE];
        let report = match self.lifeline.read(&mut bytes) {
            Ok(Report::SIZE) => Report::from_bytes(bytes),
            Err(error) if matches!(error.kind(), WouldBlock | Interrupted) => return None,
            // Only SIGKILL ends the supervisor before it has spoken.
            _ => Report { wait_status: libc::SIGKILL, is_tree_gone: true },
        };
        self.is_tree_gone = report.is_tree_gone;
        Some(ExitStatus::from_raw(report.wait_status))
    }

    /// Whether any process is left after the program has ended. The supervisor goes with the last.
    pub fn has_survivors(&mut self) -> bool {
        let Some(process) = &mut self.process else { return false };
        !self.is_tree_gone && matches!(process.try_wait(), Ok(None))
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        static EXITING: Mutex<Option<Child>> = Mutex::new(None);
        let _ = self.lifeline.shutdown(std::net::Shutdown::Both);
        let mut to_reap = self.process.take();
        // One with nothing left to kill can exit while the next session starts, which reaps it.
        if self.is_tree_gone {
            std::mem::swap(&mut to_reap, &mut lock(&EXITING));
        }
        if let Some(mut process) = to_reap {
            let _ = process.wait();
        }
    }
}
