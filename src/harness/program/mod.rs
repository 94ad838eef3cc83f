//! The public shape of a program that runs in memory: what it is given and what it returns.

mod context;
mod streams;

pub use context::{Context, Function, Kind, Program, Status};
pub use streams::{Input, MemoryTerminal, Output};
