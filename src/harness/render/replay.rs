//! Plays a transcript's output into an emulator again, up to each moment in turn.

use std::time::{Duration, Instant};

use super::Styles;
use super::filters::Filters;
use crate::harness::screen::{Emulator, Size};
use crate::harness::transcript::{Broken, Medium};

/// A broken run has no golden, so no more than these are spent on what it printed last.
const TIME_FOR_A_FLOOD: Duration = Duration::from_millis(500);
const SPANS_OF_A_FLOOD: usize = 100_000;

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
    pub has_skipped: bool,
}

impl Replay<'_> {
    pub fn feed_to(&mut self, place: usize) -> Result<(), Broken> {
        let output = &self.output[self.fed..place];
        self.fed = place;
        if self.medium == Medium::Terminal {
            return Ok(self.emulator.feed(output)?);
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
        if self.is_broken {
            self.skim()?;
        }
        self.feed_to(self.output.len())
    }

    /// Leaves only the very end to be fed. What there is no time for is passed over.
    fn skim(&mut self) -> Result<(), Broken> {
        self.emulator.limit_scrolled_spans(SPANS_OF_A_FLOOD);
        let piece = self.emulator.quick_amount();
        let last_piece = self.output.len().saturating_sub(piece);
        let started = Instant::now();
        while self.fed < last_piece && started.elapsed() < TIME_FOR_A_FLOOD {
            self.feed_to(last_piece.min(self.fed + piece))?;
        }
        self.has_skipped = self.fed < last_piece;
        self.fed = self.fed.max(last_piece);
        Ok(())
    }
}
