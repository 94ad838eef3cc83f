//! A terminal with no I/O: its keys, its modes, and the screen that it makes of output.

#[cfg(feature = "screen")]
mod cells;
mod discipline;
#[cfg(feature = "screen")]
mod emulator;
#[cfg(not(feature = "screen"))]
#[path = "left_out.rs"]
mod emulator;
mod extras;
#[cfg(feature = "screen")]
mod handler;
pub mod input;
#[cfg(feature = "screen")]
mod margins;
mod model;
mod modes;
#[cfg(feature = "screen")]
mod observer;
mod places;
mod shots;
mod size;
#[cfg(feature = "screen")]
mod terminal;
#[cfg(all(test, feature = "screen"))]
mod tests;
#[cfg(feature = "screen")]
mod unparsed;
mod window;

pub use discipline::echo_of;
pub use emulator::Emulator;
pub use extras::{Extras, Leftover, Setting};
pub use input::{Code, Key, Modifiers, Point, Wishes};
pub use model::TerminalModel;
pub use modes::{Control, END, Echo, Modes, SignalKey};
pub use shots::{Shot, Shots};
pub use size::Size;
pub use window::{Cursor, Row, Span, Window};

/// More has been shown than the emulator will hold.
#[derive(Debug)]
pub struct Overflow;
