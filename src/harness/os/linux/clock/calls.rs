//! The table of the system calls that stop a program under the clock.

use libc::{
    FUTEX_LOCK_PI, FUTEX_LOCK_PI2, FUTEX_WAIT, FUTEX_WAIT_BITSET, FUTEX_WAIT_REQUEUE_PI, SOL_SOCKET,
};

use crate::harness::os::linux::processor::FORGETS_CALL_BEFORE_SIGNAL;
use crate::harness::os::linux::processor::older_calls::{
    ALARM, EPOLL_WAIT, IO_PGETEVENTS, OPEN, POLL, SELECT, TIME,
};
use crate::harness::os::linux::seccomp::Only;
use crate::harness::os::linux::syscall;

/// The options for a socket's timeouts: to receive and to send, and both in their newer forms.
pub const SOCKET_TIMEOUTS: &[i32] = &[20, 21, 66, 67];
const FUTEX_WAITS: &[i32] =
    &[FUTEX_WAIT, FUTEX_WAIT_BITSET, FUTEX_WAIT_REQUEUE_PI, FUTEX_LOCK_PI, FUTEX_LOCK_PI2];

/// A stop costs many times what a call does, so a process gets the later filters only once it
/// has opened something that needs them.
#[derive(Clone, Copy, PartialEq)]
pub enum Filter {
    Always,
    /// It has opened a device, so any read may be of the terminal or of random bytes.
    Reads,
    /// It has a socket, so any transfer may be a request or its reply.
    Transfers,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    ReadsClock,
    /// The kernel's answer has times in it.
    ReportsTimes,
    Waits,
    Timer,
    GetRandom,
    Opens {
        path: usize,
    },
    CopiesStdin,
    CountsInput,
    Reads {
        descriptor: usize,
    },
    Writes,
    NewSocket,
    Connects,
    Accepts,
    SocketTimeout,
    /// It gets this result, and is never made.
    Answered(i32),
    Traces,
}

pub struct Row {
    /// `None` if this processor lacks the call.
    pub number: Option<i64>,
    pub kind: Kind,
    pub filter: Filter,
    /// All of these must hold.
    pub only: &'static [Only],
}

const fn row(number: i64, kind: Kind, only: &'static [Only]) -> Row {
    older(Some(number), kind, only)
}

const fn older(number: Option<i64>, kind: Kind, only: &'static [Only]) -> Row {
    Row { number, kind, filter: Filter::Always, only }
}

/// For a wait that the kernel never restarts, so that under a tracer even an ignored signal ends it.
/// Where that cannot be undone at the stop for the signal, it is watched although it has no timeout.
const fn fragile_wait(number: i64, has_timeout: &'static [Only]) -> Row {
    row(number, Kind::Waits, if FORGETS_CALL_BEFORE_SIGNAL { &[] } else { has_timeout })
}

const fn later(filter: Filter, number: i64, kind: Kind) -> Row {
    Row { number: Some(number), kind, filter, only: &[] }
}

pub fn kind_of(number: i64) -> Option<Kind> {
    Some(ROWS.iter().find(|row| row.number == Some(number))?.kind)
}

pub const ROWS: &[Row] = {
    use Kind::*;
    use Only::*;
    const READS: Kind = Kind::Reads { descriptor: 0 };
    const STANDARD_STREAM: &[Only] = &[OneOf(0, &[0, 1, 2])];
    const TIMEOUT_OPTION: &[Only] = &[OneOf(1, &[SOL_SOCKET]), OneOf(2, SOCKET_TIMEOUTS)];
    &[
        row(libc::SYS_clock_gettime, ReadsClock, &[]),
        row(libc::SYS_gettimeofday, ReadsClock, &[]),
        older(TIME, ReadsClock, &[]),
        row(libc::SYS_times, ReadsClock, &[]),
        row(libc::SYS_getrusage, ReportsTimes, &[]),
        row(libc::SYS_wait4, ReportsTimes, &[NotNull(3)]),
        row(libc::SYS_waitid, ReportsTimes, &[NotNull(4)]),
        row(libc::SYS_sysinfo, ReportsTimes, &[]),
        row(libc::SYS_adjtimex, ReportsTimes, &[]),
        row(libc::SYS_clock_adjtime, ReportsTimes, &[]),
        // The machine's own clock must not be set from the program's.
        row(libc::SYS_clock_settime, Answered(-libc::EPERM), &[]),
        row(libc::SYS_settimeofday, Answered(-libc::EPERM), &[]),
        // Its timeouts pass through shared memory. Libraries do without it, as they must in Docker.
        row(libc::SYS_io_uring_setup, Answered(-libc::ENOSYS), &[]),
        // It would shut the tracer out.
        row(libc::SYS_prctl, Answered(0), &[OneOf(0, &[libc::PR_SET_DUMPABLE]), OneOf(1, &[0])]),
        row(libc::SYS_ptrace, Traces, &[]),
        row(libc::SYS_clone, Traces, &[WithBit(0, libc::CLONE_UNTRACED)]),
        //
        row(libc::SYS_nanosleep, Waits, &[]),
        row(libc::SYS_clock_nanosleep, Waits, &[]),
        older(POLL, Waits, &[NotMinusOne(2)]),
        row(libc::SYS_ppoll, Waits, &[NotNull(2)]),
        older(SELECT, Waits, &[NotNull(4)]),
        row(libc::SYS_pselect6, Waits, &[NotNull(4)]),
        older(EPOLL_WAIT, Waits, &[NotMinusOne(3)]),
        fragile_wait(libc::SYS_epoll_pwait, &[NotMinusOne(3)]),
        fragile_wait(libc::SYS_epoll_pwait2, &[NotNull(3)]),
        row(libc::SYS_futex, Waits, &[FutexOneOf(1, FUTEX_WAITS), NotNull(3)]),
        row(syscall::FUTEX_WAITV, Waits, &[NotNull(3)]),
        row(syscall::FUTEX_WAIT, Waits, &[NotNull(4)]),
        fragile_wait(libc::SYS_rt_sigtimedwait, &[NotNull(2)]),
        fragile_wait(libc::SYS_semtimedop, &[NotNull(3)]),
        row(libc::SYS_mq_timedsend, Waits, &[NotNull(4)]),
        row(libc::SYS_mq_timedreceive, Waits, &[NotNull(4)]),
        fragile_wait(libc::SYS_io_getevents, &[NotNull(4)]),
        older(IO_PGETEVENTS, Waits, &[NotNull(4)]),
        //
        older(ALARM, Timer, &[]),
        row(libc::SYS_setitimer, Timer, &[OneOf(0, &[libc::ITIMER_REAL])]),
        row(libc::SYS_getitimer, Timer, &[OneOf(0, &[libc::ITIMER_REAL])]),
        row(libc::SYS_timer_create, Timer, &[]),
        row(libc::SYS_timer_settime, Timer, &[]),
        row(libc::SYS_timer_gettime, Timer, &[]),
        row(libc::SYS_timer_getoverrun, Timer, &[]),
        row(libc::SYS_timer_delete, Timer, &[]),
        row(libc::SYS_timerfd_settime, Timer, &[]),
        row(libc::SYS_timerfd_gettime, Timer, &[]),
        //
        row(libc::SYS_getrandom, GetRandom, &[]),
        older(OPEN, Opens { path: 0 }, &[WithoutBit(1, libc::O_DIRECTORY | libc::O_WRONLY)]),
        row(
            libc::SYS_openat,
            Opens { path: 1 },
            &[WithoutBit(2, libc::O_DIRECTORY | libc::O_WRONLY)],
        ),
        row(libc::SYS_openat2, Opens { path: 1 }, &[]),
        row(libc::SYS_dup, CopiesStdin, &[OneOf(0, &[0])]),
        row(libc::SYS_fcntl, CopiesStdin, &[OneOf(0, &[0]), OneOf(1, &[libc::F_DUPFD_CLOEXEC])]),
        row(libc::SYS_ioctl, CountsInput, &[OneOf(1, &[libc::FIONREAD as i32])]),
        row(libc::SYS_read, READS, STANDARD_STREAM),
        row(libc::SYS_readv, READS, STANDARD_STREAM),
        later(Filter::Reads, libc::SYS_read, READS),
        later(Filter::Reads, libc::SYS_readv, READS),
        later(Filter::Reads, libc::SYS_pread64, READS),
        later(Filter::Reads, libc::SYS_preadv, READS),
        later(Filter::Reads, libc::SYS_preadv2, READS),
        later(Filter::Reads, libc::SYS_splice, READS),
        later(Filter::Reads, libc::SYS_sendfile, Kind::Reads { descriptor: 1 }),
        //
        row(libc::SYS_socket, NewSocket, &[OneOf(0, &[libc::AF_INET, libc::AF_INET6])]),
        row(libc::SYS_connect, Connects, &[]),
        row(libc::SYS_accept, Accepts, &[]),
        row(libc::SYS_accept4, Accepts, &[]),
        row(libc::SYS_setsockopt, SocketTimeout, TIMEOUT_OPTION),
        row(libc::SYS_getsockopt, SocketTimeout, TIMEOUT_OPTION),
        later(Filter::Transfers, libc::SYS_read, READS),
        later(Filter::Transfers, libc::SYS_readv, READS),
        later(Filter::Transfers, libc::SYS_recvfrom, READS),
        later(Filter::Transfers, libc::SYS_recvmsg, READS),
        later(Filter::Transfers, libc::SYS_recvmmsg, READS),
        later(Filter::Transfers, libc::SYS_write, Writes),
        later(Filter::Transfers, libc::SYS_writev, Writes),
        later(Filter::Transfers, libc::SYS_sendto, Writes),
        later(Filter::Transfers, libc::SYS_sendmsg, Writes),
        later(Filter::Transfers, libc::SYS_sendmmsg, Writes),
    ]
};
