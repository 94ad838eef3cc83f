//! Generated sessions: to tell two programs apart, and to find what a corpus lacks.

mod answers;
pub mod compare;
mod generate;
pub mod lab;
mod message;
mod model;
mod shrink;
mod steps;
pub mod survey;
