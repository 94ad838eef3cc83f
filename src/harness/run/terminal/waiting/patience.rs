//! Every length of time in the rule for waiting.

use std::time::Duration;

/// A timer that fires sooner than this may still add to the output, and is waited for.
pub const HORIZON: Duration = Duration::from_secs(5);
/// The same with a screen, where Vim sets a timer of 4 s after every key.
pub const HORIZON_WITH_SCREEN: Duration = Duration::from_millis(3500);
/// The calm that stands for waiting where the system does not say.
pub const QUIET: Duration = Duration::from_millis(300);
/// The same before a program has shown anything, since a runtime starts in silence.
pub const QUIET_AT_START: Duration = Duration::from_secs(2);
/// The same between two keys of a step.
pub const QUIET_BETWEEN_KEYS: Duration = Duration::from_millis(30);
/// The calm that overrules a program that seems not to be reading.
pub const LONG_QUIET: Duration = Duration::from_secs(1);
/// How long a program that ticks may take to see that no more follows an Esc.
pub const AFTER_ESC: Duration = Duration::from_millis(1600);
/// What a program gets for each answer once its timers have been given up on.
pub const GRACE: Duration = Duration::from_millis(50);

/// Up to this, a timeout is short enough to wait out even when it is probably of no account.
pub const SHORT: Duration = Duration::from_millis(350);
/// An event loop shows only its nearest timer, so one that is this near may hide another.
pub const MAY_HIDE_ANOTHER: Duration = Duration::from_millis(1100);
/// Two deadlines this close are one timer that was interrupted.
pub const SAME_DEADLINE: Duration = Duration::from_millis(15);
/// A program's own short timer is not taken for a tick before the calm has lasted this long.
pub const SHORTEST_CALM: Duration = Duration::from_millis(100);

/// No key of a person's is held back for longer by a program that reads but never rests, so that it can be used.
pub const LONGEST_DELAY: Duration = Duration::from_secs(2);
/// The same once that has happened.
pub const DELAY_WHILE_RESTLESS: Duration = Duration::from_millis(30);

/// How long processes that outlive the program may stay busy before they are killed.
pub const AFTERLIFE: Duration = Duration::from_secs(1);
/// Where the system does not show whether they are busy, this much silence stands for rest.
pub const QUIET_AFTERLIFE: Duration = Duration::from_millis(200);

/// How long a stopped program gets after SIGTERM to sleep on timers, and in all.
pub const TO_END: Duration = Duration::from_secs(1);
pub const TO_END_AT_WORK: Duration = Duration::from_secs(5);

/// A program that stays busy gets the answers to its queries after this time.
pub const LONGEST_HOLD: Duration = Duration::from_millis(400);
/// How long a finished screen is watched where work may hide, and how often it is looked at.
pub const LATE_WORK_WATCH: Duration = Duration::from_millis(1100);
pub const BETWEEN_LATE_LOOKS: Duration = Duration::from_millis(10);

/// Under the clock: a program that is not ready after this much of its time never will be.
pub const LONGEST_STEP: Duration = Duration::from_secs(24 * 3600);
/// The real time that it then still gets, in which something outside may wake it.
pub const LAST_CHANCE: Duration = Duration::from_millis(500);
/// At most, in real time.
pub const BETWEEN_CLOCKED_LOOKS: Duration = Duration::from_millis(2);
/// What passes between a lone Esc and the next key. ncurses and Vim wait a second for more.
pub const AFTER_LONE_ESC: Duration = Duration::from_millis(1100);
/// What passes between the parts of a drag. ncurses takes a quicker release for a click.
pub const HELD_IN_A_DRAG: Duration = Duration::from_millis(200);
/// One look for a key makes a program one that polls, if it sleeps no longer than this afterwards.
pub const LONGEST_POLL: Duration = Duration::from_secs(1);

/// How long a person's key may be held back. A program that is starting or at work may throw away
/// what is typed, so it gets its `timeout` unless the key is urgent.
pub fn longest_delay(is_restless: bool, is_urgent: bool, timeout: Duration) -> Duration {
    match (is_restless, is_urgent) {
        (true, _) => DELAY_WHILE_RESTLESS,
        (false, true) => LONGEST_DELAY,
        (false, false) => LONGEST_DELAY.max(timeout),
    }
}

/// Under the clock, a program that draws at its ticks has shown a key after so long.
pub const TIME_TO_DRAW: Duration = Duration::from_millis(100);

/// No program gives a person less time than this for the next key of a chord.
pub const SHORTEST_CHORD_TIMER: Duration = Duration::from_millis(100);
