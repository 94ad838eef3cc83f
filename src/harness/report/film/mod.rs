//! A session as a moving picture: a still for each step, drawn from the golden and from nothing else.

pub mod cast;
mod glyphs;
mod lines;
pub mod svg;

use std::ops::RangeInclusive;
use std::time::Duration;

use super::drawing::{Look, windows_of};
use crate::harness::check::{Screens, Step};
use crate::harness::screen::{Point, Size};
use crate::harness::transcript::Form;
use glyphs::Glyph;

/// A still stays for the program's time until the next, but can be read, and an hour is not sat through.
const STAYS: RangeInclusive<Duration> = Duration::from_millis(500)..=Duration::from_secs(3);
const STAY_WITHOUT_A_CLOCK: Duration = Duration::from_millis(1500);

pub struct Film<'a> {
    screens: &'a Screens,
    /// Lines are shown in a window of this size. Frames have their own.
    size_for_lines: Option<Size>,
    numbers: RangeInclusive<usize>,
}

/// The window after one step.
struct Still<'a> {
    size: Size,
    /// No row is wider than the window. Blank ones at the bottom may be missing.
    rows: &'a [Vec<Glyph>],
    title: &'a str,
    look: &'a Look,
    /// The keys or the line that led to it. It is empty at the start.
    typed: &'a str,
    mouse: &'a [Point],
    stay: Duration,
}

impl<'a> Film<'a> {
    /// `screen` is the size of the session's window, if it has one.
    pub fn of(screens: &'a Screens, screen: Option<Size>) -> Self {
        let size_for_lines = (screens.form != Form::Frames)
            .then(|| screen.unwrap_or_else(|| lines::size_that_fits(screens)));
        let first = usize::from(screens.begins_included).min(screens.last_number());
        Self { screens, size_for_lines, numbers: first..=screens.last_number() }
    }

    /// The numbers of its steps. The start is 0.
    pub fn numbers(&self) -> RangeInclusive<usize> {
        self.numbers.clone()
    }

    pub fn only(self, number: usize) -> Self {
        Self { numbers: number..=number, ..self }
    }

    fn steps(&self) -> &[Step] {
        &self.screens.steps[self.numbers()]
    }

    fn size_of(&self, step: &Step) -> Size {
        self.size_for_lines.unwrap_or(step.size)
    }

    fn stay_of(&self, number: usize) -> Duration {
        let time_of = |number: usize| self.screens.steps[number].time;
        if number == *self.numbers.end() {
            return *STAYS.end();
        }
        let passed =
            time_of(number).zip(time_of(number + 1)).map(|(now, next)| next.saturating_sub(now));
        passed.map_or(STAY_WITHOUT_A_CLOCK, |passed| passed.clamp(*STAYS.start(), *STAYS.end()))
    }

    /// Only one still is in memory at a time.
    fn play(&self, mut draw: impl FnMut(&Still)) {
        let mut show =
            |number: usize, rows: &[Vec<Glyph>], title: &str, look: &Look, typed: &str| {
                let step = &self.screens.steps[number];
                let (size, stay) = (self.size_of(step), self.stay_of(number));
                draw(&Still { size, rows, title, look, typed, mouse: &step.mouse, stay });
            };
        if let Some(size) = self.size_for_lines {
            let look = Look::of_transcript(&self.screens.new);
            return lines::play(self.screens, size, |number, rows| {
                if self.numbers.contains(&number) {
                    let typed = self.screens.steps[number].line.as_deref();
                    show(number, rows, "", &look, typed.unwrap_or_default());
                }
            });
        }
        let windows = windows_of(&self.screens.new, "", Look::default());
        for (number, window) in windows.enumerate().filter(|(it, _)| self.numbers.contains(it)) {
            let size = self.screens.steps[number].size;
            let rows = glyphs::of_window(&window, size);
            show(number, &rows, window.title, &window.look, window.keys().unwrap_or_default());
        }
    }
}
