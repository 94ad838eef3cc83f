//! Goldens: their text, their files, and when they are written.

pub mod cargo_insta;
pub mod golden;
pub mod header;
pub mod store;
pub mod update;
