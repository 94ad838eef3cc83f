//! Generated sessions: to tell two programs apart, and to find what a corpus lacks.

mod answers;
mod catalog;
mod chooser;
mod classifier;
pub mod compare;
pub mod coverage;
pub mod difference;
pub mod finding;
mod generate;
mod hints;
mod message;
mod model;
mod numbers;
mod prompt;
pub mod proposal;
mod shrink;
mod steps;
pub mod trials;
mod turns;
mod vocabulary;
