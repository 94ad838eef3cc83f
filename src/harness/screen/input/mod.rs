//! All that a terminal sends to a program, as bytes and back again.

pub mod decoding;
pub mod key;
mod modern_keys;
mod mouse;
mod wishes;

pub use key::{Code, CursorKeys, Key, Modifiers};
pub use mouse::{Button, Motion, MouseEvent, Point};
pub use wishes::{Encoding, Tracking, Wishes};

pub const PASTE_START: &str = "\x1b[200~";
pub const PASTE_END: &str = "\x1b[201~";
pub const FOCUS: &str = "\x1b[I";
pub const BLUR: &str = "\x1b[O";
