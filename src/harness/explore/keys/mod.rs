//! Invents steps of keys. A `Walker` chooses each by the window, and by what the `Atlas` of all
//! earlier walks says of windows of that shape.

mod aptness;
mod atlas;
mod forbidden;
mod moves;
mod offers;
mod pace;
mod shape;
mod stance;
mod walk;
mod walker;
mod weights;

pub use atlas::Atlas;
pub use forbidden::Forbidden;
pub use shape::News;
pub use walk::{Walk, WatchedScript};
pub use walker::{Purpose, Walker};
