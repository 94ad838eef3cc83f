//! A small process between the runner and a program, which owns the program's whole process tree.
//!
//! On Linux the supervisor adopts every orphan below it, so "this session's processes" are exactly
//! its descendants. It sends the program's wait status down a socket, the lifeline, and kills the
//! tree when that closes. That happens however the runner ends, even by SIGKILL.
//!
//! This file is the runner's side, and `forked.rs` and `host.rs` are the supervisor's.

mod forked;
mod hand_over;
mod host;
mod launch;

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::Mutex;

use rustix::process::Pid;

use crate::harness::os::confinement::Confinement;
use crate::harness::os::plain_unix::is_plain_unix;
use crate::harness::support::lock;
use forked::EndOfProgram;
pub use launch::{Failure, Origin, Outlet, Startup};

/// The programs of these supervisors have ended and left nothing behind.
static IDLE: Mutex<Vec<Supervisor>> = Mutex::new(Vec::new());
const MOST_IDLE: usize = 4;

pub struct Supervisor {
    /// This is `None` only once the supervisor has been released.
    process: Option<Child>,
    lifeline: UnixStream,
    /// The size of the largest launch that it can take.
    room: usize,
    launch: Vec<u8>,
    /// The program's first process, which leads a group of its own.
    program: Option<Pid>,
    end: Option<EndOfProgram>,
    /// A supervisor that has one serves no other run.
    pub confinement: Option<Confinement>,
}

impl Supervisor {
    /// Gives a supervisor that will start `program` when it is told to.
    pub fn ready_for(program: &Startup) -> io::Result<Self> {
        let launch = launch::encode(program)?;
        let output = if let Outlet::Pipe(pipe) = program.outlet { Some(pipe) } else { None };
        let may_be_reused = program.confinement.is_none() && output.is_none();
        let mut idle = if may_be_reused { lock(&IDLE).pop() } else { None };
        idle.take_if(|idle| idle.room < launch.len() || !idle.is_alive());
        let mut supervisor = match idle {
            Some(idle) => idle,
            None => {
                let (lifeline, far_end) = UnixStream::pair()?;
                lifeline.set_nonblocking(true)?;
                let room = 2 * launch.len();
                let restrictions = program
                    .confinement
                    .map(|it| it.restrictions(program.is_traced, output.is_some()))
                    .transpose()?;
                Self::new(host::spawn(far_end, room, restrictions, output)?, lifeline, room)
            }
        };
        (supervisor.launch, supervisor.program, supervisor.end) = (launch, None, None);
        supervisor.confinement = program.confinement.cloned();
        program.confinement.inspect(|confinement| confinement.admit(supervisor.id()));
        Ok(supervisor)
    }

    /// Takes other words for the program that it is ready for.
    pub fn renew(&mut self, program: &Startup) -> io::Result<()> {
        self.launch = launch::encode(program)?;
        if self.launch.len() > self.room {
            Err(io::ErrorKind::ArgumentListTooLong.into())
        } else {
            Ok(())
        }
    }

    /// Starts a program that is not to be traced.
    pub fn start(&mut self) -> io::Result<()> {
        self.send_launch()?;
        if let Some(confinement) = &self.confinement {
            confinement.listen(hand_over::receive(&self.lifeline)?)?;
        }
        self.await_start()
    }

    /// Gives the id of a process that waits for `let_go` before it becomes the program, so that a
    /// tracer can attach first. `await_start` must follow.
    pub fn start_held(&mut self) -> io::Result<u32> {
        self.send_launch()?;
        Ok(self.hear_process()?.as_raw_nonzero().get().unsigned_abs())
    }

    pub fn let_go(&mut self) -> io::Result<()> {
        self.lifeline.write_all(&[0])
    }

    pub fn await_start(&mut self) -> io::Result<()> {
        self.program = Some(self.hear_process()?);
        self.lifeline.set_nonblocking(true)
    }

    fn send_launch(&mut self) -> io::Result<()> {
        self.lifeline.set_nonblocking(false)?;
        self.lifeline.write_all(&[&self.launch.len().to_ne_bytes(), &self.launch[..]].concat())
    }

    /// The supervisor sends the id of a process negated, or else the number of an error.
    fn hear_process(&mut self) -> io::Result<Pid> {
        let mut number = [0; 4];
        self.lifeline.read_exact(&mut number)?;
        let number = i32::from_ne_bytes(number);
        Pid::from_raw((-number).max(0)).ok_or_else(|| io::Error::from_raw_os_error(number))
    }

    pub fn spawn_build(command: Command) -> io::Result<Self> {
        let (lifeline, far_end) = UnixStream::pair()?;
        lifeline.set_nonblocking(true)?;
        Ok(Self::new(forked::spawn_build(command, far_end)?, lifeline, 0))
    }

    fn new(process: Child, lifeline: UnixStream, room: usize) -> Self {
        let (launch, program, end, confinement) = Default::default();
        Self { process: Some(process), lifeline, room, launch, program, end, confinement }
    }

    /// Ends the process tree, or keeps the supervisor for the next session if there is none left.
    pub fn dismiss(self) {
        // Without the adoption of orphans, it cannot be known that none is left.
        if self.is_tree_gone() && !is_plain_unix() && self.confinement.is_none() {
            let mut idle = lock(&IDLE);
            if idle.len() < MOST_IDLE {
                idle.push(self);
            }
        }
    }

    /// Has the supervisor kill the tree, and does not wait for that.
    pub fn end_tree(&self) {
        let _ = self.lifeline.shutdown(std::net::Shutdown::Both);
    }

    pub fn end_idle() {
        lock(&IDLE).clear();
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

    /// Returns `None` once the program has ended, as its id may then be another's.
    pub fn program(&mut self) -> Option<Pid> {
        self.program.filter(|_| self.status().is_none())
    }

    /// How the program ended, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        if self.end.is_none() {
            self.end = self.hear_end();
        }
        Some(ExitStatus::from_raw(self.end.as_ref()?.wait_status))
    }

    fn hear_end(&mut self) -> Option<EndOfProgram> {
        use io::ErrorKind::{Interrupted, WouldBlock};
        let mut bytes = [0; EndOfProgram::SIZE];
        match self.lifeline.read(&mut bytes) {
            Ok(EndOfProgram::SIZE) => Some(EndOfProgram::from_bytes(bytes)),
            Err(error) if matches!(error.kind(), WouldBlock | Interrupted) => None,
            // Only SIGKILL ends the supervisor before it has spoken.
            _ => Some(EndOfProgram { wait_status: libc::SIGKILL, is_tree_gone: false }),
        }
    }

    /// Whether the program has ended, and no other process is left. The supervisor goes with the last.
    pub fn are_all_gone(&mut self) -> bool {
        self.status().is_some() && (self.is_tree_gone() || !self.is_alive())
    }

    fn is_tree_gone(&self) -> bool {
        self.end.as_ref().is_some_and(|end| end.is_tree_gone)
    }

    fn is_alive(&mut self) -> bool {
        self.process.as_mut().is_some_and(|process| matches!(process.try_wait(), Ok(None)))
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.end_tree();
        if let Some(process) = &mut self.process {
            let _ = process.wait();
        }
        self.confinement.iter().for_each(|confinement| confinement.dismiss(self.id()));
    }
}
