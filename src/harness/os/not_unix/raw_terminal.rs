//! Stands for the runner's own terminal where that cannot be made to pass on single keys.

use std::time::Duration;

use crate::harness::screen::Size;
use crate::harness::support::error::{Error, Result};

pub const IS_AVAILABLE: bool = false;

pub enum RawTerminal {}

impl RawTerminal {
    pub fn enter() -> Result<Self> {
        Err(Error::bug())
    }

    pub fn draw(&self, _: &str) {}

    pub fn set_modes(&self, _: &str, _: String) {}

    pub fn has_input_within(&self, _: Duration) -> bool {
        match *self {}
    }

    pub fn read(&self, _: usize) -> Vec<u8> {
        match *self {}
    }
}

pub fn size() -> Option<Size> {
    None
}

pub fn without_echo<T>(read: impl FnOnce() -> T) -> T {
    read()
}
