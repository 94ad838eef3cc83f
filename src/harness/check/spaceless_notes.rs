//! Rewords the notes of a golden for `--ignore space`, so that they count no blank row or column.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::harness::render::frames::{FIRST_HEADING, HEADING};
use crate::harness::render::notes_reader::{Note, offset_of_column};
use crate::harness::render::scrollback::REDRAWN;

static MEASURE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:and )?\d+ spaces?|from column (\d{1,9})").expect("the pattern is valid")
});

/// The rows so far of one frame, or of the text between two redraws.
#[derive(Default)]
pub struct SpacelessNotes<'a> {
    rows: Vec<(&'a str, Place)>,
    rows_with_text: usize,
    /// What the last note on styles said last, while more of them may follow.
    last_said: Option<String>,
}

/// Blank rows that stand together have the same place.
#[derive(Clone, Copy)]
struct Place {
    rows_with_text_above: usize,
    is_blank: bool,
}

pub enum Reworded {
    First(String),
    /// It goes with the line before, since a blank row can part one note on styles into two.
    More(String),
}

impl<'a> SpacelessNotes<'a> {
    /// Takes the next line of a golden. `None` unless it is a note that names a row.
    pub fn take_in(&mut self, line: &'a str, is_blank: bool) -> Option<Reworded> {
        let last_said = self.last_said.take();
        match line.starts_with('⟦').then(|| Note::parse(line)).flatten() {
            Some(Note::Styles { rows, items }) => {
                let is_first = last_said.is_none();
                let mut last_said = last_said.unwrap_or_default();
                let mut note = String::new();
                for row in rows {
                    let said = self.styles_of(row, items);
                    if said != last_said {
                        note += &said;
                        last_said = said;
                    }
                }
                self.last_said = Some(last_said);
                Some(if is_first { Reworded::First(note) } else { Reworded::More(note) })
            }
            Some(Note::Cursor { row, after, .. }) => {
                Some(Reworded::First(format!("⟦cursor {} {after}⟧", self.row(row).1)))
            }
            Some(Note::Elsewhere(_)) => None,
            None if line == REDRAWN
                || line.starts_with(HEADING)
                || line.starts_with(FIRST_HEADING) =>
            {
                *self = Self::default();
                None
            }
            None => {
                self.rows
                    .push((line, Place { rows_with_text_above: self.rows_with_text, is_blank }));
                self.rows_with_text += usize::from(!is_blank);
                None
            }
        }
    }

    fn styles_of(&self, row: usize, items: &str) -> String {
        let (text, place) = self.row(row);
        let items = MEASURE.replace_all(items, |measure: &Captures| {
            let Some(column) = measure.get(1) else { return String::new() };
            let offset = offset_of_column(text, column.as_str().parse().unwrap_or(1));
            let before = text[..offset.min(text.len())].chars();
            format!("after {}", before.filter(|character| !character.is_whitespace()).count())
        });
        format!("⟦row {place} {}⟧", items.replace("()", ""))
    }

    /// A golden leaves out the blank rows at the bottom, but its notes may name them.
    fn row(&self, index: usize) -> (&'a str, String) {
        let below_all = ("", Place { rows_with_text_above: self.rows_with_text, is_blank: true });
        let (text, place) = self.rows.get(index).copied().unwrap_or(below_all);
        let relation = if place.is_blank { "before" } else { "at" };
        (text, format!("{relation} {}:", place.rows_with_text_above + 1))
    }
}
