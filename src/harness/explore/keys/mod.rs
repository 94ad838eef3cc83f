//! Invents steps of keys.
//!
//! A `Witness` reads each window of a run into a `Sight`: its `shape`, its `offers`, its `fields` and
//! the `stance` of its selection. The `Atlas` keeps the ways to what all earlier walks have seen, and
//! their `experience` of each move.
//!
//! A `Walker` drives one run. Its `course` decides which moves suit an `occasion`: those of some
//! `tactics`, or any, by their `weights`. Its `pace` decides how much time follows each.

mod aftermath;
mod atlas;
mod course;
mod experience;
mod fields;
mod forbidden;
mod moves;
mod occasion;
mod offers;
mod pace;
mod shape;
mod stance;
mod tactics;
mod walk;
mod walker;
mod weights;

pub use atlas::Atlas;
pub use course::{FIRST_ROUND, ROUND};
pub use forbidden::Forbidden;
pub use shape::News;
pub use walk::{Walk, WatchedScript};
pub use walker::{Purpose, Walker};
