//! Outcomes as text for people and for machines.

pub mod failure;
#[cfg(feature = "cli")]
pub mod json;
#[cfg(feature = "cli")]
pub mod junit;
pub mod paint;
#[cfg(feature = "cli")]
pub mod summary;

/// Said of sessions in which a line was typed without knowing that the program was waiting.
pub const GUESSED: &str = "the timing was a guess: the system did not show that the program was waiting, \
    so lines were typed after a pause. To make it exact and quick, set `prompt` in session.toml \
    to match the end of every prompt, like prompt = '[>:] $'";
