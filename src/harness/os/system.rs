//! Chooses the best probe and the clock that this system has, and tells what it shows of a process tree.
#![allow(unused_variables, unreachable_code, reason = "only some systems have a choice")]

use std::time::Duration;

use super::clock::{Clock, ClockSetup};
use super::confinement::Confinement;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
use super::linux::{proc, sockets};
use super::probe::{Blind, Probe};
use super::supervisor::{Failure, Supervisor};
use crate::harness::support::error::{Error, Result};

/// Gives a probe for the descendants of `supervisor`.
pub fn probe_for(supervisor: &Supervisor) -> Box<dyn Probe> {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    if let Some(probe) = super::linux::probe::ProcProbe::new(supervisor) {
        return Box::new(probe);
    }
    Box::new(Blind)
}

/// Whether a process of the program has a handler for SIGHUP. `None` means that the system does not say.
pub fn catches_hang_up(supervisor: &Supervisor) -> Option<bool> {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    if can_see_processes() {
        let program = proc::tree_of(supervisor.id()).into_iter().skip(1);
        return Some(
            program.map(proc::ThreadId::main_of).any(|it| proc::catches(it, libc::SIGHUP)),
        );
    }
    None
}

/// Whether a process below `supervisor` listens at `port`. `None` means that the system does not say.
pub fn listens(supervisor: &Supervisor, port: u16) -> Option<bool> {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    if can_see_processes() {
        return Some(sockets::listen_at(port, &proc::tree_of(supervisor.id())[1..]));
    }
    None
}

/// How much processor time the living processes below `supervisor` have used, as far as that is known.
pub fn processor_time(supervisor: &Supervisor) -> Duration {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    if can_see_processes() {
        return proc::processor_time_of(proc::tree_of(supervisor.id()).into_iter().skip(1));
    }
    Duration::ZERO
}

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
fn can_see_processes() -> bool {
    !super::plain_unix::is_plain_unix() && proc::can_be_trusted()
}

pub fn clock(
    setup: ClockSetup,
    confinement: Option<&Confinement>,
) -> Result<Box<dyn Clock>, Failure> {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    if !super::plain_unix::is_plain_unix() {
        return super::linux::clock::new(setup, confinement);
    }
    Err(Failure::NoClock(Error::new(
        "`clock` needs Linux on x86-64 or aarch64, with no emulator in between",
        "run these sessions in a Linux container or virtual machine, or set `clock = false`",
    )))
}
