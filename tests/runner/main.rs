//! The harness as its users meet it: through the binaries, on scratch projects.
#![cfg(unix)]

mod cargo_tests;
mod commands;
mod compare;
mod config;
mod explore;
mod files;
mod goldens;
mod layout;
mod memory;
mod project;
#[cfg(target_os = "linux")]
mod release;
mod reports;
#[cfg(target_os = "linux")]
mod terminal;
