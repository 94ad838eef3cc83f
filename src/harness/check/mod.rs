//! Checks sessions: `judge` decides, `write` stores what follows from that, and `Checker` does both.

mod checker;
pub mod judge;
pub mod leniency;
mod outcome;
pub mod portability;
mod restyle;
#[cfg(feature = "cli")]
pub mod revised;
mod screens;
pub mod secrets;
mod spaceless_notes;
mod write;

pub use checker::{Checked, Checker, Options, Subject};
pub use outcome::{
    Alteration, Breakdown, Disagreement, LastScreen, Mismatch, Oddity, Outcome, Revised, Spot,
    Verdict,
};
pub use restyle::Restyle;
pub use screens::{Screens, Step};
pub use write::Written;
