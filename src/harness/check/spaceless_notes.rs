//! Rewords the notes of a golden for `--ignore space`, so that they count no blank row or column.

use std::fmt::Write;

use crate::harness::golden::{CursorPlace, Item, Line, Note};
use crate::harness::render::painted::offset_of_column;

/// The rows of one picture.
#[derive(Default)]
pub struct SpacelessNotes<'a> {
    /// Each row comes with its place in words, which blank rows that stand together share.
    rows: Vec<(&'a str, String)>,
    rows_with_text: usize,
}

impl<'a> SpacelessNotes<'a> {
    pub fn add_row(&mut self, text: &'a str, is_blank: bool) {
        self.rows.push((text, self.next_place(is_blank)));
        self.rows_with_text += usize::from(!is_blank);
    }

    /// Returns `None` unless the lines are notes that name rows. Those on styles are reworded
    /// together, since a blank row can part one of them into two.
    pub fn reword(&self, lines: &[Line]) -> Option<String> {
        let mut words = String::new();
        let mut last_said = String::new();
        for line in lines {
            match line.note()? {
                Note::Styles { rows, items, unreadable } => {
                    // All rows below the text are one place.
                    for row in rows.clone().take(self.rows.len() + 1) {
                        let said = self.styles_of(row, items) + unreadable;
                        if said != last_said {
                            words += &said;
                            last_said = said;
                        }
                    }
                }
                Note::Cursor { row, place } => {
                    let after = if let CursorPlace::After(text) = place { text } else { "" };
                    let _ = write!(words, "⟦{} {after}", self.row(*row).1);
                }
                Note::Elsewhere(_) => return None,
            }
        }
        Some(words)
    }

    fn styles_of(&self, row: usize, items: &[Item]) -> String {
        let (text, place) = self.row(row);
        let characters_before = |column: usize| {
            let before = text[..offset_of_column(text, column).min(text.len())].chars();
            before.filter(|character| !character.is_whitespace()).count()
        };
        let mut words = format!("⟦{place}:");
        for item in items {
            let from_column = item.from_column.map(characters_before);
            let _ = write!(words, "{},", Item { spaces: 0, from_column, ..item.clone() });
        }
        words
    }

    /// A golden leaves out the blank rows at the bottom, but its notes may name them.
    fn row(&self, index: usize) -> (&'a str, String) {
        self.rows.get(index).cloned().unwrap_or_else(|| ("", self.next_place(true)))
    }

    fn next_place(&self, is_blank: bool) -> String {
        format!("{} {};", if is_blank { "before" } else { "at" }, self.rows_with_text)
    }
}
