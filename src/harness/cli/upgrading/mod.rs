//! The parts of `upgrade`: what edition 2 makes of each session, and which keys that needs.

mod news;
mod settings;
mod trial;

pub use settings::changed_settings;
pub use trial::{Move, Prospect, Tried, try_all};
