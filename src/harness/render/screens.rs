//! The screen of a run at each moment in turn: as the run has kept it, or by playing its output again.

use std::time::{Duration, Instant};

use crate::harness::screen::{Emulator, Shot, Shots, Size};
use crate::harness::support::error::OrBug;
use crate::harness::transcript::{Broken, Medium};

/// A broken run has no golden, so no more than these are spent on what it printed last.
const TIME_FOR_A_FLOOD: Duration = Duration::from_millis(500);
const SPANS_OF_A_FLOOD: usize = 100_000;

/// Places are in the output, and must not fall from one call to the next.
pub trait Screens {
    fn at(&mut self, place: usize) -> Result<Shot, Broken>;
    fn resize_at(&mut self, place: usize, size: Size) -> Result<(), Broken>;
    fn at_end(&mut self) -> Result<Shot, Broken>;
}

pub struct Replay<'a> {
    emulator: Emulator,
    output: &'a [u8],
    medium: Medium,
    is_broken: bool,
    /// How much of the output the emulator has had.
    fed: usize,
    pub has_skipped: bool,
}

impl Screens for Shots {
    fn at(&mut self, place: usize) -> Result<Shot, Broken> {
        Ok(self.take(place).or_bug()?)
    }

    fn resize_at(&mut self, _: usize, _: Size) -> Result<(), Broken> {
        Ok(())
    }

    fn at_end(&mut self) -> Result<Shot, Broken> {
        Ok(self.take_last().or_bug()?)
    }
}

impl Screens for Replay<'_> {
    fn at(&mut self, place: usize) -> Result<Shot, Broken> {
        self.feed_to(place)?;
        Ok(Shot { scrolled: self.emulator.take_scrolled(), window: self.emulator.window() })
    }

    fn resize_at(&mut self, place: usize, size: Size) -> Result<(), Broken> {
        self.feed_to(place)?;
        self.emulator.resize(size);
        Ok(())
    }

    fn at_end(&mut self) -> Result<Shot, Broken> {
        if self.is_broken {
            self.skim()?;
        }
        self.at(self.output.len())
    }
}

impl<'a> Replay<'a> {
    pub fn new(emulator: Emulator, output: &'a [u8], medium: Medium, is_broken: bool) -> Self {
        Self { emulator, output, medium, is_broken, fed: 0, has_skipped: false }
    }

    fn feed_to(&mut self, place: usize) -> Result<(), Broken> {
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

#[cfg(all(test, feature = "screen"))]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::render::samples::ANY_OUTPUT;
    use crate::harness::screen::{TerminalModel, Window};
    use crate::harness::support::edition::Edition;

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(300))]

        #[test]
        fn the_shots_of_a_run_are_what_a_replay_gives(
            steps in prop::collection::vec((prop::collection::vec(ANY_OUTPUT, 0..12), prop::option::of((2..12u16, 2..6u16))), 1..6),
            asked_for in 0..6usize,
        ) {
            let size = Size { columns: 8, rows: 3 };
            let mut model = TerminalModel::new(Emulator::new(size, Edition::LATEST).ok());
            prop_assert_eq!(&*model.window().unwrap(), &Window::blank(size));
            let mut output = Vec::new();
            let mut moments = Vec::new();
            for (pieces, resize) in steps {
                let resize = resize.map(|(columns, rows)| Size { columns, rows });
                output.extend(pieces.concat().bytes());
                pieces.iter().for_each(|piece| model.show(piece.as_bytes()).unwrap());
                resize.into_iter().for_each(|size| model.resize(size));
                model.take_shot(output.len());
                moments.push((output.len(), resize));
            }
            let all_of = |screens: &mut dyn Screens| {
                let mut shots = Vec::new();
                for (index, &(place, resize)) in moments.iter().enumerate() {
                    resize.into_iter().for_each(|size| screens.resize_at(place, size).unwrap());
                    if index < asked_for.min(moments.len() - 1) {
                        shots.push(screens.at(place).unwrap());
                    }
                }
                shots.push(screens.at_end().unwrap());
                shots.into_iter().map(|shot| (shot.scrolled, shot.window)).collect::<Vec<_>>()
            };
            let mut replay = Replay::new(Emulator::new(size, Edition::LATEST).unwrap(), &output, Medium::Terminal, false);
            prop_assert_eq!(all_of(&mut model.shots.unwrap()), all_of(&mut replay));
        }
    }
}
