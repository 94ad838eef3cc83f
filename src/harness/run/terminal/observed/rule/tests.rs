//! The policy as a table: imagined programs, and when and how each is typed at.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::*;
use crate::harness::os::{Activity, Owner, State, Timer};
use crate::harness::transcript::Doubt;
use Decision::{Guess, Type, Wait};

const TIMEOUT: u64 = 10_000;
const BETWEEN_LOOKS: usize = 2;

/// Times are in milliseconds since it started.
#[derive(Clone)]
struct Imagined {
    state: State,
    /// The timeouts that one thread sleeps for, one after another.
    sleeps: Vec<u64>,
    is_helper: bool,
    main_thread_reads: bool,
    awaits_outside: bool,
    prints_at: Vec<u64>,
    shown: Shown,
    at_prompt: Option<bool>,
    has_screen: bool,
}

fn asking() -> Imagined {
    Imagined {
        state: State::Reading,
        sleeps: vec![],
        is_helper: false,
        main_thread_reads: false,
        awaits_outside: false,
        prints_at: vec![],
        shown: Shown::Prompt,
        at_prompt: None,
        has_screen: false,
    }
}

fn sleeping(sleeps: &[u64]) -> Imagined {
    Imagined { sleeps: sleeps.to_vec(), ..asking() }
}

fn ticking(period: u64) -> Imagined {
    sleeping(&vec![period; (3 * TIMEOUT / period) as usize])
}

fn on_screen(program: Imagined) -> Imagined {
    Imagined { has_screen: true, ..program }
}

fn in_state(state: State) -> Imagined {
    Imagined { state, ..asking() }
}

fn connected(shown: Shown) -> Imagined {
    Imagined { awaits_outside: true, shown, ..asking() }
}

impl Imagined {
    fn activity_at(&self, now: u64) -> Activity {
        let mut due = 0;
        let sleep = self.sleeps.iter().position(|timeout| {
            due += timeout;
            due > now
        });
        let timer = sleep.map(|index| Timer {
            awaits_keys: false,
            owner: Owner::Thread(1),
            sleep: index as u64,
            timeout: Duration::from_millis(self.sleeps[index]),
            is_helpers: self.is_helper,
        });
        Activity {
            state: self.state,
            timers: timer.into_iter().collect(),
            main_thread_reads: self.main_thread_reads,
            awaits_outside: self.awaits_outside,
        }
    }

    /// For each wait in turn, how it ends and how long it takes.
    fn waits(&self, goals: &[WaitGoal]) -> Vec<(Decision, u64)> {
        let mut policy = WaitPolicy::new(self.has_screen, Duration::from_millis(TIMEOUT));
        let mut started = 0;
        let mut wait = |goal: &WaitGoal| {
            policy.begin(*goal, Duration::from_millis(started));
            let mut looks = (started..started + TIMEOUT).step_by(BETWEEN_LOOKS).map(|now| {
                let look = Observation {
                    now: Duration::from_millis(now),
                    activity: &self.activity_at(now),
                    has_changed: self.prints_at.contains(&now),
                    shown: self.shown,
                    at_prompt: self.at_prompt,
                    takes_keys: true,
                };
                (policy.decide(&look), now - started)
            });
            let end = looks.find(|(decision, _)| *decision != Wait).unwrap_or((Wait, TIMEOUT));
            started += end.1;
            end
        };
        goals.iter().map(&mut wait).collect()
    }
}

#[track_caller]
fn check(case: &str, got: (Decision, u64), decision: Decision, time: RangeInclusive<u64>) {
    assert!(got.0 == decision && time.contains(&got.1), "{case}: {got:?}");
}

#[test]
fn the_first_wait() {
    let never = TIMEOUT..=TIMEOUT;
    let pattern = |matches, program| Imagined { at_prompt: Some(matches), ..program };
    let silent = |program| Imagined { shown: Shown::Nothing, ..program };
    let helper = |program| Imagined { is_helper: true, ..program };
    let every = |period: usize| (0..TIMEOUT).step_by(period).collect();
    #[rustfmt::skip]
    let table = [
        ("a plain read", asking(), Type, 0..=0),
        ("a plain read with no prompt", silent(asking()), Type, 0..=0),
        ("at work", in_state(State::Running), Wait, never.clone()),
        ("asleep elsewhere", in_state(State::Elsewhere), Wait, never.clone()),
        ("one timer", sleeping(&[200]), Type, 200..=200),
        ("one long timer", sleeping(&[3000]), Type, 3000..=3000),
        ("a far timer", sleeping(&[3_600_000]), Type, 0..=0),
        ("chained timers", sleeping(&[100, 100, 30]), Type, 230..=230),
        ("a tick", ticking(250), Type, 500..=500),
        ("a quick tick", ticking(10), Type, 100..=100),
        ("a slow tick", ticking(1000), Type, 1000..=1000),
        ("a tick and no prompt", silent(ticking(40)), Guess(Doubt::Timer), 5000..=5000),
        ("a spinner that ends", Imagined { prints_at: vec![80, 160, 240, 320], ..sleeping(&[80; 4]) }, Type, 320..=320),
        ("a spinner without end", Imagined { prints_at: every(80), ..ticking(80) }, Guess(Doubt::Timer), 5000..=5000),
        ("the same on a screen", on_screen(Imagined { prints_at: every(80), ..ticking(80) }), Wait, never.clone()),
        ("Vim's timer", on_screen(sleeping(&[4000])), Type, 0..=0),
        ("a runtime's helper", helper(sleeping(&[1000])), Type, 0..=0),
        ("a helper's short timer", helper(sleeping(&[200])), Type, 200..=200),
        ("a helper's timer and no prompt", silent(helper(sleeping(&[1000]))), Type, 1000..=1000),
        ("a connection and a prompt", connected(Shown::Prompt), Type, 0..=0),
        ("a connection and some text", connected(Shown::Text), Guess(Doubt::Connection), 300..=300),
        ("a connection and silence", connected(Shown::Nothing), Guess(Doubt::Connection), 5000..=5000),
        ("a connection beside a read", Imagined { main_thread_reads: true, ..connected(Shown::Nothing) }, Type, 0..=0),
        ("hidden", in_state(State::Unknown), Guess(Doubt::Hidden), 300..=300),
        ("hidden, and slow to start", silent(in_state(State::Unknown)), Guess(Doubt::Hidden), 2000..=2000),
        ("hidden, and printing", Imagined { prints_at: vec![200], ..in_state(State::Unknown) }, Guess(Doubt::Hidden), 500..=500),
        ("polling", on_screen(Imagined { state: State::Elsewhere, ..ticking(50) }), Guess(Doubt::Polling), 1000..=1000),
        ("hidden, at `prompt`", pattern(true, in_state(State::Unknown)), Type, 0..=0),
        ("hidden, not at `prompt`", pattern(false, in_state(State::Unknown)), Wait, never.clone()),
        ("spinning, at `prompt`", pattern(true, in_state(State::Running)), Type, 1000..=1000),
        ("a tick, at `prompt`", pattern(true, ticking(40)), Type, 0..=0),
        ("a tick, not at `prompt`", pattern(false, ticking(40)), Guess(Doubt::PromptDiffers), 5000..=5000),
    ];
    for (case, program, decision, time) in table {
        check(case, program.waits(&[WaitGoal::FRAME])[0], decision, time);
    }
}

#[test]
fn later_waits() {
    let after_esc = WaitGoal { follows_esc: true, ..WaitGoal::FRAME };
    let signal = WaitGoal { next_is_signal: true, ..WaitGoal::FRAME };
    let beside_a_read = |program| Imagined { main_thread_reads: true, ..program };
    let printing = Imagined { prints_at: (0..30_000).step_by(80).collect(), ..ticking(80) };
    let asleep = Imagined { state: State::Elsewhere, ..sleeping(&[3_600_000]) };
    #[rustfmt::skip]
    let table = [
        ("a known tick, before a key", on_screen(ticking(250)), WaitGoal::KEY, Type, 0..=0),
        ("a known tick, before a frame", on_screen(ticking(250)), WaitGoal::FRAME, Type, 250..=250),
        ("a known tick, after Esc", on_screen(ticking(250)), after_esc, Type, 1600..=1600),
        ("a known tick beside a read", beside_a_read(ticking(250)), WaitGoal::FRAME, Type, 0..=0),
        ("the same, which may draw", on_screen(beside_a_read(ticking(250))), WaitGoal::FRAME, Type, 250..=250),
        ("a timer after ticks", on_screen(sleeping(&[250, 250, 250, 700])), WaitGoal::FRAME, Type, 950..=950),
        ("a timer that was given up on", printing, WaitGoal::FRAME, Guess(Doubt::Timer), 50..=50),
        ("an idle connection", connected(Shown::Nothing), WaitGoal::FRAME, Guess(Doubt::Connection), 300..=300),
        ("hidden, and known to be silent", Imagined { shown: Shown::Nothing, ..in_state(State::Unknown) }, WaitGoal::FRAME, Guess(Doubt::Hidden), 300..=300),
        ("hidden, between keys", in_state(State::Unknown), WaitGoal::KEY, Guess(Doubt::Hidden), 30..=30),
        ("hidden, at the old `prompt`", on_screen(Imagined { at_prompt: Some(true), ..in_state(State::Unknown) }), WaitGoal::FRAME, Type, 1000..=1000),
        ("asleep, before Ctrl-C", on_screen(asleep), signal, Type, 0..=0),
    ];
    for (case, program, goal, decision, time) in table {
        check(case, program.waits(&[WaitGoal::FRAME, goal])[1], decision, time);
    }
}

#[test]
fn a_far_timer_that_drifts_near_is_not_waited_for() {
    let mut policy = WaitPolicy::new(false, Duration::from_millis(TIMEOUT));
    for second in 0..7 {
        let now = Duration::from_secs(second);
        let timeout = Duration::from_secs(8) - now;
        let timers = vec![Timer {
            owner: Owner::Thread(1),
            sleep: second,
            timeout,
            is_helpers: false,
            awaits_keys: false,
        }];
        let activity = &Activity { timers, ..Activity::of(State::Reading) };
        policy.begin(WaitGoal::FRAME, now);
        let shown = Shown::Prompt;
        let look = Observation {
            now,
            activity,
            has_changed: true,
            shown,
            at_prompt: None,
            takes_keys: false,
        };
        assert_eq!(policy.decide(&look), Type, "at {second} s");
    }
}

#[test]
fn one_long_silent_timer_does_not_make_later_lines_early() {
    let program = Imagined { prints_at: vec![100], ..sleeping(&[100, 4950, 300]) };
    let waits = program.waits(&[WaitGoal::FRAME; 2]);
    check("the long timer", waits[0], Guess(Doubt::Timer), 5000..=5000);
    check("the next line", waits[1], Type, 350..=350);

    let never_the_same: Vec<u64> =
        (0..12).map(|step| 4000 * 4u64.pow(step % 6) / 5u64.pow(step % 6)).collect();
    let waits = sleeping(&never_the_same).waits(&[WaitGoal::FRAME; 3]);
    check("timers that never end", waits[2], Guess(Doubt::Timer), 50..=50);
}

#[test]
fn a_program_that_wakes_from_a_pause_after_its_prompt_is_not_taken_for_one_that_spins() {
    let mut policy = WaitPolicy::new(false, Duration::from_millis(TIMEOUT));
    let asleep = Imagined { state: State::Elsewhere, ..sleeping(&[1500]) }.activity_at(0);
    let awake = Activity::of(State::Running);
    for (now, activity, decision) in
        [(0, &asleep, Wait), (1400, &asleep, Wait), (1500, &awake, Wait), (2400, &awake, Type)]
    {
        let look = Observation {
            now: Duration::from_millis(now),
            activity,
            has_changed: false,
            shown: Shown::Prompt,
            at_prompt: Some(true),
            takes_keys: false,
        };
        assert_eq!(policy.decide(&look), decision, "at {now} ms");
    }
}

#[test]
fn a_watch_for_late_work() {
    // Each character is the screen's look for 100 ms.
    for (case, looks, is_ready, end) in [
        ("it stands", "aaaaaaaaaaaaaaaaaaaaaaaaa", true, (WatchResult::Stood, 1100)),
        ("a spinner", "aabbcccccccccccccccccccccc", true, (WatchResult::Changed, 400)),
        ("a blink", "aaaabbbbaaaabbbbaaaabbbbaa", true, (WatchResult::Stood, 1600)),
        ("one change", "aaaabbbbbbbbbbbbbbbbbbbbbb", true, (WatchResult::Undecided, 2200)),
        ("it computes", "aaaaaaaaaaaaaaaaaaaaaaaaaa", false, (WatchResult::Undecided, 2200)),
    ] {
        let mut watch = FrameWatch::of(b'a'.into(), Duration::from_millis(TIMEOUT));
        let got = looks.bytes().zip((0..).step_by(100)).find_map(|(look, time)| {
            Some((watch.take_in(look.into(), Duration::from_millis(time), is_ready)?, time))
        });
        assert_eq!(got, Some(end), "{case}");
    }
}
