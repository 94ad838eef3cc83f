//! The short form in which edition 2 stores frames: after the first, only what has changed.
//!
//! A golden passes only if it is byte for byte what a run gives. So every choice that the writer
//! makes, and each of its numbers, is part of the released format.

mod change;
mod edits;
mod letters;
mod moves;
mod reader;
mod styles;
#[cfg(test)]
mod tests;
mod writer;

pub use writer::ShortFrames;
