//! The way to ask a system what a program's processes are waiting for.

use super::pty::Pty;
use super::{Activity, State};

pub trait Probe {
    fn look(&mut self, pty: &Pty) -> Activity;

    /// Takes in the descendants of a helper's supervisor too.
    fn add_helper(&mut self, _supervisor: u32) {}
}

/// The probe of a system that does not say what its processes wait for.
pub struct Blind;

impl Probe for Blind {
    fn look(&mut self, _: &Pty) -> Activity {
        Activity::of(State::Unknown)
    }
}
