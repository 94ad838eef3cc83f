//! Generated sessions: to tell two programs apart, and to find what a corpus lacks.

mod answers;
mod catalog;
pub mod compare;
pub mod coverage;
pub mod difference;
mod generate;
mod hints;
mod message;
mod model;
mod numbers;
pub mod proposal;
mod shrink;
mod steps;
pub mod trials;
mod turns;
