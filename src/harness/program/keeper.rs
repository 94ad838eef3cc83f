//! A small process between the runner and the program, which owns the whole process tree.
//!
//! On Linux the keeper adopts every orphan below it, so "this session's processes" are exactly its
//! descendants. It sends the program's wait status down a
//! socket, and kills the tree when the socket closes. That happens however the runner ends, even
//! by SIGKILL. It is a fork of a threaded process, so it may make only plain system calls.

use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::sync::Mutex;
use std::time::Duration;
use std::{mem, ptr};

use rustix::process::{Pid, Signal, kill_process};

/// The program's wait status, and whether it was the last process.
type Report = [libc::c_int; 2];

/// How long a build that is asked to stop gets to remove its half-written files.
const TIDYING_TICKS: u32 = 200;
const TICK: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// The keeper leads a new session on the terminal that is the program's stdin.
    Terminal,
    /// The program keeps the runner's terminal, and is asked to stop before it is killed.
    Build,
}

pub struct Keeper {
    /// `None` only once dropped.
    process: Option<Child>,
    lifeline: UnixStream,
    was_alone: bool,
}

impl Keeper {
    pub fn spawn_on_terminal(mut command: Command, terminal: &OwnedFd) -> io::Result<Self> {
        command.stdin(terminal.try_clone()?);
        command.stdout(terminal.try_clone()?);
        command.stderr(terminal.try_clone()?);
        Self::spawn(command, Role::Terminal)
    }

    pub fn spawn_build(command: Command) -> io::Result<Self> {
        Self::spawn(command, Role::Build)
    }

    fn spawn(mut command: Command, role: Role) -> io::Result<Self> {
        let (lifeline, far_end) = UnixStream::pair()?;
        lifeline.set_nonblocking(true)?;
        let far_fd = far_end.as_raw_fd();
        // SAFETY: `split` allocates nothing, takes no lock and makes only system calls.
        unsafe { command.pre_exec(move || split(far_fd, role)) };
        Ok(Self { process: Some(command.spawn()?), lifeline, was_alone: false })
    }

    /// Ends the keeper alone, so that a server which a finished build has started lives on.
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
        let mut report = [0; size_of::<Report>()];
        let (status, is_alone) = match (self.lifeline.read(&mut report), report) {
            (Err(error), _)
                if matches!(
                    error.kind(),
                    io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted
                ) =>
            {
                return None;
            }
            (Ok(read), [a, b, c, d, alone @ ..]) if read == report.len() => {
                (i32::from_ne_bytes([a, b, c, d]), alone != [0; 4])
            }
            // Only SIGKILL ends the keeper before it has spoken.
            _ => (libc::SIGKILL, true),
        };
        self.was_alone = is_alone;
        Some(ExitStatus::from_raw(status))
    }

    /// Whether any process is left after the program has ended. The keeper goes with the last.
    pub fn has_survivors(&mut self) -> bool {
        !self.was_alone && matches!(self.process.as_mut().map(Child::try_wait), Some(Ok(None)))
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        let _ = self.lifeline.shutdown(std::net::Shutdown::Both);
        let mut to_reap = self.process.take();
        // One with nothing left to kill can exit while the next session starts, which reaps it.
        static EXITING: Mutex<Option<Child>> = Mutex::new(None);
        if self.was_alone
            && let Ok(mut exiting) = EXITING.lock()
        {
            mem::swap(&mut to_reap, &mut exiting);
        }
        let _ = to_reap.map(|mut process| process.wait());
    }
}

/// Runs between fork and exec. It forks again: the child returns, to become the program.
fn split(lifeline: RawFd, role: Role) -> io::Result<()> {
    extern "C" fn wake(_: libc::c_int) {}
    let checked = |result: libc::c_int| {
        if result == -1 { Err(io::Error::last_os_error()) } else { Ok(result) }
    };
    // SAFETY: all of these may be called after a fork, and every pointer is to a live local.
    unsafe {
        let mut signals: libc::sigset_t = mem::zeroed();
        libc::sigfillset(&mut signals);
        libc::sigprocmask(libc::SIG_SETMASK, &signals, ptr::null_mut());
        libc::signal(libc::SIGCHLD, wake as *const () as libc::sighandler_t);
        if role == Role::Terminal {
            checked(libc::setsid())?;
            checked(libc::ioctl(0, libc::TIOCSCTTY as _, 0))?;
        }
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
        let program = checked(libc::fork())?;
        if program != 0 {
            libc::sigdelset(&mut signals, libc::SIGCHLD);
            keep(program, lifeline, role, &signals);
        }
        // Where orphans are not adopted, only a process group can reach a build's descendants.
        if role == Role::Terminal || !cfg!(target_os = "linux") {
            checked(libc::setpgid(0, 0))?;
        }
        if role == Role::Terminal {
            // A foreground job, as under a shell, whatever the runner was told to ignore.
            checked(libc::tcsetpgrp(0, libc::getpid()))?;
            for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT] {
                libc::signal(signal, libc::SIG_DFL);
            }
        }
        libc::sigemptyset(&mut signals);
        libc::sigprocmask(libc::SIG_SETMASK, &signals, ptr::null_mut());
    }
    Ok(())
}

/// The keeper's life. Only SIGCHLD, which `while_waiting` lets through, or the lifeline wakes it.
fn keep(program: libc::pid_t, lifeline: RawFd, role: Role, while_waiting: &libc::sigset_t) -> ! {
    // SAFETY: as in `split`. Nothing in this process uses the descriptors that are closed.
    unsafe {
        libc::dup2(lifeline, 0);
        // The lifelines of other sessions must close when the runner closes them.
        #[cfg(target_os = "linux")]
        let closed = libc::syscall(libc::SYS_close_range, 1, libc::c_uint::MAX, 0) == 0;
        #[cfg(not(target_os = "linux"))]
        let closed = false;
        if !closed {
            for descriptor in 1..libc::sysconf(libc::_SC_OPEN_MAX).clamp(256, 65_536) {
                libc::close(descriptor as RawFd);
            }
        }
        loop {
            let mut status: libc::c_int = 0;
            match libc::waitpid(-1, &mut status, libc::WNOHANG) {
                -1 => break,
                0 => {
                    let mut readable: libc::fd_set = mem::zeroed();
                    libc::FD_SET(0, &mut readable);
                    let none = ptr::null_mut();
                    if libc::pselect(1, &mut readable, none, none, ptr::null(), while_waiting) > 0 {
                        break;
                    }
                }
                ended if ended == program => {
                    let is_alone = libc::waitpid(-1, ptr::null_mut(), libc::WNOHANG) == -1;
                    let report: Report = [status, is_alone.into()];
                    libc::write(0, report.as_ptr().cast(), size_of::<Report>());
                }
                _ => {}
            }
        }
        if role == Role::Build {
            libc::kill(-program, libc::SIGTERM);
            signal_children(Signal::TERM);
            for _ in 0..TIDYING_TICKS {
                match libc::waitpid(-1, ptr::null_mut(), libc::WNOHANG) {
                    -1 => break,
                    0 => std::thread::sleep(TICK),
                    _ => _ = signal_children(Signal::TERM),
                }
            }
        }
        libc::kill(-program, libc::SIGKILL);
        // Each death hands its children to the keeper, until none is left.
        while signal_children(Signal::KILL) && libc::waitpid(-1, ptr::null_mut(), 0) != -1 {
            while libc::waitpid(-1, ptr::null_mut(), libc::WNOHANG) > 0 {}
        }
        libc::_exit(0)
    }
}

/// Sends a signal to this process's children, and tells whether it reached any.
fn signal_children(signal: Signal) -> bool {
    use rustix::fs::{Mode, OFlags, open};
    let mut list = [0u8; 4096];
    let read = open(c"/proc/thread-self/children", OFlags::RDONLY, Mode::empty())
        .and_then(|file| rustix::io::read(file, &mut list));
    // A space follows each number, so one without was cut off by the end of the buffer.
    let children =
        list[..read.unwrap_or(0)].split_inclusive(|&byte| byte == b' ').filter_map(|word| {
            Pid::from_raw(str::from_utf8(word.strip_suffix(b" ")?).ok()?.parse().ok()?)
        });
    children.filter(|&child| kill_process(child, signal).is_ok()).count() > 0
}
