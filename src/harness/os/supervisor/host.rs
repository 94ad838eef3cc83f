//! A supervisor that starts one program after another, each on its own terminal. Forking the
//! runner, with all its threads, costs a fifth of a short session, so it is done seldom. The supervisor
//! of a helper starts only that.
//!
//! As in `forked.rs`, all below `spawn` may make only plain system calls.
#![allow(unsafe_code)]

use std::ffi::c_char;
use std::fs::File;
use std::io::{self, PipeWriter, Read, Write};
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use rustix::fs::{Mode, OFlags};
use rustix::process;

use super::forked::{self, LIFELINE, Orders, Role};
use super::hand_over;
use super::launch::{self, Launch};
use crate::harness::os::confinement::Restrictions;

/// One more than the highest number of a signal.
const SIGNALS: libc::c_int = if cfg!(target_os = "linux") { 65 } else { 32 };

/// A launch needs this many bytes of stack, beside a copy of its words if it is a script.
const STACK: usize = 128 << 10;

/// These are allocated before the fork, with room for the largest launch that may come.
struct Buffers {
    bytes: Vec<u8>,
    pointers: Vec<*const c_char>,
    /// A program runs on this until it has been executed.
    stack: Vec<u128>,
}

// SAFETY: the pointers are made and used only after the fork, where there is one thread.
unsafe impl Send for Buffers {}
// SAFETY: no other thread exists when the pointers are made and used.
unsafe impl Sync for Buffers {}

/// Starts a supervisor. Each launch is sent to it as a length and up to `room` bytes, and it answers
/// with the number of an error, or the program's id negated. A process that is to be traced sends
/// that id itself first.
pub fn spawn(
    lifeline: UnixStream,
    room: usize,
    mut restrictions: Option<Restrictions>,
    output: Option<&PipeWriter>,
) -> io::Result<Child> {
    let role = if output.is_some() { Role::Helper } else { Role::Terminal };
    let orders = Orders::new(role, &lifeline, restrictions.is_none());
    let mut buffers = Buffers {
        bytes: Vec::with_capacity(room),
        pointers: Vec::with_capacity(room),
        stack: Vec::with_capacity(STACK / size_of::<u128>() + room),
    };
    let mut never_run = Command::new("supervisor");
    if let Some(output) = output {
        never_run.stdout(output.try_clone()?).stderr(output.try_clone()?);
    }
    // SAFETY: the closure runs between fork and exec, and `lifeline` stays open until the spawn
    // has returned.
    unsafe { never_run.pre_exec(move || serve(orders, &mut buffers, restrictions.as_mut())) };
    never_run.spawn()
}

/// # Safety
/// Call it only between fork and exec, with the orders' lifeline open.
unsafe fn serve(
    orders: Orders,
    buffers: &mut Buffers,
    mut restrictions: Option<&mut Restrictions>,
) -> io::Result<()> {
    process::setsid()?;
    process::umask(Mode::from_bits_retain(0o022));
    restrictions.as_deref_mut().map_or(Ok(()), Restrictions::bound_files)?;
    forked::take_charge(orders)?;
    // Programs inherit these, whatever the runner was told to ignore. All are blocked here.
    for signal in (1..SIGNALS).filter(|signal| *signal != libc::SIGCHLD) {
        // SAFETY: restoring a default installs no handler.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    // SAFETY: this never returns now, so no closed descriptor is used. The lifeline is never closed.
    let mut lifeline = unsafe {
        forked::keep_only_lifeline(orders);
        ManuallyDrop::new(File::from_raw_fd(LIFELINE))
    };
    while let Some(launch) = receive(&mut lifeline, &mut buffers.bytes, &mut buffers.pointers) {
        let started = start(&launch, &mut lifeline, restrictions.as_deref(), &mut buffers.stack);
        let answer = started.as_ref().map_or_else(number_of, |(program, _)| -program);
        let _ = lifeline.write_all(&answer.to_ne_bytes());
        let Ok((program, terminal)) = started else { break };
        if !forked::supervise(program, orders) || orders.role == Role::Helper {
            break;
        }
        // SAFETY: the request takes no argument.
        unsafe { libc::ioctl(terminal.as_raw_fd(), libc::TIOCNOTTY as _) };
    }
    signal_hook::low_level::exit(0)
}

fn receive<'a>(
    lifeline: &mut File,
    bytes: &'a mut Vec<u8>,
    pointers: &'a mut Vec<*const c_char>,
) -> Option<Launch<'a>> {
    let mut length = [0; size_of::<usize>()];
    lifeline.read_exact(&mut length).ok()?;
    bytes.resize(usize::from_ne_bytes(length), 0);
    lifeline.read_exact(bytes).ok()?;
    launch::decode(bytes, pointers)
}

/// Takes the terminal if there is one, and returns once the program has been executed.
fn start(
    launch: &Launch,
    lifeline: &mut File,
    restrictions: Option<&Restrictions>,
    stack: &mut Vec<u128>,
) -> io::Result<(libc::pid_t, OwnedFd)> {
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    // A copy gets a number above those of the standard streams, which the program's will replace.
    let input = launch.terminal.unwrap_or(c"/dev/null");
    let input = rustix::fs::open(input, flags, Mode::empty())?.try_clone()?;
    if launch.terminal.is_some() {
        process::ioctl_tiocsctty(&input)?;
    }
    let (mut failure, low_writer) = io::pipe()?;
    let mut writer = low_writer.try_clone()?;
    drop(low_writer);
    let mut become_program = || {
        let held = if launch.is_traced { wait_for_tracer(lifeline) } else { Ok(()) };
        let held = held.and_then(|()| restrictions.map_or(Ok(()), |it| hold_calls(it, lifeline)));
        let Err(error) = held.and_then(|()| execute(launch, &input));
        let _ = writer.write_all(&number_of(&error).to_ne_bytes());
    };
    let program = spawn_child(&mut become_program, stack);
    if program == -1 {
        return Err(io::Error::last_os_error());
    }
    drop(writer);
    let mut error = [0; 4];
    if failure.read_exact(&mut error).is_err() {
        return Ok((program, input));
    }
    forked::reap(program);
    Err(io::Error::from_raw_os_error(i32::from_ne_bytes(error)))
}

/// Has a new process call `child`, which must execute a program or return, and gives its id.
///
/// The child shares the supervisor's memory until then, while the supervisor stands still. Copying
/// that memory, only to throw it away, would cost a twelfth of a short session.
#[cfg(target_os = "linux")]
fn spawn_child(mut child: &mut dyn FnMut(), stack: &mut Vec<u128>) -> libc::pid_t {
    extern "C" fn enter(child: *mut libc::c_void) -> libc::c_int {
        // SAFETY: this is the reference below, whose owner is suspended until the child is done with it.
        unsafe { (*child.cast::<&mut dyn FnMut()>())() };
        1
    }
    let top = stack.spare_capacity_mut().as_mut_ptr_range().end;
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the child has an aligned stack of its own, makes only system calls, and frees nothing.
    unsafe { libc::clone(enter, top.cast(), flags, (&raw mut child).cast()) }
}

#[cfg(not(target_os = "linux"))]
fn spawn_child(child: &mut dyn FnMut(), _: &mut Vec<u128>) -> libc::pid_t {
    // SAFETY: this process has one thread, and both copies go on to make only system calls.
    let id = unsafe { libc::fork() };
    if id == 0 {
        child();
        signal_hook::low_level::exit(1)
    }
    id
}

/// Gives up new privileges, as a process must that is to get a seccomp filter, and asks for fixed
/// addresses. The tracer sees for itself whether it got those.
fn wait_for_tracer(lifeline: &mut File) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        rustix::thread::set_no_new_privs(true)?;
        // SAFETY: it takes a plain number.
        unsafe { libc::personality(libc::ADDR_NO_RANDOMIZE as _) };
    }
    lifeline.write_all(&(-process::getpid().as_raw_nonzero().get()).to_ne_bytes())?;
    lifeline.read_exact(&mut [0])
}

/// The supervisor's own calls stay free, as it must end the tree when nobody listens any more.
fn hold_calls(restrictions: &Restrictions, lifeline: &File) -> io::Result<()> {
    restrictions.hold_calls()?.map_or(Ok(()), |listener| hand_over::send(lifeline, &listener))
}

/// Becomes a foreground job, as under a shell.
fn execute(launch: &Launch, input: &OwnedFd) -> io::Result<std::convert::Infallible> {
    rustix::stdio::dup2_stdin(input)?;
    process::chdir(launch.folder)?;
    process::setpgid(None, None)?;
    if launch.terminal.is_some() {
        rustix::stdio::dup2_stdout(input)?;
        rustix::stdio::dup2_stderr(input)?;
        rustix::termios::tcsetpgrp(input, process::getpid())?;
    }
    forked::unblock_all_signals();
    // SAFETY: there is one thread, and both lists are of live C strings and end in a null pointer.
    unsafe {
        // The variables are set first, so that the program is looked for on its own PATH.
        *environment() = launch.variables.as_ptr();
        libc::execvp(launch.file.as_ptr(), launch.words.as_ptr());
    }
    Err(io::Error::last_os_error())
}

#[cfg(target_vendor = "apple")]
fn environment() -> *mut *const *const c_char {
    // SAFETY: it only gives an address.
    unsafe { libc::_NSGetEnviron() }.cast()
}

#[cfg(not(target_vendor = "apple"))]
fn environment() -> *mut *const *const c_char {
    unsafe extern "C" {
        static mut environ: *const *const c_char;
    }
    &raw mut environ
}

fn number_of(error: &io::Error) -> i32 {
    error.raw_os_error().unwrap_or(libc::EIO)
}
