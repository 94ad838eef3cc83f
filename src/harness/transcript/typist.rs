//! Whoever gives a program its lines: a `.in` file, a person recording, or the generator.

use super::{Echo, Transcript};

pub trait Typist: Send {
    /// The line to type now, without its LF, or `None` for the end of input.
    fn next_line(&mut self, so_far: &Transcript, echo: Echo) -> Option<&str>;

    /// Sees the output each time it grows.
    fn watch(&mut self, _so_far: &Transcript) {}

    /// Sees the final output, and says how many lines were left over.
    fn finish(&mut self, _run: &Transcript) -> usize {
        0
    }
}
