//! Finds a text in the window by its cells, and the texts by which a cell can be found again.

use std::ops::Range;

use super::{Point, Row, Window};
use crate::harness::support::edition::Edition;

/// A phrase of more characters is more likely a sentence than the label of something.
const LONGEST_LABEL: usize = 30;

impl Window {
    /// The middle of each place where `text` stands, in reading order. Where it stands as whole
    /// words, places inside a longer word are left out.
    pub fn places_of(&self, text: &str, edition: Edition) -> Vec<Point> {
        let (mut whole, mut inside) = (Vec::new(), Vec::new());
        let mut first_row = 0;
        let padding = &text[text.trim_end_matches(' ').len()..];
        for rows in self.rows.split_inclusive(|row| !row.wraps) {
            let line: String = rows.iter().map(|row| row.text.as_str()).chain([padding]).collect();
            let mut cells: Option<Vec<(usize, Point)>> = None;
            for (start, _) in line.char_indices().filter(|(at, _)| line[*at..].starts_with(text)) {
                let part = start..start + text.len();
                let cells = cells.get_or_insert_with(|| cells_of(rows, first_row, edition));
                let [first, end] = [part.start, part.end]
                    .map(|at| cells.partition_point(|(offset, _)| *offset < at));
                let found = if stands_apart(&line, part) { &mut whole } else { &mut inside };
                found.extend(cells[first..end].get((end - first) / 2).map(|(_, point)| *point));
            }
            first_row += rows.len();
        }
        if whole.is_empty() { inside } else { whole }
    }

    /// The phrase and then the word at a cell, as far as each stands in the window only once.
    pub fn labels_at(&self, point: Point, edition: Edition) -> Vec<String> {
        let index = usize::from(point.row).wrapping_sub(1);
        let Some(row) = self.rows.get(index) else { return Vec::new() };
        let cells = cells_of(std::slice::from_ref(row), index, edition);
        let Some(&(offset, _)) = cells.iter().find(|(_, cell)| *cell == point) else {
            return Vec::new();
        };
        let is_in_phrase = |it: char| it.is_alphanumeric() || " .,-_'/:".contains(it);
        let mut labels = vec![
            part_around(&row.text, offset, is_in_phrase),
            part_around(&row.text, offset, is_in_word),
        ];
        labels.dedup();
        labels.retain(|label| {
            (1..=LONGEST_LABEL).contains(&label.chars().count())
                && self.places_of(label, edition).len() == 1
        });
        labels.into_iter().map(str::to_owned).collect()
    }
}

/// Each cell of a line, with the offset of its character in the line's text.
fn cells_of(rows: &[Row], first_row: usize, edition: Edition) -> Vec<(usize, Point)> {
    let mut cells = Vec::new();
    let mut start = 0;
    for (row, number) in rows.iter().zip(first_row as u16 + 1..) {
        let offsets = row.text.char_indices().flat_map(|(offset, character)| {
            std::iter::repeat_n(
                start + offset,
                edition.width_of(character.encode_utf8(&mut [0; 4])),
            )
        });
        cells.extend(
            offsets.zip(1..).map(|(offset, column)| (offset, Point { column, row: number })),
        );
        start += row.text.len();
    }
    cells
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn stands_apart(line: &str, part: Range<usize>) -> bool {
    let splits_a_word =
        |at: usize| line[..at].ends_with(is_in_word) && line[at..].starts_with(is_in_word);
    !splits_a_word(part.start) && !splits_a_word(part.end)
}

/// The characters around `offset` that `belong`, up to any wider gap, from a word to a word.
fn part_around(text: &str, offset: usize, belongs: impl Fn(char) -> bool + Copy) -> &str {
    let (before, after) = text.split_at(offset);
    let start = before.trim_end_matches(belongs).len().max(before.rfind("  ").unwrap_or(0));
    let length = after.len() - after.trim_start_matches(belongs).len();
    let end = offset + length.min(after.find("  ").unwrap_or(length));
    text[start..end].trim_matches(|it: char| !is_in_word(it))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::screen::Size;

    /// A row that ends in `\` wraps.
    fn window(rows: &[&str]) -> Window {
        let row = |text: &&str| Row {
            text: text.trim_end_matches('\\').into(),
            wraps: text.ends_with('\\'),
            ..Row::default()
        };
        Window { rows: rows.iter().map(row).collect(), ..Window::blank(Size::USUAL) }
    }

    #[test]
    fn a_text_is_found_by_its_cells() {
        let window = window(&["Saved  Save", "漢字 Save as", "aaa e\u{301}x wrap\\", "ped"]);
        for (text, places) in [
            ("Save", "10,1 8,2"),
            ("Saved", "3,1"),
            ("aved", "4,1"),
            ("字", "4,2"),
            ("aa", "2,3 3,3"),
            ("x", "6,3"),
            ("rapped", "1,4"),
            ("as ", "12,2"),
            ("save", ""),
        ] {
            let found: Vec<String> =
                window.places_of(text, Edition::LATEST).iter().map(Point::to_string).collect();
            assert_eq!(found.join(" "), places, "{text}");
        }
    }

    #[test]
    fn a_label_is_a_phrase_or_a_word_that_stands_once() {
        let window = window(&["[ Save ]  Save as…│a.txt  Quit", "> buy milk"]);
        for (column, row, labels) in [
            (4, 1, ""),
            (12, 1, "Save as"),
            (16, 1, "Save as|as"),
            (22, 1, "a.txt|txt"),
            (28, 1, "Quit"),
            (8, 2, "buy milk|milk"),
            (1, 2, ""),
            (30, 2, ""),
            (1, 9, ""),
        ] {
            assert_eq!(
                window.labels_at(Point { column, row }, Edition::LATEST).join("|"),
                labels,
                "{column},{row}"
            );
        }
    }
}
