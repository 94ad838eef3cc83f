//! A row with its styles and its cursor, as a report draws it.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use super::styled::LINK;
use crate::harness::golden::{CursorPlace, Item, StyledLine};

/// No row is padded further than this, wherever a note points.
const FURTHEST: usize = 10_000;

/// A row as it is drawn. A style is given in the words of a note, such as `bold white on blue`.
#[derive(Clone, Default, PartialEq, Debug)]
pub struct PaintedRow {
    /// It may end in spaces, if those have a style or the cursor is among them.
    pub text: String,
    pub spans: Vec<(Range<usize>, String)>,
    /// The style of all that is to the right of the text.
    pub to_the_edge: Option<String>,
    pub cursor: Option<usize>,
}

/// Past the end of `text`, each column is one blank.
pub fn offset_of_column(text: &str, column: usize) -> usize {
    let mut width = 0;
    for (offset, character) in text.char_indices() {
        let own_width = character.width().unwrap_or(0);
        if width + 1 >= column && own_width > 0 {
            return offset;
        }
        width += own_width;
    }
    text.len() + column.saturating_sub(width + 1)
}

impl PaintedRow {
    pub fn plain(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    pub fn of(line: StyledLine) -> Self {
        let mut row = Self::plain(&String::from_utf8_lossy(line.text));
        let furthest = line.text.len() + FURTHEST;
        let spans = line.spans.iter();
        for span in spans.take_while(|span| is_sound(&span.style) && span.places.end <= furthest) {
            let Range { start, end } = span.places;
            let end = if span.reaches_edge { line.text.len().max(start) } else { end };
            row.add_span(start..end, &span.style, span.reaches_edge);
        }
        line.cursor.into_iter().for_each(|offset| row.put_cursor_at(offset.min(furthest)));
        row
    }

    pub fn style_at(&self, offset: usize) -> &str {
        let later = self.spans.partition_point(|(span, _)| span.end <= offset);
        self.spans
            .get(later)
            .filter(|(span, _)| span.contains(&offset))
            .map_or("", |(_, style)| style)
    }

    /// Finds the places of the items of a note. An item that a filter has made senseless is passed over.
    pub fn add_styles(&mut self, items: &[Item]) {
        let mut read_to = self.spans.last().map_or(0, |(span, _)| span.end);
        for item in items.iter().take_while(|item| is_sound(&item.style)) {
            let text = item.text.clone() + &" ".repeat(item.spaces.min(FURTHEST));
            let start = match item.from_column.filter(|column| *column <= FURTHEST) {
                Some(column) => Some(offset_of_column(&self.text, column)),
                None if text.is_empty() => Some(self.text.len()),
                None => (self.text[read_to..].to_owned() + &" ".repeat(text.len()))
                    .find(&text)
                    .map(|at| read_to + at),
            };
            let Some(start) = start.filter(|start| *start >= read_to) else { continue };
            self.pad_to(start + text.len());
            if self.text[start..].starts_with(&text) {
                read_to = start + text.len();
                self.add_span(start..read_to, &item.style, item.reaches_edge);
            }
        }
    }

    pub fn put_cursor(&mut self, place: &CursorPlace) {
        let indent = self.text.len() - self.text.trim_start_matches(' ').len();
        self.put_cursor_at(match place {
            CursorPlace::Column(column) => FURTHEST.min(column - 1),
            CursorPlace::After(text) => indent + text.len(),
        });
    }

    fn add_span(&mut self, places: Range<usize>, style: &str, reaches_edge: bool) {
        self.pad_to(places.end);
        self.spans.push((places, style.to_owned()));
        self.to_the_edge = reaches_edge.then(|| style.to_owned());
    }

    fn put_cursor_at(&mut self, offset: usize) {
        let end = self.text.len();
        self.pad_to(offset + 1);
        if let Some(style) = &self.to_the_edge {
            self.spans.push((end..self.text.len(), style.clone()));
        }
        self.cursor = Some(offset).filter(|offset| self.text.is_char_boundary(*offset));
    }

    fn pad_to(&mut self, length: usize) {
        self.text += &" ".repeat(length.saturating_sub(self.text.len()));
    }
}

/// Whether `style` is in the words of a style, which a filter or an edit may have spoilt.
fn is_sound(style: &str) -> bool {
    let mut before_a_link = style.split(LINK).take(1).flat_map(str::chars);
    before_a_link.all(|it| matches!(it, 'a'..='z' | '0'..='9' | '#' | ' ' | '-'))
}

#[cfg(all(test, feature = "screen"))]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::golden::{Golden, Line, Mark, Note};
    use crate::harness::render::frames::tests::frame_of;
    use crate::harness::screen::Emulator;
    use crate::harness::screen::Size;

    const LOOKS: [(&str, &str); 5] = [
        ("0", ""),
        ("1", "bold"),
        ("7", "reverse"),
        ("37;44", "white on blue"),
        ("38;5;99", "colour-99"),
    ];

    fn on_a_blank(style: &str) -> Option<&str> {
        ["reverse", "on blue"].into_iter().find(|shown| style.contains(shown))
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(1000))]

        #[test]
        fn every_cell_gets_back_the_style_that_it_was_printed_in(
            cells in prop::collection::vec((r#"[aa漢",(\\  ]"#, 0..LOOKS.len()), 1..12),
        ) {
            let mut emulator = Emulator::new(Size { columns: 30, rows: 2 }, Default::default()).unwrap();
            for (text, look) in &cells {
                emulator.feed(format!("\x1b[0;{}m{text}", LOOKS[*look].0).as_bytes()).unwrap();
            }
            let frame = frame_of(&mut emulator);
            let mut row = PaintedRow::plain(frame.lines().find(|line| !line.starts_with('⟦')).unwrap_or_default());
            for note in Golden::new(&frame).lines().filter_map(Line::note) {
                match note {
                    Note::Styles { items, .. } => row.add_styles(items),
                    Note::Cursor { place, .. } => row.put_cursor(place),
                    Note::Elsewhere(_) => unreachable!(),
                }
            }
            let mut offset = 0;
            for (text, look) in &cells {
                let (drawn, printed) = (row.style_at(offset), LOOKS[*look].1);
                if text == " " {
                    prop_assert_eq!(on_a_blank(drawn), on_a_blank(printed), "{}", frame);
                } else {
                    prop_assert_eq!(drawn, printed, "{}", frame);
                }
                offset += text.len();
            }
            prop_assert_eq!(row.cursor, Some(offset));
        }

        #[test]
        fn no_note_is_too_odd_to_read(text in "[a漢 ]{0,6}", items in r#"(red( "[a漢 ]{0,2}")?( \((2 spaces )?(from column [0-9] )?(to the edge)?\))?, ){0,4}"#, column in 1..9usize) {
            let mut row = PaintedRow::plain(&text);
            let Some(Mark::Note(Note::Styles { items, .. })) = Mark::parse(&format!("⟦row 1: {items}⟧")) else { panic!() };
            row.add_styles(&items);
            row.put_cursor(&CursorPlace::Column(column));
            prop_assert!(row.spans.iter().all(|(span, _)| row.text.get(span.clone()).is_some()));
        }
    }
}
