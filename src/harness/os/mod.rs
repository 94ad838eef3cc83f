//! All that differs by system or by processor, and all that is `unsafe`.

mod activity;
#[cfg_attr(not(unix), path = "not_unix/background.rs")]
pub mod background;
mod bounds;
#[cfg(unix)]
pub mod clock;
pub mod confinement;
pub mod exit_guard;
pub mod identity;
#[cfg(unix)]
mod ledger;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux;
pub mod open_files;
#[cfg(unix)]
mod plain_unix;
#[cfg(unix)]
pub mod port;
pub mod priority;
#[cfg_attr(not(unix), path = "not_unix/private_socket.rs")]
pub mod private_socket;
#[cfg(unix)]
pub mod probe;
#[cfg(unix)]
mod process;
#[cfg(unix)]
pub mod pty;
#[cfg_attr(not(unix), path = "not_unix/raw_terminal.rs")]
pub mod raw_terminal;
mod signal_names;
pub mod signals;
#[cfg_attr(not(unix), path = "not_unix/supervisor.rs")]
pub mod supervisor;
#[cfg(unix)]
pub mod system;
#[cfg(unix)]
pub mod temp_folder;

pub use activity::{Activity, Owner, State, Timer};
pub use signal_names::Signal;

pub const IS_WINDOWS: bool = cfg!(windows);
/// A locale with UTF-8 that the system is sure to have.
pub const LOCALE: &str = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };
/// A program finds these in the place of the caller's own.
pub const USER: &str = "user";
pub const HOST: &str = "localhost";
#[cfg(unix)]
pub const SHELL: &str = "/bin/sh";
