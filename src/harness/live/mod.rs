//! Tests as code: a test holds a running program, and chooses each step by what it sees.

mod builder;
mod conversation;
mod screen;
mod terminal;

pub use builder::TerminalBuilder;
pub use screen::{Cell, Colour, Screen};
pub use terminal::{Finished, Terminal};
