//! Chooses the notes for a page's styles and cursor.
//!
//! They name text and not columns, so that they stay the same when a filtered part changes width.

use std::collections::BTreeMap;

use anstyle::{Color, Effects, Style};
use unicode_width::UnicodeWidthStr;

use super::page::{Page, PageSpan, Point};
use crate::harness::golden::{CursorPlace, Item, Note};

const COLOURS: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const EFFECTS: [(Effects, &str); 10] = [
    (Effects::BOLD, "bold"),
    (Effects::DIMMED, "dim"),
    (Effects::ITALIC, "italic"),
    (Effects::UNDERLINE, "underline"),
    (Effects::DOUBLE_UNDERLINE, "double-underline"),
    (Effects::CURLY_UNDERLINE, "curly-underline"),
    (Effects::DOTTED_UNDERLINE, "dotted-underline"),
    (Effects::DASHED_UNDERLINE, "dashed-underline"),
    (Effects::INVERT, "reverse"),
    (Effects::STRIKETHROUGH, "strike"),
];
/// From this many on, the spaces at the end of a text are counted and not quoted.
const MANY_SPACES: usize = 4;

/// One line of a page.
struct Line<'a> {
    start: usize,
    text: &'a [u8],
}

/// Gives each note to `add`, one at a time, since a colourful text has millions.
pub fn describe(page: &Page, mut add: impl FnMut(Note)) {
    if page.spans.is_empty() && page.cursor.is_none() {
        return;
    }
    // Rows that follow one another share a note if they can.
    let mut above = None;
    let mut cursor_note = None;
    let base = base_style_of(page);
    let stands_out = |span: &&PageSpan| {
        base.is_none_or(|base| !looks_like(span.style, base, text_of(span, page)))
    };
    let mut spans = page.spans.iter().flatten().filter(stands_out).peekable();
    let mut start = 0;
    for (index, text) in page.text.split(|&byte| byte == b'\n').enumerate() {
        let line = Line { start, text };
        start += text.len() + 1;
        let own = std::iter::from_fn(|| spans.next_if(|span| span.start.at() < start).copied());
        let own = line.items(&own.collect::<Vec<PageSpan>>());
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
        if let Some(cursor) = page.cursor.filter(|it| (line.start..start).contains(&it.at())) {
            cursor_note = Some(Note::Cursor { row: index, place: line.place_of(cursor) });
        }
    }
    let elsewhere = base.map(|base| Note::Elsewhere(words_for(base)));
    [above, elsewhere, cursor_note].into_iter().flatten().for_each(add);
}

/// The colours of most of the text, on a screen that the program has painted all over.
fn base_style_of(page: &Page) -> Option<Style> {
    if !page.is_painted {
        return None;
    }
    let mut amounts: BTreeMap<Style, usize> = BTreeMap::new();
    for span in page.spans.iter().flatten().filter(|span| span.style.get_effects().is_plain()) {
        *amounts.entry(span.style).or_default() += width_of(text_of(span, page).trim_ascii());
    }
    amounts.into_iter().max_by_key(|(_, amount)| *amount).map(|(style, _)| style)
}

fn looks_like(style: Style, base: Style, text: &[u8]) -> bool {
    style == base || (text.trim_ascii().is_empty() && style == base.fg_color(None))
}

fn text_of<'a>(span: &PageSpan, page: &'a Page) -> &'a [u8] {
    page.text.get(span.start.at()..span.end.at()).unwrap_or_default()
}

impl Line<'_> {
    fn items(&self, spans: &[PageSpan]) -> Vec<Item> {
        let Some(last) = spans.last() else { return Vec::new() };
        let padded = self.padded_to(self.offset_of(last.end));
        let mut items = Vec::new();
        let mut read_to = 0;
        let mut columns = 0;
        for span in spans {
            let start = self.offset_of(span.start).clamp(read_to, padded.len());
            let end = self.offset_of(span.end).clamp(start, padded.len());
            if start == end {
                continue;
            }
            let reaches_edge = span.reaches_edge && end > self.text.len();
            let text = &padded[start..if reaches_edge { self.text.len().max(start) } else { end }];
            let is_first = memchr::memmem::find(&padded[read_to..], text) == Some(start - read_to);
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
                style: words_for(span.style),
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

    fn place_of(&self, cursor: Point) -> CursorPlace {
        let before = self.padded_to(self.offset_of(cursor));
        let before = &before[..self.offset_of(cursor)];
        match before.trim_ascii_start() {
            [] => CursorPlace::Column(before.len() + 1),
            text => CursorPlace::After(String::from_utf8_lossy(text).into()),
        }
    }

    /// A filter may have moved a point to another line, or from the end of this one to its middle.
    fn offset_of(&self, point: Point) -> usize {
        let offset = point.at().saturating_sub(self.start);
        if offset == self.text.len() {
            offset + point.blanks()
        } else {
            offset.min(self.text.len())
        }
    }

    fn padded_to(&self, length: usize) -> Vec<u8> {
        let mut padded = self.text.to_vec();
        padded.resize(length.max(padded.len()), b' ');
        padded
    }
}

fn width_of(text: &[u8]) -> usize {
    String::from_utf8_lossy(text).width()
}

pub fn words_for(style: Style) -> String {
    let effects = EFFECTS.iter().filter(|(effect, _)| style.get_effects().contains(*effect));
    let mut words: Vec<String> = effects.map(|(_, word)| (*word).to_owned()).collect();
    words.extend(style.get_fg_color().map(name_of));
    words.extend(style.get_bg_color().map(|colour| format!("on {}", name_of(colour))));
    words.extend(style.get_underline_color().map(|colour| format!("with {}", name_of(colour))));
    words.join(" ")
}

fn name_of(colour: Color) -> String {
    match colour {
        Color::Ansi(named) if named.is_bright() => {
            format!("bright-{}", COLOURS[named.bright(false) as usize])
        }
        Color::Ansi(named) => COLOURS[named as usize].to_owned(),
        Color::Ansi256(numbered) => format!("colour-{}", numbered.0),
        Color::Rgb(rgb) => format!("#{:02x}{:02x}{:02x}", rgb.0, rgb.1, rgb.2),
    }
}
