//! Generated sessions: to tell two programs apart, and to find what a corpus lacks.
//!
//! `generate` invents input, `compare` and `coverage` judge the runs, and `shrink` shortens what
//! they find. All of them know a run by what `reading` makes of it.

pub mod compare;
pub mod coverage;
mod generate;
mod reading;
mod shrink;
pub mod trials;
