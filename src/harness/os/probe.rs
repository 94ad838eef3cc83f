//! The way to ask a system what a program's processes are waiting for.

use super::pty::Pty;
use super::supervisor::Supervisor;
use super::{Activity, State};

pub trait Probe {
    fn look(&mut self, pty: &Pty) -> Activity;

    /// The name of the process that has run the longest.
    fn busiest_process(&self) -> Option<String> {
        None
    }
}

/// For a system that does not say.
struct Blind;

impl Probe for Blind {
    fn look(&mut self, _: &Pty) -> Activity {
        Activity::of(State::Unknown)
    }
}

/// The best that this system has, for the descendants of `supervisor`.
#[allow(unused_variables, reason = "some systems have no probe to give it to")]
pub fn watching(supervisor: &Supervisor) -> Box<dyn Probe> {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    if let Some(probe) = super::linux::ProcProbe::new(supervisor) {
        return Box::new(probe);
    }
    Box::new(Blind)
}
