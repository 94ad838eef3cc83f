//! The table of the system calls that have to do with time.

use libc::{
    FUTEX_LOCK_PI, FUTEX_LOCK_PI2, FUTEX_WAIT, FUTEX_WAIT_BITSET, FUTEX_WAIT_REQUEUE_PI, SOL_SOCKET,
};

use crate::harness::os::linux::processor::FORGETS_CALL_BEFORE_SIGNAL;
use crate::harness::os::linux::processor::older_calls::{
    ALARM, EPOLL_WAIT, IO_PGETEVENTS, POLL, SELECT, TIME,
};
use crate::harness::os::linux::seccomp::Only;
use crate::harness::os::linux::syscall;
use crate::harness::os::linux::tracer::{Row, older, row};

/// The options for a socket's timeouts: to receive and to send, and both in their newer forms.
pub const SOCKET_TIMEOUTS: &[i32] = &[20, 21, 66, 67];
const FUTEX_WAITS: &[i32] =
    &[FUTEX_WAIT, FUTEX_WAIT_BITSET, FUTEX_WAIT_REQUEUE_PI, FUTEX_LOCK_PI, FUTEX_LOCK_PI2];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    ReadsClock,
    /// The kernel's answer has times in it.
    ReportsTimes,
    Waits,
    Timer,
    CountsInput,
    SocketTimeout,
    /// The call fails with this error, and is never made.
    Refused(i32),
}

/// The kernel never restarts a fragile wait, so under a tracer even an ignored signal ends it.
/// Where that cannot be undone at the stop for the signal, it is watched although it has no timeout.
const fn fragile_wait(number: i64, has_timeout: &'static [Only]) -> Row<Kind> {
    row(number, Kind::Waits, if FORGETS_CALL_BEFORE_SIGNAL { &[] } else { has_timeout })
}

pub const ROWS: &[Row<Kind>] = {
    use Kind::*;
    use Only::*;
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
        row(libc::SYS_clock_settime, Refused(libc::EPERM), &[]),
        row(libc::SYS_settimeofday, Refused(libc::EPERM), &[]),
        // Its timeouts pass through shared memory. Libraries do without it, as they must in Docker.
        row(libc::SYS_io_uring_setup, Refused(libc::ENOSYS), &[]),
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
        row(libc::SYS_ioctl, CountsInput, &[OneOf(1, &[libc::FIONREAD as i32])]),
        row(libc::SYS_setsockopt, SocketTimeout, TIMEOUT_OPTION),
        row(libc::SYS_getsockopt, SocketTimeout, TIMEOUT_OPTION),
    ]
};
