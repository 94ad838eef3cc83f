//! The system calls with which one process controls another, made safe to call.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_long, c_void};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::Once;
use std::time::Duration;
use std::{io, mem, ptr};

use libc::user_regs_struct;

use super::call::Call;
use super::seccomp::INSTRUCTION_SIZE;

#[cfg(target_env = "gnu")]
type Request = libc::c_uint;
#[cfg(not(target_env = "gnu"))]
type Request = c_int;

/// This signal ends a wait for a stop. It is ignored by default, and no test is likely to use it.
const TIMER_SIGNAL: c_int = libc::SIGURG;
/// The signal can come just before the wait that it is meant for, so it comes again.
const SIGNAL_AGAIN: Duration = Duration::from_micros(500);
/// The machine code in the `.s` files has this size. Its last 8 bytes are for the address of the dial.
pub const STUBS_SIZE: usize = 512;
const TFD_IOC_SET_TICKS: u32 = 0x4008_5400;

/// A thread, by its id. Requests about it must come from the thread that has seized it, and they
/// give `None` if it has been killed in the meantime.
#[derive(Clone, Copy)]
pub struct Tracee(pub u32);

/// Why a tracee has stopped.
#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    Gone,
    /// It is at a call that a seccomp filter has picked.
    Filtered,
    /// It is at the entry or the exit of a call, after `run_to_call`.
    AtCall,
    Forked,
    Executed,
    /// It has been stopped by `interrupt`, or is new, or has been continued.
    Interrupted,
    Suspended,
    Signalled(c_int),
}

impl Stop {
    fn of(status: c_int) -> Self {
        match (status >> 16, libc::WSTOPSIG(status)) {
            _ if !libc::WIFSTOPPED(status) => Self::Gone,
            (0, signal) if signal == libc::SIGTRAP | 0x80 => Self::AtCall,
            (0, signal) => Self::Signalled(signal),
            (libc::PTRACE_EVENT_SECCOMP, _) => Self::Filtered,
            (libc::PTRACE_EVENT_EXEC, _) => Self::Executed,
            (libc::PTRACE_EVENT_STOP, libc::SIGTRAP) => Self::Interrupted,
            (libc::PTRACE_EVENT_STOP, _) => Self::Suspended,
            _ => Self::Forked,
        }
    }
}

/// Gives the next stop of one of this thread's tracees, or of the one that is given. It returns
/// `None` if there is none yet or a signal has ended the wait, and an error if there is no such
/// tracee.
pub fn next_stop(of: Option<Tracee>, waits: bool) -> io::Result<Option<(Tracee, Stop)>> {
    // Tracees always count as clones, and the supervisors that this thread has started do not.
    let options = libc::__WCLONE | libc::__WNOTHREAD | if waits { 0 } else { libc::WNOHANG };
    let mut status = 0;
    // SAFETY: the pointer is to a live local.
    match unsafe { libc::waitpid(of.map_or(-1, Tracee::id), &mut status, options) } {
        -1 => match io::Error::last_os_error() {
            error if error.kind() == io::ErrorKind::Interrupted => Ok(None),
            error => Err(error),
        },
        0 => Ok(None),
        id => Ok(Some((Tracee(id as u32), Stop::of(status)))),
    }
}

impl Tracee {
    /// It is killed if this thread ends.
    pub fn seize(self, more_options: c_int) -> io::Result<()> {
        let options = libc::PTRACE_O_TRACESYSGOOD | libc::PTRACE_O_EXITKILL | more_options;
        self.order(libc::PTRACE_SEIZE, options).ok_or_else(io::Error::last_os_error)
    }

    pub fn interrupt(self) -> Option<()> {
        self.order(libc::PTRACE_INTERRUPT, 0)
    }

    /// A `signal` of 0 is none.
    pub fn run(self, signal: c_int) -> Option<()> {
        self.order(libc::PTRACE_CONT, signal)
    }

    pub fn run_to_call(self, signal: c_int) -> Option<()> {
        self.order(libc::PTRACE_SYSCALL, signal)
    }

    pub fn stay_suspended(self) -> Option<()> {
        self.order(libc::PTRACE_LISTEN, 0)
    }

    pub fn detach(self, signal: c_int) -> Option<()> {
        self.order(libc::PTRACE_DETACH, signal)
    }

    /// After a fork this is the id of the child, and after an exec the id that the thread had before.
    pub fn id_in_event(self) -> Option<u32> {
        let mut id: libc::c_ulong = 0;
        // SAFETY: the request writes one such number.
        let result =
            unsafe { libc::ptrace(libc::PTRACE_GETEVENTMSG, self.id(), 0usize, &raw mut id) };
        (result != -1).then_some(id as u32)
    }

    /// Returns `None` also if the thread runs 32-bit code, whose registers take less room.
    pub fn registers(self) -> Option<user_regs_struct> {
        // SAFETY: all zeros are valid registers.
        let mut registers: user_regs_struct = unsafe { mem::zeroed() };
        // SAFETY: the registers are plain numbers.
        unsafe { self.exchange(libc::PTRACE_GETREGSET, libc::NT_PRSTATUS, &mut registers)? };
        Some(registers)
    }

    pub fn set_registers(self, mut registers: user_regs_struct) -> Option<()> {
        // SAFETY: the request only reads.
        unsafe { self.exchange(libc::PTRACE_SETREGSET, libc::NT_PRSTATUS, &mut registers) }
    }

    /// Gives the signals that were blocked before.
    pub fn block_only(self, mut signals: u64) -> Option<u64> {
        const PTRACE_GETSIGMASK: Request = 0x420a;
        const PTRACE_SETSIGMASK: Request = 0x420b;
        let exchange = |request: Request, set: &mut u64| {
            // SAFETY: each request reads or writes one set of the given size.
            (unsafe { libc::ptrace(request, self.id(), size_of::<u64>(), ptr::from_mut(set)) }
                != -1)
                .then_some(())
        };
        let mut before: u64 = 0;
        exchange(PTRACE_GETSIGMASK, &mut before)?;
        exchange(PTRACE_SETSIGMASK, &mut signals).map(|()| before)
    }

    /// Here the number of the call that is being entered is not among the other registers.
    #[cfg(target_arch = "aarch64")]
    pub fn set_call_number(self, mut number: c_int) -> Option<()> {
        const NT_ARM_SYSTEM_CALL: c_int = 0x404;
        // SAFETY: the request only reads.
        unsafe { self.exchange(libc::PTRACE_SETREGSET, NT_ARM_SYSTEM_CALL, &mut number) }
    }

    /// The register by which a thread finds its own variables is not among the others either.
    #[cfg(target_arch = "aarch64")]
    pub fn thread_register(self) -> Option<u64> {
        const NT_ARM_TLS: c_int = 0x401;
        let mut value: u64 = 0;
        // SAFETY: the register is a plain number.
        unsafe { self.exchange(libc::PTRACE_GETREGSET, NT_ARM_TLS, &mut value)? };
        Some(value)
    }

    /// Reads from its memory, as far as the program itself could, and tells how far that was.
    pub fn read(self, address: u64, bytes: &mut [u8]) -> usize {
        let local = span(bytes.as_mut_ptr().cast(), bytes.len());
        let remote = span(address as *mut c_void, bytes.len());
        // SAFETY: in this process, only `bytes` is written.
        usize::try_from(unsafe { libc::process_vm_readv(self.id(), &local, 1, &remote, 1, 0) })
            .unwrap_or(0)
    }

    pub fn read_words<const N: usize>(self, address: u64) -> Option<[u64; N]> {
        let mut words = [[0; 8]; N];
        let length = self.read(address, words.as_flattened_mut());
        (length == 8 * N).then(|| words.map(u64::from_ne_bytes))
    }

    /// Returns `None` if the program could not write there itself.
    pub fn write(self, address: u64, bytes: &[u8]) -> Option<()> {
        let local = span(bytes.as_ptr().cast_mut().cast(), bytes.len());
        let remote = span(address as *mut c_void, bytes.len());
        // SAFETY: in this process, only `bytes` is read.
        let written = unsafe { libc::process_vm_writev(self.id(), &local, 1, &remote, 1, 0) };
        (written == bytes.len() as isize).then_some(())
    }

    /// Writes even where the program could not. Unlike the `mem` file, this works however the kernel
    /// was booted.
    pub fn force_word(self, address: u64, word: u64) -> Option<()> {
        // SAFETY: the address is the tracee's, and the word is passed by value.
        (unsafe { libc::ptrace(libc::PTRACE_POKEDATA, self.id(), address, word) } != -1)
            .then_some(())
    }

    pub fn write_words<const N: usize>(self, address: u64, words: [u64; N]) -> Option<()> {
        self.write(address, words.map(u64::to_ne_bytes).as_flattened())
    }

    fn id(self) -> libc::pid_t {
        self.0 as libc::pid_t
    }

    /// Makes one of the requests that take a plain number.
    fn order(self, request: Request, number: c_int) -> Option<()> {
        // SAFETY: no caller's request takes an address.
        (unsafe { libc::ptrace(request, self.id(), 0usize, number as usize) } != -1).then_some(())
    }

    /// # Safety
    /// If the request writes, any bytes must be a valid `T`.
    unsafe fn exchange<T>(self, request: Request, set: c_int, value: &mut T) -> Option<()> {
        let mut place = span(ptr::from_mut(value).cast(), size_of::<T>());
        // SAFETY: the kernel keeps within `place`.
        let result = unsafe { libc::ptrace(request, self.id(), set as usize, &raw mut place) };
        (result != -1 && place.iov_len == size_of::<T>()).then_some(())
    }
}

fn span(start: *mut c_void, length: usize) -> libc::iovec {
    libc::iovec { iov_base: start, iov_len: length }
}

/// Installs a seccomp filter on this thread, and gives its listener if it is to have one.
pub fn install_filter(code: &[u8], has_listener: bool) -> io::Result<Option<OwnedFd>> {
    // Once the listener has taken a call up, no signal but SIGKILL interrupts it.
    const WITH_LISTENER: libc::c_ulong =
        libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    let flags = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW | if has_listener { WITH_LISTENER } else { 0 };
    let length = (code.len() / INSTRUCTION_SIZE) as u16;
    let program = libc::sock_fprog { len: length, filter: code.as_ptr().cast_mut().cast() };
    // SAFETY: the kernel only reads `code`. With a listener, the result is a new descriptor.
    unsafe {
        match libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) {
            -1 => Err(io::Error::last_os_error()),
            listener => Ok(has_listener.then(|| OwnedFd::from_raw_fd(listener as c_int))),
        }
    }
}

/// Calls `getppid`, which ignores its arguments, so that only a filter can make it fail.
#[cfg(test)]
pub fn error_of_harmless_call([first, second, ..]: [u64; 6]) -> Option<c_int> {
    // SAFETY: the call reads no argument, and changes nothing.
    let result = unsafe { libc::syscall(libc::SYS_getppid, first, second) };
    io::Error::last_os_error().raw_os_error().filter(|_| result == -1)
}

/// Takes the next call that a filter holds up. It is made, unless `judge` gives it a result.
pub fn answer_held_call(listener: &OwnedFd, judge: impl FnOnce(Tracee, Call) -> Option<i64>) {
    // SAFETY: all zeros are a valid notification, and the request fills in one.
    let (held, result) = unsafe {
        let mut held: libc::seccomp_notif = mem::zeroed();
        let result =
            libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut held);
        (held, result)
    };
    // Its thread has been interrupted or killed.
    if result == -1 {
        return;
    }
    let call = Call { number: held.data.nr.into(), args: held.data.args };
    let (error, flags) = match judge(Tracee(held.pid), call) {
        Some(result) => (result as i32, 0),
        None => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
    };
    let answer = libc::seccomp_notif_resp { id: held.id, val: 0, error, flags };
    let send = || {
        // SAFETY: the request reads one answer.
        match unsafe {
            libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const answer)
        } {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        }
    };
    while send().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {}
}

/// What a timer of `timer_create` tells the program when it runs out.
pub struct TimerSignal {
    pub signal: c_int,
    pub timer: c_int,
    pub overruns: c_int,
    pub value: u64,
}

/// Sends it to a process, or to one of its threads.
pub fn send_timer_signal(process: u32, thread: Option<u32>, sent: &TimerSignal) {
    let mut info: [c_int; 32] = [0; 32];
    let [low, high] = [sent.value as c_int, (sent.value >> 32) as c_int];
    info[..8].copy_from_slice(&[
        sent.signal,
        0,
        libc::SI_TIMER,
        0,
        sent.timer,
        sent.overruns,
        low,
        high,
    ]);
    let (process, signal) = (c_long::from(process), c_long::from(sent.signal));
    // SAFETY: `info` has the size of a `siginfo_t`, and is only read.
    unsafe {
        match thread.map(c_long::from) {
            Some(id) => libc::syscall(libc::SYS_rt_tgsigqueueinfo, process, id, signal, &info),
            None => libc::syscall(libc::SYS_rt_sigqueueinfo, process, signal, &info),
        }
    };
}

/// Makes a timerfd readable, as if it had run out so often.
pub fn set_ticks(timer: &OwnedFd, ticks: u64) -> io::Result<()> {
    // SAFETY: the request reads one such number.
    match unsafe { libc::ioctl(timer.as_raw_fd(), TFD_IOC_SET_TICKS as _, &raw const ticks) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Gives `next_stop` a timeout, for the thread that made this. Nothing else can wait for a stop:
/// no descriptor tells of one, and SIGCHLD goes to any thread of the process.
pub struct WaitTimer(libc::timer_t);

impl WaitTimer {
    pub fn new() -> io::Result<Self> {
        extern "C" fn do_nothing(_: c_int) {}
        static HANDLER: Once = Once::new();
        // SAFETY: all zeros are valid for these structures, and the handler does nothing. It is
        // installed without SA_RESTART, so that it ends a wait.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = do_nothing as *const () as libc::sighandler_t;
            HANDLER.call_once(|| _ = libc::sigaction(TIMER_SIGNAL, &action, ptr::null_mut()));
            libc::sigaddset(&mut action.sa_mask, TIMER_SIGNAL);
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &action.sa_mask, ptr::null_mut());

            let mut event: libc::sigevent = mem::zeroed();
            event.sigev_notify = libc::SIGEV_THREAD_ID;
            event.sigev_signo = TIMER_SIGNAL;
            event.sigev_notify_thread_id = rustix::thread::gettid().as_raw_nonzero().get();
            let mut timer = ptr::null_mut();
            match libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer) {
                -1 => Err(io::Error::last_os_error()),
                _ => Ok(Self(timer)),
            }
        }
    }

    /// A time of zero turns the timer off.
    pub fn set(&self, time: Duration) {
        let of = |time: Duration| libc::timespec {
            tv_sec: time.as_secs() as _,
            tv_nsec: time.subsec_nanos().into(),
        };
        let times = libc::itimerspec { it_value: of(time), it_interval: of(SIGNAL_AGAIN) };
        // SAFETY: the timer is alive, and the times are only read.
        unsafe { libc::timer_settime(self.0, 0, &times, ptr::null_mut()) };
    }
}

impl Drop for WaitTimer {
    fn drop(&mut self) {
        // SAFETY: the timer is not used again.
        unsafe { libc::timer_delete(self.0) };
    }
}

/// The machine code in the processor's file, which stands in for the functions of the vDSO.
pub fn vdso_stubs() -> &'static [u8; STUBS_SIZE] {
    unsafe extern "C" {
        static session_runner_vdso_stubs: [u8; STUBS_SIZE];
    }
    // SAFETY: the assembler has laid out exactly so many read-only bytes under that name.
    unsafe { &session_runner_vdso_stubs }
}

macro_rules! assemble_stubs {
    ($file:literal) => {
        std::arch::global_asm!(
            ".pushsection .rodata",
            ".balign 16",
            ".globl session_runner_vdso_stubs",
            ".hidden session_runner_vdso_stubs",
            "session_runner_vdso_stubs:",
            include_str!($file),
            ".popsection",
        );
    };
}
#[cfg(target_arch = "x86_64")]
assemble_stubs!("processor/x86_64.s");
#[cfg(target_arch = "aarch64")]
assemble_stubs!("processor/aarch64.s");
