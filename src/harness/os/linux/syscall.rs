//! Reads the system call that a thread sleeps in: what is it for, and will it time out?

use std::os::unix::fs::FileExt;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use super::call::Asleep;
use super::descriptors::{Descriptors, Sources};
use super::proc;
use super::tracing::Tracee;
use crate::harness::os::pty::ReadTimer;

/// More descriptors than any honest `poll` or `select` call has.
const MAX_DESCRIPTORS: u64 = 65_536;
/// The units of the second half of a `timespec` and of a `timeval`, in nanoseconds.
const NANOSECONDS: u64 = 1;
#[cfg(target_arch = "x86_64")]
const MICROSECONDS: u64 = 1000;
/// `read` in a 32-bit program, on x86 and on Arm.
const READ_OF_32_BITS: libc::c_long = 3;
pub const FUTEX_WAITV: libc::c_long = 449;
pub const FUTEX_WAIT: libc::c_long = 455;
/// These wait for another process or a signal, and have no timeout.
const UNTIMED: &[libc::c_long] = &[
    libc::SYS_wait4,
    libc::SYS_waitid,
    libc::SYS_rt_sigsuspend,
    libc::SYS_accept,
    libc::SYS_accept4,
    libc::SYS_write,
    libc::SYS_writev,
    libc::SYS_openat,
    libc::SYS_flock,
    libc::SYS_fcntl,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_pause,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_open,
];

pub struct Sleep {
    pub sources: Sources,
    pub timeout: Option<Duration>,
    pub is_blocking_read: bool,
    pub is_on_lock: bool,
    pub is_unknown_call: bool,
    /// The descriptor of the epoll set that it waits for.
    pub event_loop: Option<u32>,
}

/// A system call, and the thread that is in it.
struct SleepingCall<'a> {
    number: libc::c_long,
    args: [u64; 6],
    thread: Descriptors<'a>,
    is_read: bool,
    is_unknown: bool,
    event_loop: Option<u32>,
}

/// What a thread waits for, given its `syscall` file, or `None` if that cannot be known.
pub fn sleep_of(line: &str, thread: Descriptors) -> Option<Sleep> {
    let Asleep { mut call, stack, code } = Asleep::parse(line)?;
    // A 32-bit program has other numbers for its calls, and other layouts for their arguments.
    if u32::try_from(stack | code).is_ok() {
        if call.number != READ_OF_32_BITS {
            return None;
        }
        call.number = libc::SYS_read;
    }
    sleep_in(call.number, call.args, thread)
}

/// Tells what a thread that makes this call waits for.
pub fn sleep_in(number: libc::c_long, args: [u64; 6], thread: Descriptors) -> Option<Sleep> {
    let mut call =
        SleepingCall { number, args, thread, is_read: false, is_unknown: false, event_loop: None };
    let mut timeout = call.examine()?;
    let sources = call.thread.sources;
    if call.is_read && sources.terminal {
        timeout = match call.thread.pty.read_timer() {
            ReadTimer::ForFirstByte(timeout) => Some(timeout),
            ReadTimer::BetweenBytes(_) | ReadTimer::None => None,
        };
    }
    Some(Sleep {
        is_blocking_read: call.is_read && timeout.is_none(),
        timeout: timeout.into_iter().chain(sources.timer).min(),
        sources,
        is_on_lock: matches!(number, libc::SYS_futex | FUTEX_WAITV | FUTEX_WAIT),
        is_unknown_call: call.is_unknown,
        event_loop: call.event_loop,
    })
}

impl SleepingCall<'_> {
    /// Notes the descriptors that it waits for, and returns its timeout if it has one.
    fn examine(&mut self) -> Option<Option<Duration>> {
        let [first, second, third, fourth, fifth, sixth] = self.args;
        Some(match self.number {
            libc::SYS_read | libc::SYS_readv | libc::SYS_preadv2 | libc::SYS_splice => {
                self.reads(first)
            }
            libc::SYS_recvfrom | libc::SYS_recvmsg => self.reads(first),
            libc::SYS_sendfile => self.reads(second),
            libc::SYS_ppoll => {
                self.polls(first, second)?;
                self.time_at(third, NANOSECONDS)?
            }
            libc::SYS_pselect6 => {
                self.selects(first, second)?;
                self.time_at(fifth, NANOSECONDS)?
            }
            libc::SYS_epoll_pwait => {
                self.waits_for_events(first);
                milliseconds(fourth)
            }
            libc::SYS_epoll_pwait2 => {
                self.waits_for_events(first);
                self.time_at(fourth, NANOSECONDS)?
            }
            #[cfg(target_arch = "x86_64")]
            libc::SYS_poll => {
                self.polls(first, second)?;
                milliseconds(third)
            }
            #[cfg(target_arch = "x86_64")]
            libc::SYS_select => {
                self.selects(first, second)?;
                self.time_at(fifth, MICROSECONDS)?
            }
            #[cfg(target_arch = "x86_64")]
            libc::SYS_epoll_wait => {
                self.waits_for_events(first);
                milliseconds(fourth)
            }
            libc::SYS_nanosleep => self.time_at(first, NANOSECONDS)?,
            libc::SYS_clock_nanosleep if second & libc::TIMER_ABSTIME as u64 != 0 => {
                self.time_until(third, first as libc::clockid_t)?
            }
            libc::SYS_clock_nanosleep | libc::SYS_rt_sigtimedwait => {
                self.time_at(third, NANOSECONDS)?
            }
            libc::SYS_semtimedop => self.time_at(fourth, NANOSECONDS)?,
            libc::SYS_mq_timedreceive => self.time_until(fifth, libc::CLOCK_REALTIME)?,
            libc::SYS_futex => self.futex_timeout(second as libc::c_int, fourth)?,
            FUTEX_WAITV => self.time_until(fourth, fifth as libc::clockid_t)?,
            FUTEX_WAIT => self.time_until(fifth, sixth as libc::clockid_t)?,
            libc::SYS_io_uring_enter => return None,
            number => {
                self.is_unknown = !UNTIMED.contains(&number);
                None
            }
        })
    }

    fn reads(&mut self, descriptor: u64) -> Option<Duration> {
        self.is_read = true;
        self.thread.add(descriptor);
        None
    }

    fn waits_for_events(&mut self, set: u64) {
        self.event_loop = Some(set as u32);
        self.thread.add(set);
    }

    fn polls(&mut self, address: u64, count: u64) -> Option<()> {
        let entries = self.memory(address, u64::from(count as u32).min(MAX_DESCRIPTORS) * 8)?;
        for &[a, b, c, d, low, high, ..] in entries.as_chunks::<8>().0 {
            if i16::from_ne_bytes([low, high]) & (libc::POLLIN | libc::POLLRDNORM) != 0 {
                self.thread.add(u32::from_ne_bytes([a, b, c, d]).into());
            }
        }
        Some(())
    }

    fn selects(&mut self, count: u64, address: u64) -> Option<()> {
        let count = if address == 0 { 0 } else { u64::from(count as u32).min(MAX_DESCRIPTORS) };
        let set = self.memory(address, count.div_ceil(8))?;
        for descriptor in 0..count {
            if set[descriptor as usize / 8] >> (descriptor % 8) & 1 == 1 {
                self.thread.add(descriptor);
            }
        }
        Some(())
    }

    fn futex_timeout(&self, operation: libc::c_int, address: u64) -> Option<Option<Duration>> {
        let is_by_wall_clock = operation & libc::FUTEX_CLOCK_REALTIME != 0;
        match operation & libc::FUTEX_CMD_MASK {
            libc::FUTEX_WAIT => self.time_at(address, NANOSECONDS),
            libc::FUTEX_LOCK_PI => self.time_until(address, libc::CLOCK_REALTIME),
            _ if is_by_wall_clock => self.time_until(address, libc::CLOCK_REALTIME),
            _ => self.time_until(address, libc::CLOCK_MONOTONIC),
        }
    }

    /// What is left until the deadline at `address`.
    fn time_until(&self, address: u64, clock: libc::clockid_t) -> Option<Option<Duration>> {
        let clock = match clock {
            libc::CLOCK_REALTIME => ClockId::Realtime,
            libc::CLOCK_BOOTTIME => ClockId::Boottime,
            _ => ClockId::Monotonic,
        };
        let now: Duration = clock_gettime(clock).try_into().unwrap_or_default();
        Some(self.time_at(address, NANOSECONDS)?.map(|deadline| deadline.saturating_sub(now)))
    }

    /// The seconds and fraction at `address`; `Some(None)` for a null pointer, which is no timeout.
    fn time_at(&self, address: u64, nanos_per_unit: u64) -> Option<Option<Duration>> {
        if address == 0 {
            return Some(None);
        }
        let bytes = self.memory(address, 16)?;
        let &[seconds, fraction] = bytes.as_chunks::<8>().0 else { return None };
        let fraction =
            Duration::from_nanos(u64::from_ne_bytes(fraction).saturating_mul(nanos_per_unit));
        Some(Some(Duration::from_secs(u64::from_ne_bytes(seconds)).saturating_add(fraction)))
    }

    fn memory(&self, address: u64, len: u64) -> Option<Vec<u8>> {
        let mut bytes = vec![0; len as usize];
        // The call is quicker, and some containers allow only the file.
        if Tracee(self.thread.thread.thread).read(address, &mut bytes) < bytes.len() {
            proc::open(self.thread.thread, "mem")?.read_exact_at(&mut bytes, address).ok()?;
        }
        Some(bytes)
    }
}

/// A C `int` of milliseconds, where a negative one means no timeout.
fn milliseconds(argument: u64) -> Option<Duration> {
    u64::try_from(argument as i32).ok().map(Duration::from_millis)
}
