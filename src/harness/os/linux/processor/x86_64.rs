//! The registers and the calls of x86-64.

use crate::harness::os::linux::call::{Asleep, Call, RESTARTS_UNLESS_HANDLED, is_interruption};
use crate::harness::os::linux::tracing::Tracee;

pub const ARCHITECTURE: seccompiler::TargetArch = seccompiler::TargetArch::x86_64;
/// Each function comes with the place of its stand-in in the `.s` file.
pub const VDSO_FUNCTIONS: &[(&str, u64)] =
    &[("clock_gettime", 0), ("gettimeofday", 64), ("time", 128)];
/// Whether `result_before_signal` can never tell.
pub const FORGETS_CALL_BEFORE_SIGNAL: bool = false;
const LENGTH_OF_SYSCALL: u64 = 2;
const NO_CALL: u64 = u64::MAX;

/// The calls that newer processors do without.
pub mod older_calls {
    pub const ALARM: Option<i64> = Some(libc::SYS_alarm);
    pub const EPOLL_WAIT: Option<i64> = Some(libc::SYS_epoll_wait);
    pub const DUP2: Option<i64> = Some(libc::SYS_dup2);
    pub const STAT: Option<i64> = Some(libc::SYS_stat);
    pub const LSTAT: Option<i64> = Some(libc::SYS_lstat);
    pub const OPEN: Option<i64> = Some(libc::SYS_open);
    pub const POLL: Option<i64> = Some(libc::SYS_poll);
    pub const SELECT: Option<i64> = Some(libc::SYS_select);
    pub const TIME: Option<i64> = Some(libc::SYS_time);
    pub const IO_PGETEVENTS: Option<i64> = Some(333);
}

/// Gives the number by which the stand-ins in the vDSO tell a stopped thread from the others. It
/// returns `None` if they could not read one.
pub fn thread_pointer(thread: Tracee) -> Option<u64> {
    thread.read_words(thread.registers()?.fs_base).map(|[pointer]| pointer)
}

#[derive(Clone, Copy)]
pub struct Registers(libc::user_regs_struct);

impl Registers {
    pub fn of(thread: Tracee) -> Option<Self> {
        thread.registers().map(Self)
    }

    pub fn call(&self) -> Call {
        let libc::user_regs_struct { orig_rax, rdi, rsi, rdx, r10, r8, r9, .. } = self.0;
        Call { number: orig_rax as i64, args: [rdi, rsi, rdx, r10, r8, r9] }
    }

    pub fn result(&self) -> i64 {
        self.0.rax as i64
    }

    /// At a stop for a signal, this gives the result of the call that the thread is leaving, if it is
    /// leaving one.
    pub fn result_before_signal(&self) -> Option<i64> {
        (self.0.orig_rax != NO_CALL).then(|| self.result())
    }

    /// Has a thread whose sleep the tracer has ended make its call again, even one that would fail
    /// with EINTR. It returns `None` if the thread had woken by itself.
    pub fn repeat_interrupted_call(self, thread: Tracee, _: Asleep) -> Option<()> {
        self.result_before_signal().filter(|&result| is_interruption(result))?;
        self.finish(thread, RESTARTS_UNLESS_HANDLED)
    }

    /// The thread must be at the stop between the exit of a call and its restart.
    pub fn restore_first_argument(mut self, thread: Tracee, argument: u64) -> Option<()> {
        self.0.rdi = argument;
        thread.set_registers(self.0)
    }

    pub fn stack(&self) -> u64 {
        self.0.rsp
    }

    pub fn move_stack(mut self, thread: Tracee, stack: u64) -> Option<()> {
        self.0.rsp = stack;
        thread.set_registers(self.0)
    }

    /// At the entry of a call: makes another in its place.
    pub fn replace_call(self, thread: Tracee, call: Call) -> Option<()> {
        thread.set_registers(libc::user_regs_struct {
            orig_rax: call.number as u64,
            ..self.with_args(call)
        })
    }

    /// At the entry of a call: makes none.
    pub fn answer(mut self, thread: Tracee, result: i64) -> Option<()> {
        self.0.orig_rax = NO_CALL;
        self.finish(thread, result)
    }

    /// Gives a call its result at its exit. These registers must be those of its entry.
    pub fn finish(mut self, thread: Tracee, result: i64) -> Option<()> {
        self.0.rax = result as u64;
        thread.set_registers(self.0)
    }

    /// Has a thread at the exit of a call go back and make `call`. These registers must be those of
    /// the entry.
    pub fn call_again(self, thread: Tracee, call: Call) -> Option<()> {
        thread.set_registers(libc::user_regs_struct {
            rip: self.0.rip - LENGTH_OF_SYSCALL,
            rax: call.number as u64,
            orig_rax: NO_CALL,
            ..self.with_args(call)
        })
    }

    fn with_args(self, call: Call) -> libc::user_regs_struct {
        let [rdi, rsi, rdx, r10, r8, r9] = call.args;
        libc::user_regs_struct { rdi, rsi, rdx, r10, r8, r9, ..self.0 }
    }
}
