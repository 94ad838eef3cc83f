//! Plays a session of lines in a window that scrolls, and stops wherever a line was typed.

use std::collections::VecDeque;

use super::glyphs::{self, Glyph};
use crate::harness::check::Screens;
use crate::harness::golden::{Line, Mark};
use crate::harness::render::painted::PaintedRow;
use crate::harness::render::painting::Painting;
use crate::harness::report::drawing::Pen;
use crate::harness::screen::Size;
use crate::harness::support::widths;

const SMALLEST: Size = Size { columns: 40, rows: 4 };
const LARGEST: Size = Size { columns: 120, rows: 50 };

/// The rows that are in a window.
#[derive(Clone)]
struct Scroll {
    rows: VecDeque<Vec<Glyph>>,
    size: Size,
}

/// Chooses a window for a session that has none. It is high enough for the longest answer.
pub fn size_that_fits(screens: &Screens) -> Size {
    let painting = painting_of(screens);
    let row_of = |at: usize| painting.offsets.partition_point(|&start| start <= at);
    let stops = screens.steps.iter().map(|step| row_of(step.at)).chain([painting.rows.len()]);
    let stops: Vec<usize> = stops.collect();
    let highest = stops.windows(2).map(|pair| pair[1].saturating_sub(pair[0]) + 1).max();
    let rows = highest.unwrap_or(0).max(painting.rows.len().min(Size::USUAL.rows.into()));
    let columns = painting.rows.iter().map(|row| widths::of_text(&row.text) + 1).max().unwrap_or(0);
    let within =
        |wanted: usize, least: u16, most: u16| wanted.try_into().unwrap_or(most).clamp(least, most);
    Size {
        columns: within(columns, SMALLEST.columns, LARGEST.columns),
        rows: within(rows, SMALLEST.rows, LARGEST.rows),
    }
}

/// Gives `show` the number of each step, and the rows of the window after it.
pub fn play(screens: &Screens, size: Size, mut show: impl FnMut(usize, &[Vec<Glyph>])) {
    let painting = painting_of(screens);
    let mut scroll = Scroll { rows: VecDeque::new(), size };
    let mut later_steps = screens.steps.iter().enumerate().skip(1).peekable();
    for (index, row) in painting.rows.iter().enumerate() {
        let end = painting.offsets.get(index + 1).copied().unwrap_or(painting.end);
        let mark = Mark::parse(&row.text);
        while let Some((number, step)) = later_steps.next_if(|(_, step)| step.at < end) {
            let mut waiting = scroll.clone();
            if mark.is_none() {
                let echo = step.echo_in(&row.text, painting.offsets[index]);
                waiting.add(&prompt_in(row, echo.map_or(row.text.len(), |echo| echo.start)));
            }
            show(number - 1, waiting.rows.make_contiguous());
        }
        match mark {
            Some(Mark::Redrawn(from_row)) => {
                scroll.rows.truncate(from_row.unwrap_or(1).saturating_sub(1))
            }
            Some(_) => {}
            None => scroll.add(row),
        }
    }
    for number in later_steps.map(|(number, _)| number - 1).chain([screens.last_number()]) {
        show(number, scroll.rows.make_contiguous());
    }
}

/// The files of a sandbox were never on the screen.
fn painting_of(screens: &Screens) -> Painting<'_> {
    let is_shown = |line: &Line| !matches!(line.mark, Some(Mark::File(_)));
    Painting::of(screens.new.lines().take_while(is_shown), screens.form)
}

/// Gives the row as it was while the program waited, with the cursor at `end`.
fn prompt_in(row: &PaintedRow, end: usize) -> PaintedRow {
    let spans = row
        .spans
        .iter()
        .map(|(span, style)| (span.start.min(end)..span.end.min(end), style.clone()));
    PaintedRow {
        text: [&row.text[..end], " "].concat(),
        spans: spans.collect(),
        to_the_edge: None,
        cursor: Some(end),
    }
}

impl Scroll {
    fn add(&mut self, row: &PaintedRow) {
        for line in glyphs::wrapped(row, Pen::default(), self.size.columns.into()) {
            if self.rows.len() == usize::from(self.size.rows) {
                self.rows.pop_front();
            }
            self.rows.push_back(line);
        }
    }
}
