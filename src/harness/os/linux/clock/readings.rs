//! Answers the calls that ask for the time or for random bytes.

use std::mem::offset_of;
use std::time::Duration;

use super::caller::{BAD_ADDRESS, Caller, INVALID};
use super::random::Source;
use super::time::{Time, Unit};

/// What `times` counts in.
const TICK: Duration = Duration::from_millis(10);
const RANDOM_AT_ONCE: u64 = 1 << 16;
const MOST_PARTS: u64 = 1024;

/// `None` if the kernel is to answer.
pub fn read_clock(caller: &Caller, time: &Time) -> Option<i64> {
    let date = time.reading(libc::CLOCK_REALTIME)?;
    let unless_failed =
        |written: i64, result: u64| if written < 0 { written } else { result as i64 };
    Some(match caller.call.number {
        libc::SYS_clock_gettime => {
            caller.give(1, Unit::Nanoseconds.words_of(time.reading(caller.int(0))?))
        }
        libc::SYS_gettimeofday => caller
            .give_if_wanted(0, Unit::Microseconds.words_of(date))
            .min(caller.give_if_wanted(1, [0])),
        libc::SYS_times => {
            let ticks = |time: Duration| (time.as_nanos() / TICK.as_nanos()) as u64;
            let written = caller.give_if_wanted(0, [ticks(time.busy()), 0, 0, 0]);
            unless_failed(written, ticks(time.reading(libc::CLOCK_MONOTONIC)?))
        }
        _time => unless_failed(caller.give_if_wanted(0, [date.as_secs()]), date.as_secs()),
    })
}

/// Replaces the times in what the kernel has reported.
pub fn correct_report(caller: &Caller, time: &Time) -> Option<()> {
    let correct_date = |address: u64| {
        let date = [time.reading(libc::CLOCK_REALTIME)?.as_secs(), 0];
        caller.thread().write_words(address + offset_of!(libc::timex, time) as u64, date)
    };
    let [seconds, microseconds] = Unit::Microseconds.words_of(time.busy());
    match caller.call.number {
        libc::SYS_getrusage if caller.int(0) == libc::RUSAGE_CHILDREN => caller.give(1, [0; 4]),
        libc::SYS_getrusage => caller.give(1, [seconds, microseconds, 0, 0]),
        libc::SYS_wait4 => caller.give(3, [0; 4]),
        libc::SYS_waitid => caller.give(4, [0; 4]),
        libc::SYS_sysinfo => caller.give(0, [time.reading(libc::CLOCK_BOOTTIME)?.as_secs()]),
        libc::SYS_adjtimex => return correct_date(caller.call.args[0]),
        _clock_adjtime => return correct_date(caller.call.args[1]),
    };
    Some(())
}

pub fn get_random(caller: &mut Caller) -> i64 {
    const KNOWN: u32 = libc::GRND_NONBLOCK | libc::GRND_RANDOM | libc::GRND_INSECURE;
    const AT_ODDS: u32 = libc::GRND_RANDOM | libc::GRND_INSECURE;
    let [address, length, flags, ..] = caller.call.args;
    if flags as u32 & !KNOWN != 0 || flags as u32 & AT_ODDS == AT_ODDS {
        return INVALID;
    }
    give_random(caller, Source::Call { length, flags: flags as u8 }, &[[address, length]])
}

/// Answers a read of `/dev/urandom` or `/dev/random`.
pub fn read_random(caller: &mut Caller) -> i64 {
    let [_, address, count, ..] = caller.call.args;
    match caller.call.number {
        libc::SYS_read | libc::SYS_pread64 => {
            give_random(caller, Source::Device, &[[address, count]])
        }
        libc::SYS_readv | libc::SYS_preadv | libc::SYS_preadv2 if count <= MOST_PARTS => {
            let part = |index: u64| caller.thread().read_words(address.wrapping_add(16 * index));
            let parts: Option<Vec<[u64; 2]>> = (0..count).map(part).collect();
            parts.map_or(BAD_ADDRESS, |parts| give_random(caller, Source::Device, &parts))
        }
        // Whoever tries to splice them falls back on reading.
        _ => INVALID,
    }
}

/// Each part is an address and a length.
fn give_random(caller: &mut Caller, source: Source, parts: &[[u64; 2]]) -> i64 {
    let mut given: i64 = 0;
    for &[address, length] in parts {
        for offset in (0..length).step_by(RANDOM_AT_ONCE as usize) {
            let mut bytes = vec![0; RANDOM_AT_ONCE.min(length - offset) as usize];
            caller.process.random.fill(source, &mut bytes);
            if caller.thread().write(address.wrapping_add(offset), &bytes).is_none() {
                return if given == 0 { BAD_ADDRESS } else { given };
            }
            given += bytes.len() as i64;
        }
    }
    given
}
