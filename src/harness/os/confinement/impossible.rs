//! For a system on which no run can be confined. These types have no values.

use std::io;

use crate::harness::os::bounds::{Bounds, Denial, impossible};
use crate::harness::support::error::Result;

const CAUSE: &str = "this system has no way to do that";

#[derive(Clone)]
pub enum Confinement {}

pub enum Restrictions {}

impl Confinement {
    pub fn new(_: Bounds) -> Result<Self> {
        Err(impossible(CAUSE))
    }

    pub fn check_possible() -> Result<()> {
        Err(impossible(CAUSE))
    }

    pub fn start_thread(&self, _: std::thread::Builder, _: impl FnOnce()) -> Result<()> {
        match *self {}
    }

    pub fn restrictions(&self, _: bool, _: bool) -> io::Result<Restrictions> {
        match *self {}
    }

    pub fn admit(&self, _: u32) {}

    pub fn listen<T>(&self, _: T) -> io::Result<()> {
        match *self {}
    }

    pub fn take_denials(&self) -> Vec<Denial> {
        match *self {}
    }

    pub fn dismiss(&self, _: u32) {}

    pub fn clear_up(&self) {}
}

impl Restrictions {
    pub const FLAGS_OF_HAND_OVER: i32 = 0;

    pub fn bound_files(&mut self) -> io::Result<()> {
        match *self {}
    }

    #[cfg(unix)]
    pub fn hold_calls(&self) -> io::Result<Option<std::os::fd::OwnedFd>> {
        match *self {}
    }
}
