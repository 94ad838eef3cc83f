//! The supervisor's own life. It is a fork of a threaded process that never calls `exec`, so all
//! below `spawn_build` may make only plain system calls: no allocation, no lock and no panic.
#![allow(unsafe_code)]

use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::Duration;
use std::{io, mem, ptr};

use rustix::process::{self, Pid, Resource, Signal};

use crate::harness::os::plain_unix::is_plain_unix;

/// A build that is asked to stop gets this many ticks to remove its half-written files.
const TIDYING_TICKS: u32 = 200;
const TICK: Duration = Duration::from_millis(10);
/// The supervisor's end of the lifeline, once all other descriptors are closed.
pub const LIFELINE: RawFd = 0;
/// Below this, a descriptor that the runner inherited is passed on to programs on a terminal.
const PASSED_ON_BELOW: RawFd = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The supervisor leads a session of its own, on the program's terminal.
    Terminal,
    /// It leads a session that has no terminal, and passes its own output on.
    Helper,
    /// The program keeps the runner's terminal, and is asked to stop before it is killed.
    Build,
}

/// What the supervisor sends when the program has ended.
pub struct EndOfProgram {
    pub wait_status: i32,
    pub is_tree_gone: bool,
}

impl EndOfProgram {
    pub const SIZE: usize = 5;

    pub fn from_bytes([status @ .., is_tree_gone]: [u8; Self::SIZE]) -> Self {
        Self { wait_status: i32::from_ne_bytes(status), is_tree_gone: is_tree_gone != 0 }
    }

    fn to_bytes(&self) -> [u8; Self::SIZE] {
        let [a, b, c, d] = self.wait_status.to_ne_bytes();
        [a, b, c, d, self.is_tree_gone.into()]
    }
}

/// What the supervisor needs to know, worked out before the fork.
#[derive(Clone, Copy)]
pub struct Orders {
    pub role: Role,
    /// Where the supervisor cannot adopt orphans, only a process group reaches them.
    adopts_orphans: bool,
    lifeline: RawFd,
    /// A confined program gets none, since no guard sees what is written to them.
    passes_descriptors_on: bool,
    /// Descriptors below this are closed one by one, where the system cannot close a range.
    descriptor_limit: RawFd,
}

impl Orders {
    pub fn new(role: Role, lifeline: &UnixStream, passes_descriptors_on: bool) -> Self {
        let limit = process::getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        Self {
            role,
            adopts_orphans: !is_plain_unix(),
            lifeline: lifeline.as_raw_fd(),
            passes_descriptors_on,
            descriptor_limit: limit.clamp(256, 65_536) as RawFd,
        }
    }
}

/// What became of a look for an ended child.
enum Children {
    /// It is not yet reaped, so its id and its group's id are still its own.
    Ended(libc::pid_t),
    AllRunning,
    None,
}

/// Starts a supervisor, which is the returned child, and the build below it.
pub fn spawn_build(mut command: Command, lifeline: UnixStream) -> io::Result<Child> {
    let orders = Orders::new(Role::Build, &lifeline, true);
    // SAFETY: the closure runs between fork and exec, as `split` demands, and like all below it
    // makes only system calls. `lifeline` stays open until the only spawn has returned.
    unsafe { command.pre_exec(move || split(orders)) };
    command.spawn()
}

/// Forks again. The child returns, to become the build, and the parent never does.
///
/// # Safety
/// Call it only between fork and exec, where this is the only thread, with `orders.lifeline` open.
unsafe fn split(orders: Orders) -> io::Result<()> {
    take_charge(orders)?;
    // SAFETY: this process has one thread, and both copies go on to make only system calls.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            if !orders.adopts_orphans {
                process::setpgid(None, None)?;
            }
            unblock_all_signals();
            Ok(())
        }
        build => {
            // SAFETY: this never returns, so no closed descriptor is used.
            unsafe { keep_only_lifeline(orders) };
            supervise(build, orders);
            signal_hook::low_level::exit(0)
        }
    }
}

/// Makes this process deaf to signals, and the parent of every orphan below it.
pub fn take_charge(orders: Orders) -> io::Result<()> {
    extern "C" fn wake(_: libc::c_int) {}
    block_all_signals();
    // SAFETY: the handler does nothing, and is there only so that SIGCHLD ends a wait.
    unsafe { libc::signal(libc::SIGCHLD, wake as *const () as libc::sighandler_t) };
    if orders.adopts_orphans {
        #[cfg(target_os = "linux")]
        process::set_child_subreaper(Some(process::getpid()))?;
    }
    Ok(())
}

/// Reaps children until none is left or the lifeline closes, then ends the tree. Tells whether the
/// program ended by itself and left no other process.
pub fn supervise(program: libc::pid_t, orders: Orders) -> bool {
    loop {
        match look_for_ended(libc::P_ALL, 0) {
            Children::Ended(child) if child == program => {
                if reap_program(program, orders).is_tree_gone {
                    return true;
                }
            }
            Children::Ended(child) => _ = reap(child),
            Children::AllRunning if wait_for_child_or_hang_up(None) == WokenBy::Child => {}
            Children::AllRunning | Children::None => break,
        }
    }
    if orders.role == Role::Build {
        ask_to_stop(program);
    }
    signal_group(program, Signal::KILL);
    // Each death hands its children to the supervisor, until none is left.
    while signal_children(Signal::KILL) > 0 && reap(-1).is_some() {
        while let Children::Ended(child) = look_for_ended(libc::P_ALL, 0) {
            reap(child);
        }
    }
    false
}

/// The lifelines of other sessions must close when the runner closes them.
///
/// # Safety
/// No other descriptor may be used afterwards.
pub unsafe fn keep_only_lifeline(orders: Orders) {
    // SAFETY: these take plain numbers, and the caller has given the descriptors up.
    unsafe {
        libc::dup2(orders.lifeline, LIFELINE);
        let first = if orders.role == Role::Helper { libc::STDERR_FILENO } else { LIFELINE } + 1;
        for descriptor in first..PASSED_ON_BELOW {
            let is_inherited = descriptor > 2 && libc::fcntl(descriptor, libc::F_GETFD) == 0;
            if !(is_inherited && orders.passes_descriptors_on) {
                libc::close(descriptor);
            }
        }
        #[cfg(target_os = "linux")]
        if libc::syscall(libc::SYS_close_range, PASSED_ON_BELOW, libc::c_uint::MAX, 0) == 0 {
            return;
        }
        for descriptor in PASSED_ON_BELOW..orders.descriptor_limit {
            libc::close(descriptor);
        }
    }
}

fn reap_program(program: libc::pid_t, orders: Orders) -> EndOfProgram {
    let wait_status = reap(program).unwrap_or(libc::SIGKILL);
    let group =
        Pid::from_raw(program).filter(|_| orders.role != Role::Build && !orders.adopts_orphans);
    let group = group.filter(|&group| process::test_kill_process_group(group).is_ok());
    let is_tree_gone = group.is_none() && matches!(look_for_ended(libc::P_ALL, 0), Children::None);
    let report = EndOfProgram { wait_status, is_tree_gone };
    let bytes = report.to_bytes();
    // SAFETY: the buffer is a live local of the given length.
    unsafe { libc::write(LIFELINE, bytes.as_ptr().cast(), bytes.len()) };
    if let Some(group) = group {
        see_out(group);
    }
    report
}

/// Leaves a process such as `tee` alone until the runner has heard enough, and then kills it.
/// A group's id is not reused while it has a member, so it is checked at every tick.
fn see_out(group: Pid) {
    let tick = libc::timespec { tv_sec: 0, tv_nsec: TICK.subsec_nanos() as _ };
    while process::test_kill_process_group(group).is_ok() {
        if wait_for_child_or_hang_up(Some(&tick)) == WokenBy::HangUp {
            let _ = process::kill_process_group(group, Signal::KILL);
            return;
        }
    }
}

/// Sends SIGTERM to each process as it becomes a child, until all have ended or the time is up.
fn ask_to_stop(program: libc::pid_t) {
    signal_group(program, Signal::TERM);
    signal_children(Signal::TERM);
    for _ in 0..TIDYING_TICKS {
        match look_for_ended(libc::P_ALL, 0) {
            Children::Ended(child) => {
                reap(child);
                signal_children(Signal::TERM);
            }
            Children::AllRunning => std::thread::sleep(TICK),
            Children::None => return,
        }
    }
}

/// Signals the program's group only while a child is in it: otherwise its id may have been reused.
fn signal_group(program: libc::pid_t, signal: Signal) {
    let has_member = !matches!(look_for_ended(libc::P_PGID, program as libc::id_t), Children::None);
    if has_member && let Some(group) = Pid::from_raw(program) {
        let _ = process::kill_process_group(group, signal);
    }
}

/// Signals this process's children where the system lists them, and says how many it reached.
fn signal_children(signal: Signal) -> usize {
    use rustix::fs::{Mode, OFlags, open};
    let Ok(file) = open(c"/proc/thread-self/children", OFlags::RDONLY, Mode::empty()) else {
        return 0;
    };
    let mut list = [0u8; 4096];
    let length = rustix::io::read(file, &mut list).unwrap_or(0);
    let mut reached = 0;
    for word in list[..length].split_inclusive(|&byte| byte == b' ') {
        if let Some(child) = id_in(word)
            && process::kill_process(child, signal).is_ok()
        {
            reached += 1;
        }
    }
    reached
}

/// A space follows each number, so one without was cut off by the end of the buffer.
fn id_in(word: &[u8]) -> Option<Pid> {
    let digits = str::from_utf8(word.strip_suffix(b" ")?).ok()?;
    Pid::from_raw(digits.parse().ok()?)
}

/// Looks among the children that `kind` and `id` select, without waiting and without reaping.
fn look_for_ended(kind: libc::idtype_t, id: libc::id_t) -> Children {
    // macOS gives stopped children even unasked. Asking for them makes every system alike.
    let options = libc::WEXITED | libc::WSTOPPED | libc::WNOHANG | libc::WNOWAIT;
    loop {
        // SAFETY: all zeros are a valid `siginfo_t`, and `waitid` leaves it so or describes a child.
        unsafe {
            let mut info: libc::siginfo_t = mem::zeroed();
            if libc::waitid(kind, id, &mut info, options) == -1 {
                return Children::None;
            }
            match (info.si_pid(), info.si_code) {
                (0, _) => return Children::AllRunning,
                (child, libc::CLD_EXITED | libc::CLD_KILLED | libc::CLD_DUMPED) => {
                    return Children::Ended(child);
                }
                // Once it has been heard, a stop is not told again.
                (child, _) => {
                    libc::waitid(
                        libc::P_PID,
                        child as _,
                        &mut info,
                        libc::WSTOPPED | libc::WNOHANG,
                    );
                }
            }
        }
    }
}

/// Waits for `child`, or for any if that is -1, and returns its wait status.
pub fn reap(child: libc::pid_t) -> Option<i32> {
    let mut status = 0;
    // SAFETY: the pointer is to a live local.
    let reaped = unsafe { libc::waitpid(child, &mut status, 0) };
    (reaped != -1).then_some(status)
}

#[derive(PartialEq)]
enum WokenBy {
    /// Or by the end of its time.
    Child,
    HangUp,
}

/// SIGCHLD is let through only during this wait, so none can come unnoticed just before it.
fn wait_for_child_or_hang_up(longest: Option<&libc::timespec>) -> WokenBy {
    let longest = longest.map_or(ptr::null(), ptr::from_ref);
    let while_waiting = all_signals_but(libc::SIGCHLD);
    // SAFETY: all zeros are an empty `fd_set`, and each pointer is to a live local or may be null.
    let ready = unsafe {
        let mut readable: libc::fd_set = mem::zeroed();
        libc::FD_SET(LIFELINE, &mut readable);
        let none = ptr::null_mut();
        libc::pselect(LIFELINE + 1, &mut readable, none, none, longest, &while_waiting)
    };
    if ready > 0 { WokenBy::HangUp } else { WokenBy::Child }
}

fn block_all_signals() {
    // SAFETY: the set is a live local, which `sigfillset` makes valid.
    unsafe {
        let mut all: libc::sigset_t = mem::zeroed();
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_SETMASK, &all, ptr::null_mut());
    }
}

pub fn unblock_all_signals() {
    // SAFETY: the set is a live local, which `sigemptyset` makes valid.
    unsafe {
        let mut none: libc::sigset_t = mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, ptr::null_mut());
    }
}

fn all_signals_but(signal: libc::c_int) -> libc::sigset_t {
    // SAFETY: the set is a live local, which `sigfillset` makes valid.
    unsafe {
        let mut signals: libc::sigset_t = mem::zeroed();
        libc::sigfillset(&mut signals);
        libc::sigdelset(&mut signals, signal);
        signals
    }
}
