//! Has a sleeping thread ask the kernel for its timers, as a debugger would, and then sleep on.
#![allow(unsafe_code)]

use std::os::unix::fs::FileExt;
use std::time::Duration;
use std::{mem, ptr};

use libc::user_regs_struct as Registers;

use super::proc::{self, ThreadId};
use super::{Alarm, number_after};

/// The length of the instruction that makes a system call.
const SYSCALL_LENGTH: u64 = 2;
/// The answer goes below the 128 bytes under the stack pointer that a function may use.
const BELOW_THE_STACK: u64 = 256;
const SEGMENT_OF_64_BITS: u64 = 0x33;
/// The kernel's own results of an interrupted call: ERESTARTSYS, and ERESTARTNOHAND, by which the
/// call is made again unless a handler has run.
const RESTARTS: i64 = -512;
const RESTARTS_UNLESS_HANDLED: i64 = -514;
const RESUMES: i64 = -516;
const AT_A_CALL: libc::c_int = libc::SIGTRAP | 0x80;
const INTERRUPTED: libc::c_int = libc::SIGTRAP | (libc::PTRACE_EVENT_STOP << 8);

pub struct Answer {
    /// Of those that are running.
    pub nearest: Option<Duration>,
    /// How often the thread had gone to sleep when it was let go.
    pub sleeps: u64,
}

/// A traced thread, which is let go when this is dropped.
struct Traced {
    id: ThreadId,
    /// One that came for it in the meantime.
    signal: libc::c_int,
}

/// The thread's call is made anew afterwards, so it must have no timeout that matters.
/// `None` if it cannot be traced, or has woken by itself.
pub fn time_left(id: ThreadId, alarms: &[Alarm]) -> Option<Answer> {
    let mut thread = Traced::seize(id)?;
    let mut asleep = thread.registers().filter(|it| it.cs == SEGMENT_OF_64_BITS)?;
    match asleep.rax as i64 {
        _ if (asleep.orig_rax as i64) < 0 => return None,
        RESTARTS | RESTARTS_UNLESS_HANDLED => {}
        // Calls such as `epoll_wait` would fail, although no handler has run.
        result if result == RESUMES || result == -i64::from(libc::EINTR) => {
            asleep.rax = RESTARTS_UNLESS_HANDLED as u64;
        }
        _ => return None,
    }
    let times: Option<Vec<Duration>> = alarms.iter().map(|it| thread.ask(*it, asleep)).collect();
    thread.set_registers(&asleep)?;
    if thread.signal == 0 {
        // Only on its way from such a stop does the kernel restart a call.
        thread.request(libc::PTRACE_INTERRUPT, 0)?;
        thread.go_on(libc::PTRACE_CONT, INTERRUPTED)?;
    }
    // A request waits until the thread has left the processor, so that this stop is counted.
    thread.registers()?;
    let status = proc::read_from_start(&proc::open(id, "status")?)?;
    Some(Answer {
        nearest: times?.into_iter().filter(|left| !left.is_zero()).min(),
        sleeps: number_after(&status, "\nvoluntary_ctxt_switches:\t")?,
    })
}

impl Traced {
    fn seize(id: ThreadId) -> Option<Self> {
        let mut thread = mem::ManuallyDrop::new(Self { id, signal: 0 });
        let options = libc::PTRACE_O_TRACESYSGOOD | libc::PTRACE_O_EXITKILL;
        thread.request(libc::PTRACE_SEIZE, options as usize)?;
        let mut thread = mem::ManuallyDrop::into_inner(thread);
        thread.request(libc::PTRACE_INTERRUPT, 0)?;
        thread.wait_for(INTERRUPTED)?;
        Some(thread)
    }

    /// The time that is left, which is zero if the timer is not running.
    fn ask(&mut self, alarm: Alarm, asleep: Registers) -> Option<Duration> {
        let (call, which, nanos_per_unit) = match alarm {
            Alarm::Interval => (libc::SYS_getitimer, libc::ITIMER_REAL as u64, 1000),
            Alarm::Created(id) => (libc::SYS_timer_gettime, id, 1),
        };
        let answer_at = (asleep.rsp - BELOW_THE_STACK) & !15;
        self.set_registers(&Registers {
            rip: asleep.rip - SYSCALL_LENGTH,
            orig_rax: u64::MAX,
            rax: call as u64,
            rdi: which,
            rsi: answer_at,
            ..asleep
        })?;
        self.go_on(libc::PTRACE_SYSCALL, AT_A_CALL)?;
        self.go_on(libc::PTRACE_SYSCALL, AT_A_CALL)?;
        if self.registers()?.rax != 0 {
            return Some(Duration::ZERO);
        }
        // The interval comes first, and then the time left.
        let mut bytes = [0; 16];
        proc::open(self.id, "mem")?.read_exact_at(&mut bytes, answer_at + 16).ok()?;
        let &[seconds, fraction] = bytes.as_chunks::<8>().0 else { return None };
        let fraction = Duration::from_nanos(u64::from_ne_bytes(fraction) * nanos_per_unit);
        Duration::from_secs(u64::from_ne_bytes(seconds)).checked_add(fraction)
    }

    fn go_on(&mut self, how: Request, stop: libc::c_int) -> Option<()> {
        self.request(how, 0)?;
        self.wait_for(stop)
    }

    /// `None` if it has stopped in another way, or ended.
    fn wait_for(&mut self, stop: libc::c_int) -> Option<()> {
        let mut status = 0;
        let thread = self.id.thread as libc::pid_t;
        // SAFETY: the pointer is to a live local.
        while unsafe { libc::waitpid(thread, &mut status, libc::__WALL) } == -1 {
            if std::io::Error::last_os_error().kind() != std::io::ErrorKind::Interrupted {
                return None;
            }
        }
        let reason = Some(status >> 8).filter(|_| libc::WIFSTOPPED(status))?;
        if reason != stop && reason < AT_A_CALL {
            self.signal = reason;
        }
        (reason == stop).then_some(())
    }

    fn registers(&mut self) -> Option<Registers> {
        // SAFETY: all zeros are valid registers.
        let mut registers: Registers = unsafe { mem::zeroed() };
        self.request(libc::PTRACE_GETREGS, ptr::from_mut(&mut registers).expose_provenance())?;
        Some(registers)
    }

    fn set_registers(&mut self, registers: &Registers) -> Option<()> {
        self.request(libc::PTRACE_SETREGS, ptr::from_ref(registers).expose_provenance())
    }

    fn request(&mut self, request: Request, data: usize) -> Option<()> {
        let thread = self.id.thread as libc::pid_t;
        // SAFETY: the only requests here that use `data` as an address are given live registers.
        (unsafe { libc::ptrace(request, thread, 0usize, data) } != -1).then_some(())
    }
}

impl Drop for Traced {
    fn drop(&mut self) {
        self.request(libc::PTRACE_DETACH, self.signal as usize);
    }
}

#[cfg(target_env = "gnu")]
type Request = libc::c_uint;
#[cfg(not(target_env = "gnu"))]
type Request = libc::c_int;
