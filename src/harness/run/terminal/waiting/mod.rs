//! The whole rule for when a program is waiting. There is no I/O here, and no clock: each
//! observation brings the program's time with it.

mod goal;
mod late_work;
mod pace;
mod passage;
#[cfg(test)]
mod passage_tests;
pub mod patience;
mod policy;
mod prompt;
#[cfg(test)]
mod tests;
mod timers;

pub use goal::{Before, Skips, WaitGoal};
pub use late_work::{FrameWatch, LateWork, Watched};
pub use pace::Pace;
pub use passage::{Move, Passage, is_polling};
pub use policy::{Decision, Observation, WaitPolicy};
pub use prompt::{Asked, Response, Shown, ends_like_a_prompt};
