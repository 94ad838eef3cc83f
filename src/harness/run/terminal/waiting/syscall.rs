//! Reads the system call that a thread sleeps in: is it for the terminal, and will it time out?

use std::fs;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use super::proc::{self, ThreadId};
use crate::harness::run::terminal::wait_policy::HORIZON;

/// More descriptors than any honest `poll` or `select` call has.
const MAX_DESCRIPTORS: u64 = 65_536;
/// The units of the second half of a `timespec` and of a `timeval`, in nanoseconds.
const NANOSECONDS: u64 = 1;
const MICROSECONDS: u64 = 1000;

pub struct Sleep {
    pub reads_terminal: bool,
    pub has_near_timer: bool,
}

/// What a thread waits for, given its `syscall` file, or `None` if that cannot be known.
pub fn sleep_of(id: ThreadId, line: &str, terminal: u64) -> Option<Sleep> {
    let mut words = line.split_whitespace();
    let number: libc::c_long = words.next()?.parse().ok()?;
    let args: Vec<u64> =
        words.filter_map(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok()).collect();
    let &[first, second, third, fourth, fifth, ..] = args.as_slice() else { return None };
    let task = Task { id, terminal };

    let (reads_terminal, timeout) = match number {
        libc::SYS_read | libc::SYS_readv | libc::SYS_preadv2 | libc::SYS_splice => {
            (task.is_terminal(first), None)
        }
        libc::SYS_sendfile => (task.is_terminal(second), None),
        libc::SYS_ppoll => (task.polls_terminal(first, second)?, task.time_at(third, NANOSECONDS)?),
        libc::SYS_pselect6 => {
            (task.selects_terminal(first, second)?, task.time_at(fifth, NANOSECONDS)?)
        }
        libc::SYS_epoll_pwait => (task.epolls_terminal(first), milliseconds(fourth)),
        libc::SYS_epoll_pwait2 => (task.epolls_terminal(first), task.time_at(fourth, NANOSECONDS)?),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll => (task.polls_terminal(first, second)?, milliseconds(third)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_select => {
            (task.selects_terminal(first, second)?, task.time_at(fifth, MICROSECONDS)?)
        }
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait => (task.epolls_terminal(first), milliseconds(fourth)),
        libc::SYS_nanosleep => (false, task.time_at(first, NANOSECONDS)?),
        libc::SYS_clock_nanosleep => {
            let is_absolute = second & libc::TIMER_ABSTIME as u64 != 0;
            let start = if is_absolute { now_on(first) } else { Duration::ZERO };
            (false, task.time_at(third, NANOSECONDS)?.map(|time| time.saturating_sub(start)))
        }
        // Runtimes keep helper threads in timed waits for ever, so only the main thread's count.
        libc::SYS_futex => (false, (id.is_main() && fourth != 0).then_some(Duration::ZERO)),
        libc::SYS_io_uring_enter | libc::SYS_restart_syscall => return None,
        _ => (false, None),
    };
    Some(Sleep {
        reads_terminal,
        has_near_timer: timeout.is_some_and(|timeout| timeout <= HORIZON),
    })
}

/// A C `int` of milliseconds, where a negative one means no timeout.
fn milliseconds(argument: u64) -> Option<Duration> {
    u64::try_from(argument as i32).ok().map(Duration::from_millis)
}

fn now_on(clock: u64) -> Duration {
    let clock = match clock as libc::clockid_t {
        libc::CLOCK_REALTIME => ClockId::Realtime,
        libc::CLOCK_BOOTTIME => ClockId::Boottime,
        _ => ClockId::Monotonic,
    };
    clock_gettime(clock).try_into().unwrap_or_default()
}

struct Task {
    id: ThreadId,
    terminal: u64,
}

impl Task {
    fn is_terminal(&self, descriptor: u64) -> bool {
        const DEV_TTY: u64 = libc::makedev(5, 0);
        let path = format!("/proc/{}/fd/{}", self.id.thread, descriptor as i32);
        fs::metadata(path).is_ok_and(|file| {
            file.file_type().is_char_device() && [self.terminal, DEV_TTY].contains(&file.rdev())
        })
    }

    /// An event loop may wait on an epoll set by way of `poll`.
    fn leads_to_terminal(&self, descriptor: u64) -> bool {
        self.is_terminal(descriptor) || self.epolls_terminal(descriptor)
    }

    fn polls_terminal(&self, address: u64, count: u64) -> Option<bool> {
        let entries = self.memory(address, u64::from(count as u32).min(MAX_DESCRIPTORS) * 8)?;
        Some(entries.as_chunks::<8>().0.iter().any(|&[a, b, c, d, low, high, ..]| {
            let wants_input =
                i16::from_ne_bytes([low, high]) & (libc::POLLIN | libc::POLLRDNORM) != 0;
            wants_input && self.leads_to_terminal(u32::from_ne_bytes([a, b, c, d]).into())
        }))
    }

    fn selects_terminal(&self, count: u64, address: u64) -> Option<bool> {
        let count = if address == 0 { 0 } else { u64::from(count as u32).min(MAX_DESCRIPTORS) };
        let set = self.memory(address, count.div_ceil(8))?;
        Some((0..count).any(|descriptor| {
            set[descriptor as usize / 8] >> (descriptor % 8) & 1 == 1
                && self.leads_to_terminal(descriptor)
        }))
    }

    fn epolls_terminal(&self, descriptor: u64) -> bool {
        let info = proc::open(self.id, &format!("fdinfo/{}", descriptor as i32))
            .as_ref()
            .and_then(proc::read_from_start);
        info.unwrap_or_default().lines().any(|line| {
            match line.split_whitespace().collect::<Vec<&str>>()[..] {
                ["tfd:", watched, "events:", events, ..] => {
                    u32::from_str_radix(events, 16)
                        .is_ok_and(|events| events & libc::EPOLLIN as u32 != 0)
                        && watched.parse().is_ok_and(|watched| self.is_terminal(watched))
                }
                _ => false,
            }
        })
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
        proc::open(self.id, "mem")?.read_exact_at(&mut bytes, address).ok()?;
        Some(bytes)
    }
}
