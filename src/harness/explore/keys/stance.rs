//! Follows whether a selection has been pushed far and left there. A program mostly mends a stale
//! selection when that is next moved, so whatever else is done meanwhile is worth most.

use super::shape::Shape;
use crate::harness::screen::{Code, Key};
use crate::harness::transcript::Stroke;

/// A selection counts as left alone for no more steps than these.
const LONGEST_HOLD: usize = 8;
/// It is far from the top after so many rows. A page or an end counts for that many.
const FAR: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Stance {
    #[default]
    Free,
    Pushed,
    /// Rows have gone since, or the mark of the selection has. This key began that.
    Cornered {
        by: Option<Key>,
    },
}

#[derive(Default)]
pub struct StanceReader {
    stance: Stance,
    rows_down: usize,
    /// This was the window when the selection last moved, and so many keys ago that was.
    moved_in: Shape,
    keys_since: usize,
    last: Shape,
    last_command: Option<Key>,
    was_in_a_field: bool,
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
    /// `strokes` have led to a window of this `shape`.
    pub fn read(
        &mut self,
        strokes: &[Stroke],
        has_answered: bool,
        is_in_a_field: bool,
        shape: Shape,
    ) -> Stance {
        let before = std::mem::replace(&mut self.last, shape);
        let was_in_a_field = std::mem::replace(&mut self.was_in_a_field, is_in_a_field);
        let key = strokes.last().and_then(Stroke::key);
        let is_elsewhere = [before, shape].iter().any(|it| it.mode != self.moved_in.mode);
        let is_first_text = is_in_a_field
            && !was_in_a_field
            && key.and_then(Key::text).is_some_and(char::is_alphanumeric);
        if !was_in_a_field
            && !is_first_text
            && before.mode == self.moved_in.mode
            && (has_answered || !self.stance.is_cornered())
        {
            self.last_command = key;
        }
        let is_typed = |key: &Key| is_in_a_field && key.text().is_some();
        let rows_of = |it: &Stroke| it.key().filter(|key| !is_typed(key)).and_then(rows_moved_by);
        let rows: Option<isize> = strokes.iter().map(rows_of).sum();
        match rows {
            // A selection that is at the bottom already stays there.
            Some(rows) if rows != 0 && (has_answered || (rows > 0 && self.rows_down > 0)) => {
                self.rows_down = self.rows_down.saturating_add_signed(rows);
                // The move itself may have taken the selection out of sight.
                self.moved_in = Shape { marks: shape.marks.max(before.marks), ..shape };
                self.keys_since = 0;
            }
            // Only now is it known that the key before has done no more than open a field.
            _ if is_first_text && self.stance != Stance::Free => self.keys_since = 2,
            _ if was_in_a_field || is_in_a_field => self.keys_since += 1,
            _ if is_elsewhere && !self.stance.is_cornered() => self.keys_since += 1,
            _ if has_answered && self.stance.is_cornered() => self.keys_since = LONGEST_HOLD,
            // What has changed the screen may well have mended the selection.
            _ => self.keys_since += if has_answered { LONGEST_HOLD / 2 + 1 } else { 1 },
        }
        let has_lost_its_mark =
            shape.screen == self.moved_in.screen && shape.marks < self.moved_in.marks;
        let has_lost_rows = self.rows_down >= FAR && shape.filled < self.moved_in.filled;
        self.stance = match self.rows_down {
            _ if self.keys_since >= LONGEST_HOLD => Stance::Free,
            // A field or a dialog may only cover the rows.
            FAR.. if shape.mode != self.moved_in.mode => Stance::Pushed,
            1.. if has_lost_its_mark || has_lost_rows => Stance::Cornered { by: self.last_command },
            FAR.. => Stance::Pushed,
            _ => Stance::Free,
        };
        self.stance
    }
}

impl Stance {
    pub fn is_cornered(self) -> bool {
        matches!(self, Self::Cornered { .. })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::corpus::keys_file::strokes_of;

    #[test]
    fn a_selection_is_cornered_when_rows_go_behind_it_or_its_mark_does() {
        let mut reader = StanceReader::default();
        let by = |sign: char| Stance::Cornered { by: Some(Key::plain(Code::Char(sign))) };
        for (keys, has_answered, is_in_a_field, filled, marks, stance) in [
            ("<Down*5>", false, false, 9, 1, Stance::Free),
            ("j", true, false, 9, 1, Stance::Free),
            ("l", true, false, 9, 0, by('l')),
            ("j", true, false, 9, 1, Stance::Pushed),
            ("/", true, true, 9, 1, Stance::Pushed),
            ("k", true, true, 3, 1, by('/')),
            ("<Enter>", true, false, 3, 1, by('/')),
            ("o", true, false, 3, 1, Stance::Free),
            ("j", false, false, 3, 1, Stance::Pushed),
            ("f", true, false, 3, 1, Stance::Pushed),
            ("ab", true, true, 2, 1, by('f')),
            ("<Home>", true, false, 3, 1, Stance::Free),
            ("G", true, false, 3, 0, by('G')),
        ] {
            let shape = Shape { filled, marks, ..Shape::default() };
            let strokes = strokes_of(keys, 9).unwrap();
            assert_eq!(reader.read(&strokes, has_answered, is_in_a_field, shape), stance, "{keys}");
        }
    }
}
