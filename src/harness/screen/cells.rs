//! Reads the emulator's cells as text and spans of style. What looks the same reads the same.

use std::borrow::Cow;
use std::sync::Arc;

use alacritty_terminal::term::cell::{Cell, Flags, Hyperlink};
use alacritty_terminal::vte::ansi::{self, NamedColor};
use anstyle::{Ansi256Color, Color, Effects, RgbColor, Style};

use super::tag::{OVERLINE, ROW_SIZES, Tag};
use super::{Row, Span};

/// alacritty has no blinking, and leaves this bit free.
pub const BLINK: Flags = Flags::from_bits_retain(1 << 15);
const EFFECTS: [(Flags, Effects); 11] = [
    (BLINK, Effects::BLINK),
    (Flags::BOLD, Effects::BOLD),
    (Flags::DIM, Effects::DIMMED),
    (Flags::ITALIC, Effects::ITALIC),
    (Flags::UNDERLINE, Effects::UNDERLINE),
    (Flags::DOUBLE_UNDERLINE, Effects::DOUBLE_UNDERLINE),
    (Flags::UNDERCURL, Effects::CURLY_UNDERLINE),
    (Flags::DOTTED_UNDERLINE, Effects::DOTTED_UNDERLINE),
    (Flags::DASHED_UNDERLINE, Effects::DASHED_UNDERLINE),
    (Flags::INVERSE, Effects::INVERT),
    (Flags::STRIKEOUT, Effects::STRIKETHROUGH),
];
/// The flags that show even where there is no character.
const SHOWN_ON_BLANKS: Flags = Flags::INVERSE.union(Flags::ALL_UNDERLINES).union(Flags::STRIKEOUT);
const ALL: Flags = Flags::all().union(BLINK);
const DEFAULT_BACKGROUND: ansi::Color = ansi::Color::Named(NamedColor::Background);

/// Gathers the spans of one row from left to right.
#[derive(Default)]
struct Spans {
    done: Vec<Span>,
    open: Option<OpenSpan>,
}

struct OpenSpan {
    span: Span,
    /// How a blank looks in this style.
    on_blanks: Style,
    has_text: bool,
}

/// Puts a word into the cell's tag, or takes it out.
pub fn set_word(cell: &mut Cell, word: &str, is_on: bool) {
    let tag = with_tag(cell, |tag| tag.with(word, is_on));
    set_tag(cell, tag);
}

/// An empty one ends the link.
pub fn set_address(cell: &mut Cell, address: &str) {
    let tag = with_tag(cell, |tag| Tag { address, ..tag }.text());
    set_tag(cell, tag);
}

fn set_tag(cell: &mut Cell, text: Option<String>) {
    cell.set_hyperlink(text.map(|text| Hyperlink::new(Some(""), text)));
}

fn with_tag<T>(cell: &Cell, read: impl FnOnce(Tag) -> T) -> T {
    read(cell.hyperlink().as_ref().map(|link| Tag::of(link.uri())).unwrap_or_default())
}

pub fn size_of_row(cells: &[Cell]) -> Option<&'static str> {
    let last = cells.last().filter(|last| last.extra.is_some())?;
    with_tag(last, |tag| ROW_SIZES.into_iter().find(|word| tag.has(word)))
}

/// Gives every cell of a large row the word that its last cell keeps.
pub fn in_the_size_of_their_row(mut cells: Cow<[Cell]>) -> Cow<[Cell]> {
    if let Some(word) = size_of_row(&cells) {
        cells.to_mut().iter_mut().for_each(|cell| set_word(cell, word, true));
    }
    cells
}

pub fn row_of(cells: &[Cell]) -> Row {
    let wraps = cells.last().is_some_and(|last| last.flags.contains(Flags::WRAPLINE));
    let is_unused = |cell: &Cell| {
        (cell.c == ' ' && has_no_attributes(cell))
            || (is_blank(cell) && blank_style_of(cell).is_plain())
    };
    let mut used = cells.len();
    if !wraps {
        used = cells.iter().rposition(|cell| !is_unused(cell)).map_or(0, |last| last + 1);
    }
    let mut text = String::with_capacity(used);
    let mut spans = Spans::default();
    for cell in &cells[..used] {
        let start = text.len();
        push_text(&mut text, cell);
        if text.len() > start {
            spans.add(cell, start, text.len());
        }
    }
    let mut spans = spans.finish();
    if let Some(last) = spans.last_mut() {
        let is_padded_to_edge = used == cells.len() && !wraps && text.ends_with(' ');
        last.reaches_edge = is_padded_to_edge && last.offsets.end == text.len();
    }
    if !wraps {
        text.truncate(text.trim_end_matches(' ').len());
    }
    let is_painted = cells.iter().all(|cell| cell.bg != DEFAULT_BACKGROUND);
    Row { text, wraps, spans, is_painted }
}

/// The offset in a row of the column that follows these cells.
pub fn offset_after(cells: &[Cell]) -> usize {
    let mut text = String::new();
    for cell in cells {
        push_text(&mut text, cell);
    }
    text.len()
}

fn push_text(text: &mut String, cell: &Cell) {
    if cell.flags.contains(Flags::HIDDEN) {
        text.push(' ');
    } else if !cell.flags.intersects(Flags::WIDE_CHAR_SPACER | Flags::LEADING_WIDE_CHAR_SPACER) {
        text.push(if cell.c == '\t' { ' ' } else { cell.c });
        if let Some(marks) = cell.zerowidth() {
            text.extend(marks);
        }
    }
}

/// Whether text with the attributes of this cell would look like any other.
pub fn is_plain(cell: &Cell) -> bool {
    style_of(cell, ALL).is_plain()
        && !cell.flags.contains(Flags::HIDDEN)
        && cell.hyperlink().is_none()
}

/// The quick test for most cells.
fn has_no_attributes(cell: &Cell) -> bool {
    cell.flags.is_empty()
        && cell.extra.is_none()
        && matches!(
            (cell.fg, cell.bg),
            (ansi::Color::Named(NamedColor::Foreground), DEFAULT_BACKGROUND)
        )
}

fn is_blank(cell: &Cell) -> bool {
    let is_space = matches!(cell.c, ' ' | '\t') && cell.zerowidth().is_none_or(<[char]>::is_empty);
    let is_overlined = || cell.extra.is_some() && with_tag(cell, |tag| tag.has(OVERLINE));
    (is_space && !is_overlined()) || cell.flags.contains(Flags::HIDDEN)
}

impl Spans {
    /// Blanks go with the text beside them wherever they look like blanks of its style.
    fn add(&mut self, cell: &Cell, start: usize, end: usize) {
        if self.open.is_none() && has_no_attributes(cell) {
            return;
        }
        let has_text = !is_blank(cell);
        let on_blanks = blank_style_of(cell);
        let style = if has_text { style_of(cell, ALL) } else { on_blanks };
        let link = cell.hyperlink();
        let address = link.as_ref().map(|link| link.uri());
        if let Some(open) = &mut self.open
            && open.on_blanks == on_blanks
            && ((!has_text && address.is_none() && on_blanks.is_plain())
                || open.span.link.as_deref().map(String::as_str) == address)
            && (!has_text || !open.has_text || open.span.style == style)
        {
            if has_text {
                open.span.style = style;
                open.has_text = true;
            }
            if has_text || !on_blanks.is_plain() {
                open.span.offsets.end = end;
            }
            return;
        }
        self.done.extend(self.open.take().map(|open| open.span));
        if !style.is_plain() || (has_text && address.is_some()) {
            let link = address.map(|address| Arc::new(address.to_owned()));
            let span = Span { offsets: start..end, style, link, reaches_edge: false };
            self.open = Some(OpenSpan { span, on_blanks, has_text });
        }
    }

    fn finish(mut self) -> Vec<Span> {
        self.done.extend(self.open.map(|open| open.span));
        self.done
    }
}

/// How a blank would look with the attributes of this cell.
fn blank_style_of(cell: &Cell) -> Style {
    if cell.flags.intersects(SHOWN_ON_BLANKS) {
        style_of(cell, SHOWN_ON_BLANKS)
    } else if cell.bg == DEFAULT_BACKGROUND {
        Style::new()
    } else {
        Style::new().bg_color(colour_of(cell.bg))
    }
}

fn style_of(cell: &Cell, shown: Flags) -> Style {
    let mut style = Style::new().fg_color(colour_of(cell.fg)).bg_color(colour_of(cell.bg));
    if cell.flags.intersects(Flags::ALL_UNDERLINES) {
        style = style.underline_color(cell.underline_color().and_then(colour_of));
    }
    for (flag, effect) in EFFECTS {
        if (cell.flags & shown).contains(flag) {
            style |= effect;
        }
    }
    style
}

/// Returns `None` for the terminal's default.
fn colour_of(colour: ansi::Color) -> Option<Color> {
    let number = match colour {
        ansi::Color::Spec(rgb) => return Some(RgbColor(rgb.r, rgb.g, rgb.b).into()),
        ansi::Color::Named(name) => u8::try_from(name as usize).ok()?,
        ansi::Color::Indexed(number) => number,
    };
    let colour = Ansi256Color(number);
    Some(colour.into_ansi().map_or(colour.into(), Color::from))
}
