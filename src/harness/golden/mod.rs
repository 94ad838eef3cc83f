//! Goldens: their text, their files under `snapshots/`, and the rules for writing those.

pub mod cargo_insta;
mod header;
pub mod inventory;
mod moves;
pub mod ownership;
pub mod store;
mod text;
mod update;

pub use moves::Moves;
pub use text::GoldenText;
pub use update::Update;
