//! A person at the runner's own terminal, typing lines or pressing keys.

#[cfg(unix)]
mod key_recorder;
#[cfg(unix)]
pub mod keyboard;
mod line_recorder;
#[cfg(unix)]
mod painter;

use std::io::{self, IsTerminal};

#[cfg(unix)]
pub use key_recorder::KeyRecorder;
pub use line_recorder::LineRecorder;

/// Whether a person is at a terminal that can move its cursor.
pub fn has_capable_terminal() -> bool {
    let is_dumb =
        std::env::var("TERM").is_ok_and(|term| ["dumb", "cons25", "emacs"].contains(&&*term));
    !is_dumb && io::stdin().is_terminal()
}
