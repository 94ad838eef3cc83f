//! Finds rows that have moved up or down since the last frame, as those of a list that scrolls.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::harness::golden::Span;
use crate::harness::golden::frame::{EDGE, Frame, Row, characters_in};

/// A move is worth its mark if it spares this many rows, and half of those that it covers.
const LEAST_SPARED: usize = 3;
/// Only so many rows with the same text are taken for the source of another.
const MOST_ALIKE: usize = 8;
/// A pane beside other text is only looked for this far, and in a frame of this many cells.
const FURTHEST_FOR_A_PANE: isize = 3;
const MOST_CELLS: usize = 100_000;

/// Rows get the text and the styles that others had. Those keep theirs, unless they are moved onto.
#[derive(Debug, PartialEq)]
pub struct Move {
    pub rows: Range<usize>,
    pub from: usize,
    /// This is `None` if whole rows have moved.
    pub columns: Option<Range<usize>>,
}

impl Move {
    /// The best that brings `old` nearer to `new`.
    pub fn between(old: &Frame, new: &Frame) -> Option<Self> {
        let is_changed =
            |row: &usize| !new.text(*row).is_empty() && new.text(*row) != old.text(*row);
        let changed: Vec<usize> = (0..new.rows.len()).filter(is_changed).collect();
        if changed.len() < LEAST_SPARED {
            return None;
        }
        let is_worth_it = |found: &Self| {
            found.spared(old, new) >= LEAST_SPARED.max(found.rows.len() / 2)
                && !found.is_a_copy(old, new)
        };
        let of_a_pane = || {
            let panes = Self::of_panes(old, new, &changed).into_iter().filter(is_worth_it);
            panes.max_by_key(|found| found.spared(old, new))
        };
        Self::of_whole_rows(old, new, &changed).filter(is_worth_it).or_else(of_a_pane)
    }

    pub fn apply_to(&self, frame: &mut Frame) {
        let moved: Vec<Row> = self.rows.clone().map(|row| self.moved_to(row, frame)).collect();
        for (index, row) in self.rows.clone().zip(moved) {
            *frame.row_mut(index) = row;
        }
    }

    fn of_whole_rows(old: &Frame, new: &Frame, changed: &[usize]) -> Option<Self> {
        let mut places: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, row) in old.rows.iter().enumerate() {
            let alike = places.entry(&row.text).or_default();
            alike.extend((alike.len() < MOST_ALIKE).then_some(index));
        }
        let mut found: BTreeMap<isize, Vec<usize>> = BTreeMap::new();
        for &row in changed {
            for &source in places.get(new.text(row)).into_iter().flatten() {
                found.entry(source as isize - row as isize).or_default().push(row);
            }
        }
        let best =
            found.iter().max_by_key(|(distance, rows)| (rows.len(), Reverse(distance.abs())));
        best.and_then(|(distance, rows)| Self::spanning(rows, *distance, None))
    }

    /// One for each distance.
    fn of_panes(old: &Frame, new: &Frame, changed: &[usize]) -> Vec<Self> {
        let width = changed.iter().map(|&row| new.text(row).chars().count()).max().unwrap_or(0);
        let height = old.rows.len().max(new.rows.len());
        if width * height > MOST_CELLS {
            return Vec::new();
        }
        let [old_cells, new_cells] = [old, new].map(|frame| -> Vec<Vec<char>> {
            (0..height).map(|row| characters_in(frame.text(row), 0..width).collect()).collect()
        });
        let by_distance = |distance: isize| {
            let pairs =
                changed.iter().filter_map(|&row| Some((row, row.checked_add_signed(distance)?)));
            let pairs = pairs.filter(|(_, source)| *source < height);
            let mut gains: Vec<isize> = vec![0; width];
            for (row, source) in pairs.clone() {
                for (column, gain) in gains.iter_mut().enumerate() {
                    let fits = |old_row: usize| {
                        isize::from(old_cells[old_row][column] == new_cells[row][column])
                    };
                    *gain += fits(source) - fits(row);
                }
            }
            let columns = best_stretch(&gains)?;
            let fits = |&(row, source): &(usize, usize)| {
                old_cells[source][columns.clone()] == new_cells[row][columns.clone()]
            };
            let rows: Vec<usize> = pairs.filter(fits).map(|(row, _)| row).collect();
            Self::spanning(&rows, distance, Some(columns))
        };
        let distances = -FURTHEST_FOR_A_PANE..=FURTHEST_FOR_A_PANE;
        distances.filter(|distance| *distance != 0).filter_map(by_distance).collect()
    }

    fn spanning(rows: &[usize], distance: isize, columns: Option<Range<usize>>) -> Option<Self> {
        let rows = *rows.first()?..rows.last()? + 1;
        Some(Self { from: rows.start.checked_add_signed(distance)?, rows, columns })
    }

    /// Whether most of its rows are still where they were, as when a text is printed again.
    fn is_a_copy(&self, old: &Frame, new: &Frame) -> bool {
        let sources = self.from..self.from + self.rows.len();
        2 * sources
            .filter(|&row| old.text(row) == new.text(row) && !old.text(row).is_empty())
            .count()
            > self.rows.len()
    }

    /// How many fewer rows have to be written after it.
    fn spared(&self, old: &Frame, new: &Frame) -> usize {
        let before = self.rows.clone().filter(|&row| old.text(row) != new.text(row));
        let after = self.rows.clone().filter(|&row| self.moved_to(row, old).text != new.text(row));
        before.count().saturating_sub(after.count())
    }

    /// What it makes of one row of `frame`.
    fn moved_to(&self, row: usize, frame: &Frame) -> Row {
        let source = self.from + row - self.rows.start;
        let Some(Range { start, end }) = self.columns else {
            return frame.rows.get(source).map(|row| Row::clone(row)).unwrap_or_default();
        };
        let mut text: String = characters_in(frame.text(row), 0..start).collect();
        text.extend(characters_in(frame.text(source), start..end));
        text.extend(frame.text(row).chars().skip(end));
        text.truncate(text.trim_end_matches(' ').len());
        let mut spans: Vec<Span> = Vec::new();
        for (row, columns) in [(row, 0..start), (source, start..end), (row, end..EDGE)] {
            for Span { places, style, .. } in frame.spans(row) {
                let mut places = places.start.max(columns.start)..places.end.min(columns.end);
                if places.is_empty() {
                    continue;
                }
                if let Some(last) =
                    spans.pop_if(|last| last.places.end == places.start && last.style == *style)
                {
                    places.start = last.places.start;
                }
                spans.push(Span { reaches_edge: places.end == EDGE, places, style: style.clone() });
            }
        }
        Row { text, spans }
    }
}

/// The widest of those with the highest sum, if that is above 0.
fn best_stretch(gains: &[isize]) -> Option<Range<usize>> {
    let mut best = (0, 0..0);
    let (mut sum, mut start) = (0, 0);
    for (index, gain) in gains.iter().enumerate() {
        sum += gain;
        if sum < 0 {
            (sum, start) = (0, index + 1);
        } else if sum >= best.0 {
            best = (sum, start..index + 1);
        }
    }
    (best.0 > 0).then_some(best.1)
}
