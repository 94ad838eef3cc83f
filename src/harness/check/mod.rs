//! Checks sessions: `judge` decides, `write` stores what follows from that, and `Checker` does both.

mod checker;
pub mod judge;
pub mod leniency;
mod outcome;
pub mod portability;
mod restyle;
pub mod secrets;
mod spaceless_notes;
mod write;

pub use checker::{Checked, Checker, Options, Screens, Subject};
pub use outcome::{Breakdown, Disagreement, LastScreen, Mismatch, Oddity, Outcome, Spot, Verdict};
pub use restyle::Restyle;
pub use write::Written;
