//! The way to keep a run from the files, processes and servers outside it.

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod impossible;

pub use super::bounds::{Bounds, Denial};
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub use super::linux::confinement::{Confinement, Restrictions};
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub use impossible::{Confinement, Restrictions};
