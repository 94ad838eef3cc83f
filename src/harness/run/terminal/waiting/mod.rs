//! Decides when a program is waiting, from what the system shows of it. There is no I/O here, and
//! no clock: each look brings its own time.

mod pace;
mod policy;
mod sight;
#[cfg(test)]
mod tests;
mod timers;

pub use pace::Pace;
pub use policy::{Before, Decision, Look, Shown, WaitPolicy, Want};
pub use sight::{Owner, Sight, State, Timer};
