//! Every length of time in the rule under the clock. Each is the program's own, unless it says so.

use std::time::Duration;

/// A program that is not ready after this much time never will be.
pub const LONGEST_STEP: Duration = Duration::from_secs(24 * 3600);
/// It then still gets this much real time, in which something outside may wake it.
pub const LAST_CHANCE: Duration = Duration::from_millis(500);
/// No more real time than this passes between two looks.
pub const BETWEEN_LOOKS: Duration = Duration::from_millis(2);
/// This passes between a lone Esc and the next key, as ncurses and Vim wait a second for more.
pub const AFTER_LONE_ESC: Duration = Duration::from_millis(1100);
/// This passes between the parts of a drag, as ncurses takes a quicker release for a click.
pub const HELD_IN_A_DRAG: Duration = Duration::from_millis(200);
/// One look for a key makes a program one that polls, if it sleeps no longer than this afterwards.
pub const LONGEST_POLL: Duration = Duration::from_secs(1);
/// A program that draws at its timers has shown a key after so long.
pub const TIME_TO_DRAW: Duration = Duration::from_millis(100);
/// A program that reads gets this long to show its `prompt`.
pub const FOR_A_PROMPT: Duration = Duration::from_secs(5);
/// Bytes that do not complete a line never show as having arrived, so their arrival is awaited for
/// no more real time than this.
pub const LONGEST_HAND_OVER: Duration = Duration::from_millis(50);
