//! Every length of time in the rule for waiting without the clock.

use std::time::Duration;

/// A timer that fires sooner than this may still add to the output, and is waited for.
pub const HORIZON: Duration = Duration::from_secs(5);
/// The horizon is nearer with a screen, where Vim sets a timer of 4 s after every key.
pub const HORIZON_WITH_SCREEN: Duration = Duration::from_millis(3500);
/// A calm of this length stands for waiting where the system does not say.
pub const QUIET: Duration = Duration::from_millis(300);
/// It must be longer before a program has shown anything, since a runtime starts in silence.
pub const QUIET_AT_START: Duration = Duration::from_secs(2);
/// It may be shorter between two keys of a step.
pub const QUIET_BETWEEN_KEYS: Duration = Duration::from_millis(30);
/// A calm of this length overrules a program that seems not to be reading.
pub const LONG_QUIET: Duration = Duration::from_secs(1);
/// A program that ticks may take this long to see that no more follows an Esc.
pub const AFTER_ESC: Duration = Duration::from_millis(1600);
/// A program gets this long for each answer once its timers have been given up on.
pub const GRACE: Duration = Duration::from_millis(50);

/// Up to this, a timeout is short enough to wait out even when it is probably of no account.
pub const SHORT: Duration = Duration::from_millis(350);
/// An event loop shows only its nearest timer, so one that is this near may hide another.
pub const MAY_HIDE_ANOTHER: Duration = Duration::from_millis(1100);
/// Two deadlines this close are one timer that was interrupted.
pub const SAME_DEADLINE: Duration = Duration::from_millis(15);
/// A program's own short timer is not taken for a tick before the calm has lasted this long.
pub const SHORTEST_CALM: Duration = Duration::from_millis(100);

/// A program that stays busy gets the answers to its queries after this time.
pub const LONGEST_HOLD: Duration = Duration::from_millis(400);
/// A finished screen is watched for this long where work may hide.
pub const LATE_WORK_WATCH: Duration = Duration::from_millis(1100);
pub const BETWEEN_LATE_LOOKS: Duration = Duration::from_millis(10);

/// No program gives a person less time than this for the next key of a chord.
pub const SHORTEST_CHORD_TIMER: Duration = Duration::from_millis(100);
/// Where the system does not show whether a service sleeps, this much silence stands for that.
pub const QUIET_HELPER: Duration = Duration::from_millis(500);

/// Tells how long to leave a helper alone that has been waited for so long. Its end wakes the run anyway.
pub fn nap_for_a_helper(waited: Duration) -> Duration {
    (waited / 32).clamp(Duration::from_micros(500), Duration::from_millis(50))
}
