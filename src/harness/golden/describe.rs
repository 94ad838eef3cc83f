//! Chooses the notes for the styles and the cursor of some lines.

use std::ops::Range;
use std::sync::Arc;

use super::{CursorPlace, Item, Note};
use crate::harness::support::edition::Edition;

/// From this many on, the spaces at the end of a text are counted and not quoted.
const MANY_SPACES: usize = 4;

/// A place counts the bytes of the text, and then one for each blank column after it.
pub struct StyledLine<'a> {
    pub text: &'a [u8],
    /// The spans go from left to right, and none is empty.
    pub spans: Vec<Span>,
    pub cursor: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub places: Range<usize>,
    /// The style is in words, such as `bold white on blue`.
    pub style: Arc<str>,
    /// Whether it goes on past the text, over all the blanks to its right.
    pub reaches_edge: bool,
}

/// Gives each note to `add`, one at a time, since a colourful text has millions.
pub fn describe<'a>(
    lines: impl Iterator<Item = StyledLine<'a>>,
    elsewhere: Option<String>,
    edition: Edition,
    mut add: impl FnMut(Note),
) {
    // Rows that follow one another share a note if they can.
    let mut above = None;
    let mut cursor_note = None;
    for (index, line) in lines.enumerate() {
        let own = line.items(edition);
        match &mut above {
            Some(Note::Styles { rows, items, .. }) if *items == own => rows.end += 1,
            _ => {
                above.take().into_iter().for_each(&mut add);
                if !own.is_empty() {
                    let unreadable = String::new();
                    above = Some(Note::Styles { rows: index..index + 1, items: own, unreadable });
                }
            }
        }
        if let Some(cursor) = line.cursor {
            cursor_note = Some(Note::Cursor { row: index, place: line.place_of(cursor) });
        }
    }
    [above, elsewhere.map(Note::Elsewhere), cursor_note].into_iter().flatten().for_each(add);
}

impl StyledLine<'_> {
    fn items(&self, edition: Edition) -> Vec<Item> {
        let Some(last) = self.spans.last() else { return Vec::new() };
        let width_of = |text: &[u8]| edition.width_of(&String::from_utf8_lossy(text));
        let padded = self.padded_to(last.places.end);
        let mut items = Vec::new();
        let mut read_to = 0;
        let mut columns = 0;
        for &Span { places: Range { start, end }, ref style, reaches_edge } in &self.spans {
            let text = &padded[start..if reaches_edge { self.text.len().max(start) } else { end }];
            let is_first = start == read_to
                || memchr::memmem::find(&padded[read_to..], text) == Some(start - read_to);
            columns += width_of(&padded[read_to..start]);
            let mut spaces = text.iter().rev().take_while(|&&byte| byte == b' ').count();
            let is_blank = spaces == text.len();
            if spaces < MANY_SPACES && !is_blank {
                spaces = 0;
            }
            // Blanks to the edge begin where all that is before them ends, unless a column is given.
            let is_plain_to_see =
                if text.is_empty() { start == read_to.max(self.text.len()) } else { is_first };
            items.push(Item {
                style: style.to_string(),
                text: String::from_utf8_lossy(&text[..text.len() - spaces]).into(),
                spaces: if is_blank && reaches_edge { 0 } else { spaces },
                from_column: (!is_plain_to_see).then_some(columns + 1),
                reaches_edge,
            });
            columns += width_of(&padded[start..end]);
            read_to = end;
        }
        items
    }

    pub(super) fn place_of(&self, cursor: usize) -> CursorPlace {
        match self.padded_to(cursor)[..cursor].trim_ascii_start() {
            [] => CursorPlace::Column(cursor + 1),
            text => CursorPlace::After(String::from_utf8_lossy(text).into()),
        }
    }

    fn padded_to(&self, length: usize) -> Vec<u8> {
        let mut padded = self.text.to_vec();
        padded.resize(length.max(padded.len()), b' ');
        padded
    }
}
