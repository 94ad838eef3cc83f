//! What the user wrote: the root with its paths, the session files, and their settings.

pub mod config;
pub mod discover;
pub mod header;
pub mod keys_file;
pub mod names;
mod other_program;
pub mod placeholders;
mod resolve;
mod root;
pub mod script;
mod session;
pub mod walk;

pub use other_program::OtherProgram;
pub use resolve::Resolver;
pub use root::{GoldenKind, Root};
pub use script::Script;
pub use session::Session;
