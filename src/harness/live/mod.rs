//! A running program whose owner chooses each step by what it sees. A test in Rust holds one as a
//! `Terminal`, and the protocol holds its `Conversation`.

mod builder;
mod call;
mod conversation;
mod failure;
mod picture;
mod screen;
mod terminal;

pub use builder::TerminalBuilder;
pub use call::{Call, keys_that_type};
pub use conversation::{Conversation, Terms};
pub use failure::{Failure, FailureKind};
pub use screen::{Cell, Colour, Screen};
pub use terminal::{Finished, Terminal};
