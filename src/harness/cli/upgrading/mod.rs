//! The parts of `upgrade`: what the latest edition makes of each session, and which keys that needs.

mod news;
mod settings;
mod trial;

pub use settings::changed_settings;
pub use trial::{GoldenMove, Prospect, Tried, in_edition, try_all};
