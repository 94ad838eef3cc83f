//! A person at the runner's own terminal, typing lines or pressing keys.

mod key_recorder;
pub mod keyboard;
mod line_recorder;
mod painter;
mod strokes;

use std::io::{self, IsTerminal};

use crate::harness::os::raw_terminal;
pub use key_recorder::KeyRecorder;
pub use line_recorder::LineRecorder;

/// Whether a person is at a terminal that can move its cursor.
pub fn has_capable_terminal() -> bool {
    let is_dumb =
        std::env::var("TERM").is_ok_and(|term| ["dumb", "cons25", "emacs"].contains(&&*term));
    !is_dumb && io::stdin().is_terminal()
}

/// Whether that terminal can also be made to pass on single keys.
pub fn can_press_keys() -> bool {
    raw_terminal::IS_AVAILABLE && has_capable_terminal()
}
