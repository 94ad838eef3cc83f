//! The parts of the clock that decide, as tables.

use std::time::Duration;

use proptest::prelude::*;

use super::calls::{Kind, ROWS};
use super::clocks::{Clocks, Unit};
use super::schedule::{Rank, Schedule, Sleeper, TimerId};
use super::spin::Spin;
use super::timeouts::{TimeoutForm, timeout_of};
use crate::harness::os::linux::call::Call;

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn set(schedule: &mut Schedule, thread: u32, deadline: u64) {
    let slot = schedule.new_slot(ms(deadline), Rank::Program);
    schedule.set(Sleeper::Thread(thread), slot);
}

fn woken_by(schedule: &mut Schedule, now: u64) -> Vec<Sleeper> {
    std::iter::from_fn(|| Some(schedule.take_due(ms(now))?.0)).collect()
}

#[test]
fn sleepers_wake_by_deadline_and_then_in_the_order_set() {
    for (deadlines, now, woken) in [
        (&[(1, 30), (2, 10), (3, 20)][..], 30, &[2, 3, 1][..]),
        (&[(3, 10), (1, 10), (2, 10)], 10, &[3, 1, 2]),
        (&[(1, 10), (2, 11)], 10, &[1]),
        (&[(1, 10), (2, 10), (1, 10)], 10, &[2, 1]),
        (&[(1, 10), (1, 50)], 49, &[]),
    ] {
        let mut schedule = Schedule::default();
        deadlines.iter().for_each(|&(thread, deadline)| set(&mut schedule, thread, deadline));
        let woken: Vec<_> = woken.iter().copied().map(Sleeper::Thread).collect();
        assert_eq!(woken_by(&mut schedule, now), woken, "{deadlines:?}");
    }
}

#[test]
fn an_interrupted_wait_keeps_its_slot_among_timers() {
    let mut schedule = Schedule::default();
    let [thread, alarm] = [Sleeper::Thread(1), Sleeper::Timer(TimerId::Alarm { process: 1 })];
    let [first, second] = [10, 10].map(|deadline| schedule.new_slot(ms(deadline), Rank::Program));
    schedule.set(thread, first);
    schedule.set(alarm, second);
    schedule.cancel(thread);
    assert_eq!(schedule.deadline_of(thread), None);
    schedule.set(thread, first);
    assert_eq!(woken_by(&mut schedule, 10), [thread, alarm]);
}

#[test]
fn every_call_that_waits_has_its_timeout_where_the_filter_looks() {
    use crate::harness::os::linux::processor::FORGETS_CALL_BEFORE_SIGNAL;
    use crate::harness::os::linux::seccomp::Only::{NotMinusOne, NotNull};
    for row in ROWS.iter().filter(|row| row.kind == Kind::Waits) {
        let Some(number) = row.number else { continue };
        let timeout = timeout_of(&Call { number, args: [0; 6] }).expect("a timeout");
        match row.only.last() {
            Some(NotNull(index)) => {
                assert!(timeout.index == *index && timeout.form != TimeoutForm::Milliseconds)
            }
            Some(NotMinusOne(index)) => {
                assert!(timeout.index == *index && timeout.form == TimeoutForm::Milliseconds)
            }
            _ if FORGETS_CALL_BEFORE_SIGNAL => assert!(!timeout.can_restart),
            _ => assert!([libc::SYS_nanosleep, libc::SYS_clock_nanosleep].contains(&number)),
        }
    }
}

#[test]
fn the_flags_of_a_call_choose_its_clock() {
    use libc::{
        CLOCK_MONOTONIC, CLOCK_REALTIME, FUTEX_CLOCK_REALTIME, SYS_clock_nanosleep, SYS_futex,
    };
    let length = Some(TimeoutForm::Length(Unit::Nanoseconds));
    let until = |clock| Some(TimeoutForm::Deadline(clock));
    for (number, first, second, form) in [
        (SYS_futex, 0, libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG, length),
        (SYS_futex, 0, libc::FUTEX_WAIT_BITSET, until(CLOCK_MONOTONIC)),
        (SYS_futex, 0, libc::FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, until(CLOCK_REALTIME)),
        (SYS_futex, 0, libc::FUTEX_LOCK_PI, until(CLOCK_REALTIME)),
        (SYS_futex, 0, libc::FUTEX_LOCK_PI2, until(CLOCK_MONOTONIC)),
        (SYS_futex, 0, libc::FUTEX_WAKE, None),
        (SYS_clock_nanosleep, CLOCK_REALTIME, 0, length),
        (SYS_clock_nanosleep, libc::CLOCK_TAI, libc::TIMER_ABSTIME, until(libc::CLOCK_TAI)),
        (SYS_clock_nanosleep, libc::CLOCK_PROCESS_CPUTIME_ID, 0, None),
    ] {
        let call = Call { number, args: [first as u64, second as u64, 0, 0, 0, 0] };
        assert_eq!(timeout_of(&call).map(|timeout| timeout.form), form, "{call:?}");
    }
}

/// The lengths of the holds of a process that only glances, each with the glances before it.
fn holds_of(spin: &mut Spin, count: usize) -> Vec<(usize, u128)> {
    let next = |_| {
        let (glances, hold) = (0..).find_map(|done| Some((done, spin.after_glance()?))).unwrap();
        spin.note_hold(hold, true);
        (glances, hold.as_millis())
    };
    (0..count).map(next).collect()
}

#[test]
fn time_creeps_late_at_first_and_soon_for_a_known_spinner() {
    let mut spin = Spin::default();
    assert_eq!(holds_of(&mut spin, 1), [(5000, 0)]);
    spin.note_sleep();
    assert_eq!(holds_of(&mut spin, 3), [(5000, 0), (5000, 1), (10, 1)]);
    assert_eq!(holds_of(&mut spin, 19)[17..], [(10, 1), (10, 10)]);
    spin.note_sleep();
    assert_eq!(holds_of(&mut spin, 3), [(50, 0), (50, 1), (10, 1)]);
}

#[test]
fn threads_are_excused_and_may_yield_only_so_often() {
    let mut spin = Spin::default();
    let mut is_excused = |_: &u32| {
        let hold = spin.hold();
        let is_excused = spin.excuses(hold);
        spin.note_hold(if is_excused { Duration::ZERO } else { hold }, true);
        is_excused
    };
    assert_eq!((0..999).take_while(&mut is_excused).count(), 200);
    spin.note_sleep();
    assert!(spin.excuses(ms(1)), "readings among threads do not make it a known spinner");
    spin.note_hold(ms(1), false);
    assert!(!spin.excuses(ms(1)));
    assert!(!spin.takes_as_yield(Duration::from_micros(11)));
    assert_eq!(
        (0..999).take_while(|_| spin.takes_as_yield(Duration::from_micros(10))).count(),
        200
    );
}

#[test]
fn only_a_wait_that_comes_again_after_its_timeout_gets_a_nudge() {
    for (thread, call, nudged) in [(1, 7, Some(2)), (2, 7, None), (1, 8, None)] {
        let mut spin = Spin::default();
        spin.note_timeout(1, 7);
        assert_eq!((0..100).position(|_| spin.after_overdue_wait(thread, call).is_some()), nudged);
    }
}

proptest! {
    #![proptest_config(crate::harness::support::seeded_cases(200))]

    #[test]
    fn a_schedule_is_a_stable_sort(deadlines in prop::collection::vec(0..5u64, 0..20)) {
        let mut schedule = Schedule::default();
        let mut threads: Vec<u32> = (0..deadlines.len() as u32).rev().collect();
        threads.iter().for_each(|&thread| set(&mut schedule, thread, deadlines[thread as usize]));
        threads.sort_by_key(|&thread| deadlines[thread as usize]);
        prop_assert_eq!(woken_by(&mut schedule, 4), threads.into_iter().map(Sleeper::Thread).collect::<Vec<_>>());
    }

    #[test]
    fn a_deadline_comes_when_its_clock_shows_it(clock in 0..12, date in 0..1u64 << 40, now in 0..1u64 << 40) {
        let time = Clocks { now: ms(now), crept: ms(5), ..Clocks::starting_at(ms(date)) };
        let when = time.reading(clock).and_then(|reading| time.when(clock, reading));
        prop_assert_eq!(when, (![2, 3, 10].contains(&clock)).then_some(time.now));
    }
}
