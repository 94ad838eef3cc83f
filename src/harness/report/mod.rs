//! Outcomes as text for people and for machines.

pub mod failure;
#[cfg(feature = "cli")]
pub mod json;
#[cfg(feature = "cli")]
pub mod junit;
pub mod paint;
#[cfg(feature = "cli")]
pub mod summary;
