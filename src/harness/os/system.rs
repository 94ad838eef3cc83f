//! Chooses the best probe and the clock that this system has.
#![allow(unused_variables, unreachable_code, reason = "only some systems have a choice")]

use super::clock::{Clock, ClockSetup, Failure};
use super::probe::{Blind, Probe};
use super::supervisor::{Startup, Supervisor};
use crate::harness::support::error::{Error, Result};

/// Gives a probe for the descendants of `supervisor`.
pub fn probe_for(supervisor: &Supervisor) -> Box<dyn Probe> {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    if let Some(probe) = super::linux::probe::ProcProbe::new(supervisor) {
        return Box::new(probe);
    }
    Box::new(Blind)
}

pub fn start_under_clock(
    program: &Startup,
    setup: ClockSetup,
) -> Result<(Supervisor, Box<dyn Clock>), Failure> {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    if !super::plain_unix::is_plain_unix() {
        return super::linux::clock::start(program, setup);
    }
    Err(Failure::NoClock(Error::new(
        "`clock` needs Linux on x86-64 or aarch64, with no emulator in between",
        "run these sessions in a Linux container or virtual machine, or set `clock = false`",
    )))
}
