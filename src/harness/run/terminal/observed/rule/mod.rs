//! The whole rule for when a program without the clock is waiting. There is no I/O here: each
//! observation brings its time with it.
//!
//! A *calm* is a time in which the screen stays the same. A *tick* is a timer that has fired and been
//! set again with about the same timeout during a calm.

mod asking;
mod goal;
mod late_work;
mod pace;
pub mod patience;
mod policy;
#[cfg(test)]
mod tests;
mod timers;

pub use asking::{Asked, Shown};
pub use goal::{Before, Skips, WaitGoal};
pub use late_work::{FrameWatch, LateWork, WatchResult};
pub use pace::Pace;
pub use policy::{Decision, Observation, WaitPolicy};
