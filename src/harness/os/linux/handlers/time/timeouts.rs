//! How each call that waits takes its timeout, and what it gives back. There is no I/O here.

use libc::{CLOCK_BOOTTIME, CLOCK_MONOTONIC, CLOCK_REALTIME, CLOCK_TAI, clockid_t};

use super::clocks::Unit;
use crate::harness::os::linux::call::Call;
use crate::harness::os::linux::processor::older_calls::{EPOLL_WAIT, IO_PGETEVENTS, POLL, SELECT};
use crate::harness::os::linux::syscall;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CallTimeout {
    /// The index of the argument that holds it.
    pub index: usize,
    pub form: TimeoutForm,
    pub waits_for: WaitsFor,
    /// The call's result when its time is up.
    pub when_due: i32,
    /// Where the time that is left is written.
    pub left: Left,
    /// Whether SA_RESTART makes the call go on after a handler.
    pub can_restart: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimeoutForm {
    Milliseconds,
    Length(Unit),
    Deadline(clockid_t),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WaitsFor {
    Time,
    Descriptors,
    /// The descriptors of `select`, whose sets are empty once the time is up.
    Sets,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Left {
    Nowhere,
    InPlace,
    /// Where this argument points.
    AfterSignal(usize),
}

impl CallTimeout {
    pub fn is_sleep_for_a_length(&self) -> bool {
        self.waits_for == WaitsFor::Time && matches!(self.form, TimeoutForm::Length(_))
    }
}

/// Returns `None` if the kernel would refuse the call, or it is by the processor's time.
pub fn timeout_of(call: &Call) -> Option<CallTimeout> {
    const LENGTH: TimeoutForm = TimeoutForm::Length(Unit::Nanoseconds);
    let of = |index: usize, form: TimeoutForm, waits_for: WaitsFor, when_due: i32| CallTimeout {
        index,
        form,
        waits_for,
        when_due,
        left: Left::Nowhere,
        can_restart: false,
    };
    let sleep = |index: usize| CallTimeout {
        left: Left::AfterSignal(index + 1),
        ..of(index, LENGTH, WaitsFor::Time, 0)
    };
    let poll = |index: usize, form: TimeoutForm| of(index, form, WaitsFor::Descriptors, 0);
    let select =
        |form: TimeoutForm| CallTimeout { left: Left::InPlace, ..of(4, form, WaitsFor::Sets, 0) };
    let lock = |index: usize, form: TimeoutForm| of(index, form, WaitsFor::Other, -libc::ETIMEDOUT);
    let restarting = |index: usize, clock: clockid_t| {
        let is_allowed = [CLOCK_REALTIME, CLOCK_MONOTONIC].contains(&clock);
        is_allowed
            .then(|| CallTimeout { can_restart: true, ..lock(index, TimeoutForm::Deadline(clock)) })
    };
    let [first, second, _, _, fifth, sixth] = call.args.map(|argument: u64| argument as i32);
    Some(match Some(call.number) {
        Some(libc::SYS_nanosleep) => sleep(0),
        Some(libc::SYS_clock_nanosleep) => match first {
            CLOCK_REALTIME
            | CLOCK_MONOTONIC
            | CLOCK_BOOTTIME
            | CLOCK_TAI
            | libc::CLOCK_REALTIME_ALARM
            | libc::CLOCK_BOOTTIME_ALARM => {
                let is_deadline = second & libc::TIMER_ABSTIME != 0;
                if is_deadline {
                    of(2, TimeoutForm::Deadline(first), WaitsFor::Time, 0)
                } else {
                    sleep(2)
                }
            }
            _ => return None,
        },
        Some(libc::SYS_ppoll) => CallTimeout { left: Left::InPlace, ..poll(2, LENGTH) },
        Some(libc::SYS_pselect6) => select(LENGTH),
        Some(libc::SYS_epoll_pwait) => poll(3, TimeoutForm::Milliseconds),
        Some(libc::SYS_epoll_pwait2) => poll(3, LENGTH),
        Some(libc::SYS_futex) => {
            let by_date = second & libc::FUTEX_CLOCK_REALTIME != 0;
            let clock = if by_date { CLOCK_REALTIME } else { CLOCK_MONOTONIC };
            match second & libc::FUTEX_CMD_MASK {
                libc::FUTEX_WAIT => lock(3, LENGTH),
                libc::FUTEX_WAIT_BITSET => lock(3, TimeoutForm::Deadline(clock)),
                libc::FUTEX_LOCK_PI => restarting(3, CLOCK_REALTIME)?,
                libc::FUTEX_LOCK_PI2 | libc::FUTEX_WAIT_REQUEUE_PI => restarting(3, clock)?,
                _ => return None,
            }
        }
        Some(syscall::FUTEX_WAITV) => restarting(3, fifth)?,
        Some(syscall::FUTEX_WAIT) => restarting(4, sixth)?,
        Some(libc::SYS_mq_timedsend | libc::SYS_mq_timedreceive) => restarting(4, CLOCK_REALTIME)?,
        Some(libc::SYS_rt_sigtimedwait) => of(2, LENGTH, WaitsFor::Other, -libc::EAGAIN),
        Some(libc::SYS_semtimedop) => of(3, LENGTH, WaitsFor::Other, -libc::EAGAIN),
        Some(libc::SYS_io_getevents) => of(4, LENGTH, WaitsFor::Other, 0),
        number if number == IO_PGETEVENTS => of(4, LENGTH, WaitsFor::Other, 0),
        number if number == POLL => poll(2, TimeoutForm::Milliseconds),
        number if number == EPOLL_WAIT => poll(3, TimeoutForm::Milliseconds),
        number if number == SELECT => select(TimeoutForm::Length(Unit::Microseconds)),
        _ => return None,
    })
}
