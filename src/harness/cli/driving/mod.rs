//! The protocol by which other programs drive a live one, and its two ways in: the streams of
//! `drive`, and the socket that the commands for a shell use.

mod answer;
mod corpus;
mod driver;
mod request;
mod saving;
mod serving;
mod settings;
mod shell;
mod sweeper;

pub use serving::{serve_socket, serve_streams};
pub use settings::{Json, fields_of_settings};
pub use shell::{Remote, Which};
pub use sweeper::sweep;
