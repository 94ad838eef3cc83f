//! Answers the calls that ask for the time.

use std::mem::offset_of;
use std::time::Duration;

use super::clocks::{Clocks, Unit};
use crate::harness::os::linux::tracer::Caller;

/// What `times` counts in.
const TICK: Duration = Duration::from_millis(10);

/// Tells which clock the call reads finely enough to show a lead.
pub fn clock_read_by(caller: &Caller) -> Option<libc::clockid_t> {
    match caller.call.number {
        libc::SYS_clock_gettime => Some(caller.int(0)),
        libc::SYS_gettimeofday => Some(libc::CLOCK_REALTIME),
        _ => None,
    }
}

/// Returns `None` if the kernel is to answer.
pub fn read_clock(caller: &Caller, clocks: &Clocks, lead: Duration) -> Option<i64> {
    let date = clocks.reading(libc::CLOCK_REALTIME)? + lead;
    let unless_failed =
        |written: i64, result: u64| if written < 0 { written } else { result as i64 };
    Some(match caller.call.number {
        libc::SYS_clock_gettime => {
            caller.give(1, Unit::Nanoseconds.words_of(clocks.reading(caller.int(0))? + lead))
        }
        libc::SYS_gettimeofday => caller
            .give_if_wanted(0, Unit::Microseconds.words_of(date))
            .min(caller.give_if_wanted(1, [0])),
        libc::SYS_times => {
            let ticks = |time: Duration| (time.as_nanos() / TICK.as_nanos()) as u64;
            let written = caller.give_if_wanted(0, [ticks(clocks.busy()), 0, 0, 0]);
            unless_failed(written, ticks(clocks.reading(libc::CLOCK_MONOTONIC)?))
        }
        _time => unless_failed(caller.give_if_wanted(0, [date.as_secs()]), date.as_secs()),
    })
}

/// Replaces the times in what the kernel has reported.
pub fn correct_report(caller: &Caller, clocks: &Clocks) -> Option<()> {
    let correct_date = |address: u64| {
        let date = [clocks.reading(libc::CLOCK_REALTIME)?.as_secs(), 0];
        caller.thread().write_words(address + offset_of!(libc::timex, time) as u64, date)
    };
    let [seconds, microseconds] = Unit::Microseconds.words_of(clocks.busy());
    match caller.call.number {
        libc::SYS_getrusage if caller.int(0) == libc::RUSAGE_CHILDREN => caller.give(1, [0; 4]),
        libc::SYS_getrusage => caller.give(1, [seconds, microseconds, 0, 0]),
        libc::SYS_wait4 => caller.give(3, [0; 4]),
        libc::SYS_waitid => caller.give(4, [0; 4]),
        libc::SYS_sysinfo => caller.give(0, [clocks.reading(libc::CLOCK_BOOTTIME)?.as_secs()]),
        libc::SYS_adjtimex => return correct_date(caller.call.args[0]),
        _clock_adjtime => return correct_date(caller.call.args[1]),
    };
    Some(())
}
