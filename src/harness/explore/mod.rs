//! Generated sessions: to tell two programs apart, and to find what a corpus lacks.
//!
//! `generate` invents lines and `keys` steps, and `generators` puts the two behind one trait. `compare`
//! and `coverage` judge the runs, and `shrink` shortens what they find. They know a run of lines by
//! what `reading` makes of it.

pub mod budget;
pub mod compare;
pub mod confining;
pub mod coverage;
mod generate;
pub mod generators;
pub mod keys;
mod reading;
mod shrink;
mod trial;
pub mod trials;
