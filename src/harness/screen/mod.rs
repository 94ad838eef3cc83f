//! A terminal with no I/O: its keys, its modes, and the screen that it makes of output.

mod background;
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
#[cfg(feature = "screen")]
mod images;
pub mod input;
#[cfg(feature = "screen")]
mod kitty_images;
#[cfg(feature = "screen")]
mod margins;
mod model;
mod modes;
#[cfg(feature = "screen")]
mod observer;
#[cfg(any(feature = "screen", feature = "cli"))]
pub mod palette;
mod places;
#[cfg(feature = "screen")]
mod rare;
mod shots;
mod size;
#[cfg_attr(not(all(feature = "screen", feature = "cli")), allow(dead_code))]
pub mod tag;
#[cfg(feature = "screen")]
mod terminal;
#[cfg(all(test, feature = "screen"))]
mod tests;
#[cfg(feature = "screen")]
mod unparsed;
mod window;

pub use background::Background;
pub use discipline::echo_of;
pub use emulator::Emulator;
pub use extras::{Extras, Leftover, Setting};
pub use input::{Code, Key, Modifiers, Point, Wishes};
pub use model::TerminalModel;
pub use modes::{Control, END, Echo, Modes, SignalKey};
pub use shots::{Scrolled, Shot, Shots};
pub use size::Size;
pub use window::{Cursor, Row, Span, Window};

/// More has been shown than the emulator will hold.
#[derive(Debug)]
pub struct Overflow;
