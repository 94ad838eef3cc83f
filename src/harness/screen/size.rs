//! The size of a window, written like `80x24`.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

const SIDES: RangeInclusive<u16> = 2..=1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    pub columns: u16,
    pub rows: u16,
}

impl Size {
    pub const USUAL: Self = Self { columns: 80, rows: 24 };

    /// The width and the height.
    pub const PIXELS_OF_A_CELL: [u16; 2] = [10, 20];

    pub fn pixels(self) -> [u16; 2] {
        let [width, height] = Self::PIXELS_OF_A_CELL;
        [self.columns.saturating_mul(width), self.rows.saturating_mul(height)]
    }

    /// Returns `None` unless both sides are from 2 to 1000.
    pub fn parse(text: &str) -> Option<Self> {
        let (columns, rows) = text.split_once(['x', 'X'])?;
        let size = Self { columns: columns.parse().ok()?, rows: rows.parse().ok()? };
        (SIDES.contains(&size.columns) && SIDES.contains(&size.rows)).then_some(size)
    }
}

impl Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}x{}", self.columns, self.rows)
    }
}
