//! Sets the rows of a golden beside those of a run, as the pieces of text that the page draws.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Serialize, Serializer};

use crate::harness::check::leniency::Leniency;
use crate::harness::diff::{self, Pairing};
use crate::harness::render::painted::PaintedRow;
use crate::harness::support::{visible, widths};

/// The rows of a session, each once, since most stand in many frames. They are written in the order of their numbers.
#[derive(Default)]
pub struct RowTable(HashMap<Row, usize>);

#[derive(Serialize, PartialEq, Eq, Hash)]
#[serde(untagged)]
pub enum Row {
    /// The row is the same on both sides, or the session has only one side.
    Single(Cell),
    /// A side that lacks the row has `None`.
    Pair { old: Option<Cell>, new: Option<Cell>, changed: bool },
}

#[derive(Serialize, PartialEq, Eq, Hash)]
#[serde(untagged)]
pub enum Cell {
    Plain(String),
    /// Each text with its style and its roles, in words.
    Pieces(Vec<(String, String)>),
}

impl RowTable {
    pub fn number_of(&mut self, row: Row) -> usize {
        let next = self.0.len();
        *self.0.entry(row).or_insert(next)
    }

    /// Lists the words of every piece.
    pub fn styles(&self) -> impl Iterator<Item = &String> {
        let cells = self.0.keys().flat_map(|row| match row {
            Row::Single(cell) => [Some(cell), None],
            Row::Pair { old, new, .. } => [old.as_ref(), new.as_ref()],
        });
        let pieces = cells.flatten().flat_map(|cell| match cell {
            Cell::Plain(_) => &[][..],
            Cell::Pieces(pieces) => pieces,
        });
        pieces.map(|(_, words)| words)
    }

    pub fn in_order(&self) -> Vec<&Row> {
        let mut rows: Vec<(&Row, &usize)> = self.0.iter().collect();
        rows.sort_unstable_by_key(|(_, number)| *number);
        rows.into_iter().map(|(row, _)| row).collect()
    }
}

impl Serialize for RowTable {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.in_order().serialize(serializer)
    }
}

/// Without `old`, each new row stands alone.
pub fn pair_rows(
    old: Option<&[PaintedRow]>,
    new: &[PaintedRow],
    leniency: Leniency,
) -> Vec<Pairing> {
    let Some(old) = old else { return (0..new.len()).map(|index| (None, Some(index))).collect() };
    let keys = [old, new].map(|rows| -> Vec<String> {
        rows.iter().map(|row| leniency.key(row.text.trim_end()).unwrap_or_default()).collect()
    });
    let [old, new] =
        keys.each_ref().map(|keys| keys.iter().map(String::as_str).collect::<Vec<&str>>());
    diff::pair_up(&old, &new)
}

impl Row {
    /// One of the pairs that `pair_rows` gives. `typed` is the part of the new row that was typed.
    pub fn at(
        (in_old, in_new): Pairing,
        old: Option<&[PaintedRow]>,
        new: &[PaintedRow],
        typed: Range<usize>,
        leniency: Leniency,
    ) -> Self {
        match (old, in_new.map(|at| &new[at])) {
            (None, Some(row)) => Self::single(row, typed),
            (_, new) => Self::of(old.zip(in_old).map(|(old, at)| &old[at]), new, typed, leniency),
        }
    }

    fn single(row: &PaintedRow, typed: Range<usize>) -> Self {
        Self::Single(cell(row, &[], typed))
    }

    fn of(
        old: Option<&PaintedRow>,
        new: Option<&PaintedRow>,
        typed: Range<usize>,
        leniency: Leniency,
    ) -> Self {
        let key = |row: Option<&PaintedRow>| leniency.key(&row?.text);
        let (old_marks, new_marks) = match (old, new) {
            (Some(old), Some(new)) if old == new => return Self::single(new, typed),
            (Some(old), Some(new))
                if old.text.trim_end() == new.text.trim_end()
                    && !(old.spans.is_empty()
                        && new.spans.is_empty()
                        && old.cursor == new.cursor) =>
            {
                (restyled(old, new), restyled(new, old))
            }
            (Some(one), Some(other)) if key(old) != key(new) => {
                diff::changed_words(&one.text, &other.text)
            }
            _ => (Vec::new(), Vec::new()),
        };
        let is_restyled =
            old.zip(new).is_some_and(|(old, new)| old.text.trim_end() == new.text.trim_end())
                && leniency.is_exact();
        let was_typed = |old: &PaintedRow| {
            new.is_some_and(|new| old.text.get(..typed.end) == new.text.get(..typed.end))
        };
        Self::Pair {
            changed: key(old) != key(new) || is_restyled || !new_marks.is_empty(),
            old: old.map(|old| {
                cell(old, &old_marks, if was_typed(old) { typed.clone() } else { 0..0 })
            }),
            new: new.map(|new| cell(new, &new_marks, typed.clone())),
        }
    }

    pub fn is_changed(&self) -> bool {
        matches!(self, Self::Pair { changed: true, .. })
    }
}

/// The characters of `row` that look different in `other`, which has the same text.
fn restyled(row: &PaintedRow, other: &PaintedRow) -> Vec<Range<usize>> {
    let look = |row: &PaintedRow, at: usize| (row.style_at(at).to_owned(), row.cursor == Some(at));
    let changed = row.text.char_indices().filter(|(at, _)| look(row, *at) != look(other, *at));
    let mut marks: Vec<Range<usize>> = changed.map(|(at, it)| at..at + it.len_utf8()).collect();
    if row.to_the_edge != other.to_the_edge {
        marks.push(row.text.len()..usize::MAX);
    }
    marks
}

fn cell(row: &PaintedRow, marks: &[Range<usize>], typed: Range<usize>) -> Cell {
    let mut pieces: Vec<(String, String)> = Vec::new();
    let is_edge_changed = marks.last().is_some_and(|mark| mark.end > row.text.len());
    let mut marks = marks.iter().peekable();
    for (at, character) in row.text.char_indices() {
        while marks.next_if(|mark| mark.end <= at).is_some() {}
        let is_changed = marks.peek().is_some_and(|mark| mark.contains(&at));
        let roles = [
            (" typed", typed.contains(&at)),
            (" changed", is_changed),
            (" cursor", row.cursor == Some(at)),
        ];
        let mut words = row.style_at(at).to_owned();
        words.extend(roles.into_iter().filter(|(_, has_it)| *has_it).map(|(role, _)| role));
        let shares_a_cell = widths::of(character) == 0 && !is_changed;
        if pieces.last().is_none_or(|(_, last)| *last != words && !shares_a_cell) {
            pieces.push((String::new(), words));
        }
        if let Some((text, _)) = pieces.last_mut() {
            match character {
                '\t' | ' ' => text.push(character),
                _ if is_changed => visible::push_revealed(text, character),
                _ => visible::push(text, character),
            }
        }
    }
    if row.to_the_edge.is_some() || is_edge_changed {
        let style = row.to_the_edge.as_deref().unwrap_or_default();
        let role = if is_edge_changed { " changed" } else { "" };
        pieces.push((String::new(), format!("{style} edge{role}")));
    }
    match pieces.as_mut_slice() {
        [] => Cell::Plain(String::new()),
        [(text, words)] if words.is_empty() => Cell::Plain(std::mem::take(text)),
        _ => Cell::Pieces(pieces),
    }
}
