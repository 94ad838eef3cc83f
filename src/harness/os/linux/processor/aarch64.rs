//! The registers and the calls of aarch64. `x86_64.rs` says what each item is for.

use crate::harness::os::linux::call::{Asleep, Call, INTERRUPTED};
use crate::harness::os::linux::tracing::Tracee;

pub const ARCHITECTURE: seccompiler::TargetArch = seccompiler::TargetArch::aarch64;
pub const VDSO_FUNCTIONS: &[(&str, u64)] = &[("clock_gettime", 0), ("gettimeofday", 64)];
pub const FORGETS_CALL_BEFORE_SIGNAL: bool = true;
const LENGTH_OF_SVC: u64 = 4;
const NUMBER: usize = 8;
const NO_CALL: i32 = -1;

pub mod older_calls {
    pub const ALARM: Option<i64> = None;
    pub const EPOLL_WAIT: Option<i64> = None;
    pub const DUP2: Option<i64> = None;
    pub const STAT: Option<i64> = None;
    pub const LSTAT: Option<i64> = None;
    pub const OPEN: Option<i64> = None;
    pub const POLL: Option<i64> = None;
    pub const SELECT: Option<i64> = None;
    pub const TIME: Option<i64> = None;
    pub const IO_PGETEVENTS: Option<i64> = Some(292);
}

pub fn thread_pointer(thread: Tracee) -> Option<u64> {
    thread.thread_register()
}

#[derive(Clone, Copy)]
pub struct Registers(libc::user_regs_struct);

impl Registers {
    pub fn of(thread: Tracee) -> Option<Self> {
        thread.registers().map(Self)
    }

    pub fn call(&self) -> Call {
        let args = std::array::from_fn(|index: usize| self.0.regs[index]);
        Call { number: self.0.regs[NUMBER] as i64, args }
    }

    pub fn result(&self) -> i64 {
        self.0.regs[0] as i64
    }

    pub fn result_before_signal(&self) -> Option<i64> {
        None
    }

    /// For a call that restarts, the kernel has stepped back already.
    pub fn repeat_interrupted_call(self, thread: Tracee, asleep: Asleep) -> Option<()> {
        if self.0.pc == asleep.code && self.call() == asleep.call.with(0, INTERRUPTED as u64) {
            return self.call_again(thread, asleep.call);
        }
        (self.0.pc + LENGTH_OF_SVC == asleep.code).then_some(())
    }

    pub fn restore_first_argument(mut self, thread: Tracee, argument: u64) -> Option<()> {
        self.0.regs[0] = argument;
        thread.set_registers(self.0)
    }

    pub fn stack(&self) -> u64 {
        self.0.sp
    }

    pub fn move_stack(mut self, thread: Tracee, stack: u64) -> Option<()> {
        self.0.sp = stack;
        thread.set_registers(self.0)
    }

    pub fn replace_call(mut self, thread: Tracee, call: Call) -> Option<()> {
        self.0.regs[..6].copy_from_slice(&call.args);
        thread.set_registers(self.0)?;
        thread.set_call_number(call.number as i32)
    }

    pub fn answer(self, thread: Tracee, result: i64) -> Option<()> {
        thread.set_call_number(NO_CALL)?;
        self.finish(thread, result)
    }

    pub fn finish(mut self, thread: Tracee, result: i64) -> Option<()> {
        self.0.regs[0] = result as u64;
        thread.set_registers(self.0)
    }

    pub fn call_again(mut self, thread: Tracee, call: Call) -> Option<()> {
        self.0.regs[..6].copy_from_slice(&call.args);
        self.0.regs[NUMBER] = call.number as u64;
        self.0.pc -= LENGTH_OF_SVC;
        thread.set_registers(self.0)?;
        thread.set_call_number(NO_CALL)
    }
}
