//! A terminal's screen: output goes in, and rows of styled text come out. There is no I/O here.

#[cfg(feature = "screen")]
mod cells;
#[cfg(feature = "screen")]
mod emulator;
#[cfg(not(feature = "screen"))]
#[path = "left_out.rs"]
mod emulator;
#[cfg(feature = "screen")]
mod handler;
pub mod key;
#[cfg(feature = "screen")]
mod margins;
mod size;
#[cfg(feature = "screen")]
mod terminal;
#[cfg(all(test, feature = "screen"))]
mod tests;
#[cfg(feature = "screen")]
mod unparsed;
mod window;

pub use emulator::Emulator;
pub use key::{Code, CursorKeys, Key, Modifiers};
pub use size::Size;
pub use window::{Cursor, Row, Span, Window, ends_like_a_prompt};

/// What becomes of the rows that scroll off the top of the window.
#[derive(Clone, Copy, PartialEq)]
pub enum Scrollback {
    Kept,
    OnlyCounted,
}

/// More has been shown than the emulator will hold.
#[derive(Debug)]
pub struct Overflow;
