//! Follows whether a selection has been pushed far and left there. A program mostly mends a stale
//! selection when that is next moved, so whatever else is done meanwhile is worth most.

use crate::harness::screen::{Code, Key};
use crate::harness::transcript::Stroke;

/// A selection is left alone for no more steps than these.
const LONGEST_HOLD: usize = 8;
/// It is far from the top after so many rows. A page or an end counts for that many.
const FAR: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Stance {
    #[default]
    Free,
    Pushed,
    /// Rows have gone since.
    Cornered,
}

#[derive(Default)]
pub struct StanceReader {
    rows_down: usize,
    /// So many rows had text when the selection last moved, and so many steps ago that was.
    filled: usize,
    steps_since: usize,
}

/// Tells how many rows down a key mostly moves a selection, if it moves one up or down.
pub fn rows_moved_by(key: Key) -> Option<isize> {
    match key.code {
        Code::Cursor('B') | Code::Char('j') => Some(1),
        Code::Cursor('A') | Code::Char('k') => Some(-1),
        Code::Cursor('F') | Code::Numbered(6) | Code::Char('G') => Some(FAR as isize),
        Code::Cursor('H') | Code::Numbered(5) | Code::Char('g') => Some(-100),
        _ => None,
    }
}

impl StanceReader {
    /// `strokes` have led to a window with so many rows `filled`. `has_moved` tells whether it has
    /// changed other than by taking text.
    pub fn read(&mut self, strokes: &[Stroke], has_moved: bool, filled: usize) -> Stance {
        let rows: Option<isize> = strokes.iter().map(|it| it.key().and_then(rows_moved_by)).sum();
        match rows.filter(|_| has_moved && !strokes.is_empty()) {
            Some(rows) => {
                let rows_down = self.rows_down.saturating_add_signed(rows);
                *self = Self { rows_down, filled, steps_since: 0 };
            }
            None => self.steps_since += 1,
        }
        match self.rows_down >= FAR && self.steps_since < LONGEST_HOLD {
            true if filled < self.filled => Stance::Cornered,
            true => Stance::Pushed,
            false => Stance::Free,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::corpus::keys_file::strokes_of;

    #[test]
    fn rows_that_go_behind_a_low_selection_corner_it() {
        let mut reader = StanceReader::default();
        for (keys, has_moved, filled, stance) in [
            ("<Down*5>", false, 9, Stance::Free),
            ("j", true, 9, Stance::Free),
            ("j", true, 9, Stance::Pushed),
            ("/", true, 9, Stance::Pushed),
            ("k", false, 3, Stance::Cornered),
            ("<Home>", true, 3, Stance::Free),
        ] {
            assert_eq!(
                reader.read(&strokes_of(keys, 9).unwrap(), has_moved, filled),
                stance,
                "{keys}"
            );
        }
    }
}
