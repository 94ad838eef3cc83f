//! The files under `snapshots/`, and the rules for writing them.

pub mod cargo_insta;
mod file;
#[cfg(feature = "cli")]
pub mod history;
pub mod inventory;
mod moves;
pub mod ownership;
mod update;

pub use file::{Stored, StoredGolden, draft, load, read, remove_file, remove_pending, save};
pub use moves::Moves;
pub use update::Update;
