//! Plays a transcript's output into an emulator again, up to each moment in turn.

use super::Styles;
use super::filters::Filters;
use crate::harness::screen::Emulator;
use crate::harness::transcript::{Broken, Medium, Size};

pub struct Replay<'a> {
    pub emulator: Emulator,
    /// Of the window at the start.
    pub size: Size,
    pub styles: Styles,
    pub filters: &'a Filters<'a>,
    pub is_broken: bool,
    pub output: &'a [u8],
    pub medium: Medium,
    /// How much of the output the emulator has had.
    pub fed: usize,
}

impl Replay<'_> {
    pub fn feed_to(&mut self, place: usize) -> Result<(), Broken> {
        let output = &self.output[self.fed..place];
        self.fed = place;
        if self.medium == Medium::Terminal {
            return self.emulator.feed(output);
        }
        // A terminal's driver puts CR before LF, and in memory there is none.
        for line in output.split_inclusive(|&byte| byte == b'\n') {
            self.emulator.feed(line)?;
            if line.ends_with(b"\n") {
                self.emulator.feed(b"\r")?;
            }
        }
        Ok(())
    }

    pub fn feed_to_end(&mut self) -> Result<(), Broken> {
        self.feed_to(self.output.len())
    }
}
