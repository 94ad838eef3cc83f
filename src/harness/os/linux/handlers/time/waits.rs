//! Turns a timed wait into an endless one, and its interruption by the tracer into the timeout.

use std::time::Duration;

use super::clocks::{Clocks, Unit};
use super::timeouts::{CallTimeout, Left, TimeoutForm, WaitsFor};
use crate::harness::os::linux::call::{Call, RESTARTS_UNLESS_HANDLED, is_interruption};
use crate::harness::os::linux::tracer::{BAD_ADDRESS, Caller};

/// It ends only by a signal, or by the tracer.
pub const ENDLESS_SLEEP: Call = Call { number: libc::SYS_ppoll, args: [0; 6] };
/// A shorter sleep is not lengthened to a whole millisecond, which would take it far from its length.
const SHORT_SLEEP: Duration = Duration::from_micros(600);
/// The kernel looks at no more descriptors than a process can have.
const LARGEST_SET: i32 = 1 << 20;

/// Tells when the call's time is up. It returns `None` if the call has no timeout, or one that the
/// kernel will refuse.
pub fn deadline_of(caller: &Caller, timeout: &CallTimeout, clocks: &Clocks) -> Option<Duration> {
    let length = match timeout.form {
        TimeoutForm::Deadline(clock) => {
            return clocks.when(clock, Unit::Nanoseconds.time_of(caller.words(timeout.index)?)?);
        }
        TimeoutForm::Milliseconds => {
            Duration::from_millis(caller.int(timeout.index).try_into().ok()?)
        }
        TimeoutForm::Length(Unit::Nanoseconds) => {
            Unit::Nanoseconds.time_of(caller.words(timeout.index)?)?
        }
        // `select` takes more than a million microseconds.
        TimeoutForm::Length(Unit::Microseconds) => {
            let [seconds, more]: [u64; 2] = caller.words(timeout.index)?;
            let seconds = seconds.checked_add((more as i64 / 1_000_000).try_into().ok()?)?;
            Unit::Microseconds.time_of([seconds, (more as i64 % 1_000_000) as u64])?
        }
    };
    let is_as_written =
        length.is_zero() || (timeout.is_sleep_for_a_length() && length < SHORT_SLEEP);
    Some(if is_as_written { clocks.now + length } else { clocks.after(length) })
}

pub fn without_timeout(call: Call, timeout: &CallTimeout) -> Call {
    match (timeout.waits_for, timeout.form) {
        (WaitsFor::Time, _) => ENDLESS_SLEEP,
        (_, TimeoutForm::Milliseconds) => call.with(timeout.index, u64::MAX),
        _ => call.with(timeout.index, 0),
    }
}

/// The result for the program, given that of the endless wait. `left` is `None` if the time is up.
pub fn finish(caller: &Caller, timeout: &CallTimeout, result: i64, left: Option<Duration>) -> i64 {
    if let (Left::InPlace, TimeoutForm::Length(unit)) = (timeout.left, timeout.form) {
        caller.give(timeout.index, unit.words_of(left.unwrap_or_default()));
    }
    match left {
        _ if !is_interruption(result) => result,
        None => {
            if timeout.waits_for == WaitsFor::Sets {
                empty_sets(caller);
            }
            timeout.when_due.into()
        }
        Some(_) if timeout.can_restart => result,
        Some(left) => match timeout.left {
            Left::AfterSignal(index)
                if caller.give_if_wanted(index, Unit::Nanoseconds.words_of(left)) != 0 =>
            {
                BAD_ADDRESS
            }
            // Under a tracer even an ignored signal interrupts, so this is never plain EINTR.
            _ => RESTARTS_UNLESS_HANDLED,
        },
    }
}

fn empty_sets(caller: &Caller) {
    let words = (caller.int(0).clamp(0, LARGEST_SET) as usize).div_ceil(64);
    for &set in caller.call.args[1..4].iter().filter(|&&set| set != 0) {
        caller.thread().write(set, &vec![0; 8 * words]);
    }
}
