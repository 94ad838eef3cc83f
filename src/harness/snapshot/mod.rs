//! Goldens: their text, their files, and when they are written.

pub mod golden;
pub mod store;
pub mod update;
