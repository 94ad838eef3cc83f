//! The notes below a screen, which say how its text is styled and where the cursor is.
//!
//! They name text and not columns, so that they stay the same when a filtered part changes width.
//! A column is given only where the text alone, read from left to right, would name another place.

use std::collections::BTreeMap;
use std::fmt::Write;

use anstyle::{Color, Effects, Style};
use unicode_width::UnicodeWidthStr;

use super::page::{Page, PageSpan, Point};
use crate::harness::support::escape::push_escaped;
use crate::harness::support::wording::count;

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
/// How the note begins that gives the style of all that no other note names.
pub const ELSEWHERE: &str = "⟦elsewhere: ";
/// From this many on, the spaces at the end of a text are counted and not quoted.
const MANY_SPACES: usize = 4;

/// One line of a page.
struct Line<'a> {
    number: usize,
    start: usize,
    text: &'a [u8],
}

/// Rows, one after another, that have the same note.
struct RowNote {
    first: usize,
    last: usize,
    items: String,
}

/// The notes of a page, a line each and not yet escaped.
pub fn of(page: &Page) -> Vec<u8> {
    if page.spans.is_empty() && page.cursor.is_none() {
        return Vec::new();
    }
    let mut row_notes: Vec<RowNote> = Vec::new();
    let mut cursor_note = String::new();
    let base = base_style_of(page);
    let stands_out = |span: &&PageSpan| {
        base.is_none_or(|base| !looks_like(span.style, base, text_of(span, page)))
    };
    let mut spans = page.spans.iter().flatten().filter(stands_out).peekable();
    let mut start = 0;
    for (index, text) in page.text.split(|&byte| byte == b'\n').enumerate() {
        let line = Line { number: index + 1, start, text };
        start += text.len() + 1;
        let own = std::iter::from_fn(|| spans.next_if(|span| span.start.at() < start).copied());
        let items = line.describe(&own.collect::<Vec<PageSpan>>());
        match row_notes.last_mut() {
            _ if items.is_empty() => {}
            Some(above) if above.last == index && above.items == items => above.last += 1,
            _ => row_notes.push(RowNote { first: line.number, last: line.number, items }),
        }
        if let Some(cursor) = page.cursor.filter(|it| (line.start..start).contains(&it.at())) {
            cursor_note = line.describe_cursor(cursor);
        }
    }
    let mut notes = String::new();
    for RowNote { first, last, items } in row_notes {
        let _ = if first == last {
            writeln!(notes, "⟦row {first}: {items}⟧")
        } else {
            writeln!(notes, "⟦rows {first}-{last}: {items}⟧")
        };
    }
    if let Some(base) = base {
        let _ = writeln!(notes, "{ELSEWHERE}{}⟧", words_for(base));
    }
    (notes + &cursor_note).into_bytes()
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

/// Adds notes to a golden's text, escaped but for the bracket that opens each.
pub fn write(notes: &[u8], out: &mut String) {
    for note in notes.split(|&byte| byte == b'\n').filter(|note| !note.is_empty()) {
        out.push('⟦');
        push_escaped(out, note.strip_prefix("⟦".as_bytes()).unwrap_or(note));
        out.push('\n');
    }
}

impl Line<'_> {
    fn describe(&self, spans: &[PageSpan]) -> String {
        let Some(last) = spans.last() else { return String::new() };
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
            let mut details = Vec::new();
            let mut item = words_for(span.style);
            let spaces = text.iter().rev().take_while(|&&byte| byte == b' ').count();
            if spaces == text.len() {
                details.extend((!reaches_edge).then(|| count(spaces, "space")));
            } else if spaces >= MANY_SPACES {
                let _ = write!(item, " {}", quoted(&text[..text.len() - spaces]));
                details.push(format!("and {spaces} spaces"));
            } else {
                let _ = write!(item, " {}", quoted(text));
            }
            // Blanks to the edge begin where all that is before them ends, unless a column is given.
            let is_plain_to_see =
                if text.is_empty() { start == read_to.max(self.text.len()) } else { is_first };
            if !is_plain_to_see {
                details.push(format!("from column {}", columns + 1));
            }
            if reaches_edge {
                details.push("to the edge".into());
            }
            if !details.is_empty() {
                let _ = write!(item, " ({})", details.join(" "));
            }
            items.push(item);
            columns += width_of(&padded[start..end]);
            read_to = end;
        }
        items.join(", ")
    }

    fn describe_cursor(&self, cursor: Point) -> String {
        let before = self.padded_to(self.offset_of(cursor));
        let before = &before[..self.offset_of(cursor)];
        match before.trim_ascii_start() {
            [] => format!("⟦cursor in row {}, column {}⟧\n", self.number, before.len() + 1),
            text => format!("⟦cursor in row {}, after {}⟧\n", self.number, quoted(text)),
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

fn quoted(text: &[u8]) -> String {
    format!("\"{}\"", String::from_utf8_lossy(text).replace('\\', r"\\").replace('"', r#"\""#))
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
