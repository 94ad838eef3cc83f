//! Generated sessions: to tell two programs apart, and to find what a corpus lacks.

mod answers;
pub mod compare;
pub mod coverage;
mod generate;
mod message;
mod model;
pub mod proposal;
mod shrink;
mod steps;
pub mod trials;
