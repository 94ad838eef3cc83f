//! The rule under the clock, as tables. Times are in milliseconds.

use std::time::Duration;

use super::passage::{Course, Passage, is_polling};
use crate::harness::os::clock::{Polls, Rest};

const DAY: u64 = 86_400_000;

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn rest(now: u64, next_due: Option<u64>) -> Rest {
    Rest {
        now: ms(now),
        next_due: next_due.map(ms),
        own_next_due: next_due.map(ms),
        ..Rest::default()
    }
}

fn to(time: u64) -> Course {
    Course::AdvanceTo(ms(time))
}

#[test]
fn time_goes_to_the_next_deadline_or_the_end_and_then_on_to_the_goal() {
    for (now, next_due, has_reached_goal, expected) in [
        (0, None, true, to(1000)),
        (0, Some(250), true, to(250)),
        (750, Some(1001), true, to(1000)),
        (1000, Some(1000), true, to(1000)),
        (1000, Some(400), true, to(1000)),
        (1000, Some(1001), true, Course::Done),
        (1000, None, true, Course::Done),
        (1000, Some(600_000), false, to(600_000)),
        (1000, Some(1000 + DAY), false, to(1000 + DAY)),
        (1000, Some(1001 + DAY), false, Course::Hold),
        (1000, None, false, Course::Hold),
    ] {
        let next =
            Passage::until(ms(1000)).course_at(&rest(now, next_due), has_reached_goal, ms(0));
        assert_eq!(next, expected, "{now} {next_due:?}");
    }
}

#[test]
fn a_program_that_nothing_will_wake_gets_a_last_chance() {
    let mut passage = Passage::until(ms(0));
    for (real, next_due, expected) in [
        (100, None, Course::Hold),
        (599, None, Course::Hold),
        (599, Some(5), to(5)),
        (700, None, Course::Hold),
        (1200, None, Course::GiveUp),
    ] {
        assert_eq!(passage.course_at(&rest(0, next_due), false, ms(real)), expected, "{real}");
    }
}

#[test]
fn each_request_outside_keeps_time_to_real_time() {
    let mut passage = Passage::until(ms(9000));
    for (real, request, now, next_due, expected) in [
        (5000, Some(1), 0, Some(100), Course::Hold),
        (5099, Some(1), 0, Some(100), Course::Hold),
        (5100, Some(1), 0, Some(100), to(100)),
        (5150, Some(1), 100, Some(100), to(100)),
        (5150, Some(1), 100, Some(200), Course::Hold),
        (7000, Some(2), 100, Some(200), Course::Hold),
        (7000, None, 100, Some(200), to(200)),
        (8000, Some(3), 9000, None, Course::Hold),
        (9999, Some(3), 9000, None, Course::Hold),
    ] {
        let rest = Rest { request, ..rest(now, next_due) };
        assert_eq!(passage.course_at(&rest, false, ms(real)), expected, "{real} {request:?}");
    }
}

#[test]
fn a_program_polls_if_its_next_look_is_near_or_on_time() {
    for (before, last, next_due, expected) in [
        (None, None, Some(50), false),
        (None, Some(0), None, false),
        (None, Some(0), Some(1000), true),
        (None, Some(0), Some(1001), false),
        (Some(0), Some(2000), Some(4000), true),
        (Some(450), Some(500), Some(600_000), false),
    ] {
        let polls = Polls { last: last.map(ms), before: before.map(ms) };
        assert_eq!(
            is_polling(&Rest { polls, ..rest(0, next_due) }),
            expected,
            "{last:?} {next_due:?}"
        );
    }
}
