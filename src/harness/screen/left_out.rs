//! Stands for the emulator in a build without the `screen` feature, where none can be made.

use super::{Background, Overflow, Row, Size, Window, Wishes};
use crate::harness::support::edition::Edition;
use crate::harness::support::error::{Error, Result};

pub enum Emulator {}

impl Emulator {
    pub fn new(_: Size, _: Edition) -> Result<Self> {
        Err(Error::new(
            "this session needs a screen, but session-runner was built without its emulator",
            r#"add features = ["screen"] to session-runner in Cargo.toml"#,
        ))
    }

    pub fn with_background(self, _: Background) -> Self {
        match self {}
    }

    pub fn feed(&mut self, _: &[u8]) -> Result<(), Overflow> {
        match *self {}
    }

    pub fn resize(&mut self, _: Size) {
        match *self {}
    }

    pub fn quick_amount(&self) -> usize {
        match *self {}
    }

    pub fn limit_scrolled_spans(&mut self, _: usize) {
        match *self {}
    }

    pub fn only_count_scrolled(&mut self) {
        match *self {}
    }

    pub fn take_replies(&mut self) -> Vec<u8> {
        match *self {}
    }

    pub fn take_scrolled(&mut self) -> Vec<Row> {
        match *self {}
    }

    pub fn wishes(&self) -> Wishes {
        match *self {}
    }

    pub fn size(&self) -> Size {
        match *self {}
    }

    pub fn window(&self) -> Window {
        match *self {}
    }
}
