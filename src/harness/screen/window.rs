//! What a window shows at one moment, and what that tells of how typing was taken.

use std::ops::Range;
use std::sync::Arc;

use anstyle::Style;

use super::tag::{OVERLINE, Tag};
use super::{Extras, Leftover, Size, Wishes};

/// What a password field shows for each character.
const MASKS: [char; 4] = ['*', '•', '▪', '●'];

#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub rows: Vec<Row>,
    pub cursor: Cursor,
    /// How many rows have scrolled away above it since the program started.
    pub top: usize,
    pub extras: Arc<Extras>,
    /// What would be left on if the program ended now.
    pub leftovers: Vec<Leftover>,
    pub wishes: Wishes,
}

/// An offset in a row counts the bytes of its text, and then one for each blank column after that.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Row {
    /// It ends in spaces only if the row wraps.
    pub text: String,
    /// Whether the next row goes on with the same line.
    pub wraps: bool,
    pub spans: Vec<Span>,
    /// Whether it has a background colour from edge to edge.
    pub is_painted: bool,
}

/// A part of a row that is not plain.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Span {
    pub offsets: Range<usize>,
    pub style: Style,
    /// The text of a `Tag`, which is mostly the address that a click on it opens.
    pub link: Option<Arc<String>>,
    pub reaches_edge: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cursor {
    pub row: usize,
    pub offset: usize,
    pub is_visible: bool,
}

impl Row {
    pub fn is_blank(&self) -> bool {
        self.text.trim_end_matches(' ').is_empty()
    }

    /// Leaves only its links, its images and its size.
    pub fn drop_styles(&mut self) {
        self.is_painted = false;
        for span in &mut self.spans {
            if let Some(tag) =
                span.link.as_deref().map(|it| Tag::of(it)).filter(|it| it.has(OVERLINE))
            {
                span.link = tag.with(OVERLINE, false).map(Arc::new);
            }
        }
        self.spans.retain(|span| span.link.is_some());
        self.spans.dedup_by(|next, span| {
            let gap = self.text.get(span.offsets.end..next.offsets.start).unwrap_or_default();
            let is_same = span.link == next.link && gap.trim().is_empty();
            if is_same {
                span.offsets.end = next.offsets.end;
            }
            is_same
        });
        for span in &mut self.spans {
            span.style = Style::new();
        }
    }

    /// The text at `offsets`, with spaces for the blank columns after its end.
    pub fn part(&self, offsets: Range<usize>) -> String {
        let length = self.text.len();
        let blanks = offsets.end.max(length) - offsets.start.max(length);
        self.text[offsets.start.min(length)..offsets.end.min(length)].to_owned()
            + &" ".repeat(blanks)
    }
}

impl Window {
    /// Makes the window with which a terminal starts.
    pub fn blank(size: Size) -> Self {
        let cursor = Cursor { row: 0, offset: 0, is_visible: true };
        let rows = vec![Row::default(); size.rows.into()];
        let (extras, leftovers, wishes) = Default::default();
        Self { rows, cursor, top: 0, extras, leftovers, wishes }
    }

    pub fn is_mask(character: char) -> bool {
        MASKS.contains(&character)
    }

    /// How many characters look as in a password field, where they stand side by side.
    pub fn masks(&self) -> usize {
        let parts = self.rows.iter().flat_map(|row| row.text.split(|it| !Self::is_mask(it)));
        parts.map(|masks| masks.chars().count()).filter(|&length| length > 1).sum()
    }

    /// Whether `text` is to be seen, even if it wraps or ends in spaces.
    pub fn shows(&self, text: &str) -> bool {
        let padding = " ".repeat(text.len() - text.trim_end().len());
        self.lines().any(|line| (line + &padding).contains(text))
    }

    /// Lists the text of the rows, with those joined that wrap.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let lines = self.rows.split_inclusive(|row| !row.wraps);
        lines.map(|rows| rows.iter().map(|row| row.text.as_str()).collect())
    }

    /// All that stands before the cursor, with wrapped rows joined.
    pub fn text_before_cursor(&self) -> String {
        self.text_to_cursor_from(0)
    }

    /// Gives the text before the cursor in its row and the one above, which is enough to tell how a
    /// prompt ends.
    pub fn end_before_cursor(&self) -> String {
        self.text_to_cursor_from(self.cursor.row.saturating_sub(1))
    }

    /// Whether typing `character` into the window `before` gave this one, as in a text field.
    /// `None` stands for rubbing one out.
    pub fn took_as_text(&self, before: &Self, character: Option<char>) -> bool {
        let mut changed = before.rows.iter().zip(&self.rows).filter(|(old, new)| old != new);
        let count_in = |row: &Row| {
            let is_it = |shown: char| Some(shown) == character || MASKS.contains(&shown);
            row.text.matches(is_it).count()
        };
        let is_echoed = self.cursor_line_start() == before.cursor_line_start()
            && self.cursor_line() != before.cursor_line()
            && character.is_none_or(|typed| {
                self.cursor_line() == format!("{}{typed}", before.cursor_line())
            });
        match (changed.next(), changed.next()) {
            _ if is_echoed => true,
            (None, _) => true,
            // A prompt library may draw a cursor of its own.
            (Some((old, new)), None) => {
                character.is_none_or(|typed| typed == ' ') || count_in(new) > count_in(old)
            }
            _ => false,
        }
    }

    /// Whether the question in the window `asked` was over before the Enter of `typed`.
    pub fn has_moved_on(&self, asked: &Self, typed: &str) -> bool {
        let line = self.cursor_line();
        if self.cursor_line_start() > asked.cursor_line_start() {
            return true;
        }
        !line.ends_with(typed) && !line.starts_with(asked.cursor_line().trim_end())
    }

    /// The line of the cursor, up to the cursor.
    pub fn cursor_line(&self) -> String {
        self.text_to_cursor_from(self.cursor_line_start() - self.top)
    }

    /// The first row of that line, counted from the start of the program.
    fn cursor_line_start(&self) -> usize {
        let above = &self.rows[..self.cursor.row];
        self.top + above.iter().rposition(|row| !row.wraps).map_or(0, |last| last + 1)
    }

    fn text_to_cursor_from(&self, first_row: usize) -> String {
        let mut text = String::new();
        for row in &self.rows[first_row..self.cursor.row] {
            text.extend([row.text.as_str(), if row.wraps { "" } else { "\n" }]);
        }
        text + &self.rows[self.cursor.row].part(0..self.cursor.offset)
    }
}
