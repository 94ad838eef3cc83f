//! Outcomes as text for people and for machines. Each reporter only listens to `events`.

#[cfg(feature = "cli")]
pub mod comparison;
#[cfg(feature = "cli")]
mod console;
#[cfg(feature = "cli")]
mod destination;
#[cfg(feature = "cli")]
mod drawing;
#[cfg(feature = "cli")]
pub mod events;
mod explanation;
pub mod failure;
#[cfg(feature = "cli")]
pub mod film;
#[cfg(feature = "cli")]
mod format;
#[cfg(feature = "cli")]
pub mod found;
pub mod groups;
#[cfg(feature = "cli")]
mod html;
#[cfg(feature = "cli")]
mod json;
#[cfg(feature = "cli")]
mod junit;
#[cfg(feature = "cli")]
mod markdown;
#[cfg(feature = "cli")]
mod next_step;
pub mod paint;
#[cfg(feature = "cli")]
mod progress;
#[cfg(feature = "cli")]
mod text;
mod viewpoint;

pub use explanation::{Evidence, Explanation, Sides};
pub use viewpoint::Viewpoint;
#[cfg(feature = "cli")]
pub use {
    console::Console,
    destination::Destination,
    format::Format,
    next_step::NextStep,
    progress::{ProgressReporter, SearchProgress},
    text::{Listing, TextReporter},
};
