//! The margins of the window, as xterm heeds them. alacritty scrolls between a top and a bottom
//! margin, but lets the cursor pass them, and has none at the sides.

use std::ops::Range;

use alacritty_terminal::Grid;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::{Cell, Flags};

pub struct Margins {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// Mode 69, without which the margins at the sides cannot be set.
    pub allows_sides: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Towards {
    /// Up, or to the left.
    Start,
    End,
}

impl Margins {
    pub fn none(window: &impl Dimensions) -> Self {
        Self { rows: 0..window.screen_lines(), columns: 0..window.columns(), allows_sides: false }
    }
}

/// Where the cursor stops along one side of a window of `length`. A margin stops it from within.
pub fn moved(
    from: usize,
    towards: Towards,
    count: usize,
    margins: &Range<usize>,
    length: usize,
) -> usize {
    match towards {
        Towards::Start if from < margins.start => from.saturating_sub(count),
        Towards::Start => from.saturating_sub(count).max(margins.start),
        Towards::End if from >= margins.end => (from + count).min(length - 1),
        Towards::End => (from + count).min(margins.end - 1),
    }
}

/// Moves the text of a rectangle up or down, and blanks what it leaves.
pub fn scroll(
    grid: &mut Grid<Cell>,
    rows: Range<usize>,
    columns: &Range<usize>,
    towards: Towards,
    count: usize,
) {
    let blank = Cell::from(grid.cursor.template.bg);
    let mut lines: Vec<Line> = rows.map(Line::from).collect();
    if towards == Towards::End {
        lines.reverse();
    }
    for &line in &lines {
        cut_at(grid, line, [columns.start, columns.end]);
    }
    for (index, &line) in lines.iter().enumerate() {
        for column in columns.clone().map(Column) {
            let source = lines.get(index + count).map(|&source| &grid[source][column]);
            grid[line][column] = source.unwrap_or(&blank).clone();
        }
    }
}

/// Moves the text in some columns of the cursor's row sideways, and blanks what it leaves.
pub fn shift(grid: &mut Grid<Cell>, columns: Range<usize>, towards: Towards, count: usize) {
    let blank = Cell::from(grid.cursor.template.bg);
    let line = grid.cursor.point.line;
    let count = count.min(columns.len());
    let kept = columns.len() - count;
    let lost_up_to = if towards == Towards::Start { count } else { kept };
    cut_at(grid, line, [columns.start, columns.start + lost_up_to, columns.end]);
    let cells = &mut grid[line][..][columns];
    if towards == Towards::Start {
        cells.rotate_left(count);
        cells[kept..].fill(blank);
    } else {
        cells.rotate_right(count);
        cells[..count].fill(blank);
    }
}

/// Blanks any wide character that lies across the left edge of one of `columns`.
pub fn cut_at<const N: usize>(grid: &mut Grid<Cell>, line: Line, columns: [usize; N]) {
    let width = grid.columns();
    for column in columns.into_iter().filter(|column| (1..width).contains(column)).map(Column) {
        if grid[line][column].flags.contains(Flags::WIDE_CHAR_SPACER) {
            grid[line][column].flags.remove(Flags::WIDE_CHAR_SPACER);
            grid[line][column - 1].clear_wide();
        }
    }
}
