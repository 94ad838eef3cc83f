//! Lays the rows of a golden out on a grid, each character with its pen.

use crate::harness::golden::leading_mark;
use crate::harness::render::painted::PaintedRow;
use crate::harness::report::drawing::{Pen, Window};
use crate::harness::screen::Size;
use crate::harness::support::{visible, widths};

const TAB_STOPS: usize = 8;

/// What fills one cell, or two.
#[derive(Clone, PartialEq)]
pub struct Glyph {
    /// This is a character and any that combine with it. Safe to print.
    pub text: String,
    pub width: usize,
    pub pen: Pen,
    pub has_cursor: bool,
}

impl Glyph {
    pub fn blank(pen: Pen) -> Self {
        Self { text: " ".into(), width: 1, pen, has_cursor: false }
    }

    pub fn is_blank(&self) -> bool {
        self.text == " "
    }
}

/// Gives every cell of the window. What a filter has pushed past its edge is cut off.
pub fn of_window(window: &Window, size: Size) -> Vec<Vec<Glyph>> {
    let base = Pen::of(window.painting.base.unwrap_or_default());
    let nothing = PaintedRow::default();
    let rows = window.painting.rows.iter().skip(window.scrolled(size));
    let rows = rows.chain(std::iter::repeat(&nothing)).take(size.rows.into());
    rows.map(|row| wrapped(row, base, size.columns.into()).next().unwrap_or_default()).collect()
}

/// Gives one or more rows, each of exactly so many `columns`. `base` is for cells with no style.
pub fn wrapped(row: &PaintedRow, base: Pen, columns: usize) -> impl Iterator<Item = Vec<Glyph>> {
    let edge = row.to_the_edge.as_deref().map_or(base, Pen::of);
    let mut glyphs = glyphs_of(row, base).peekable();
    let mut is_first = true;
    std::iter::from_fn(move || {
        if !std::mem::take(&mut is_first) {
            glyphs.peek()?;
        }
        let mut line = Vec::with_capacity(columns);
        let mut room = columns;
        while let Some(glyph) = glyphs.next_if(|glyph| glyph.width <= room) {
            room -= glyph.width;
            line.push(glyph);
        }
        line.extend(std::iter::repeat_n(Glyph::blank(edge), room));
        Some(line)
    })
}

fn glyphs_of(row: &PaintedRow, base: Pen) -> impl Iterator<Item = Glyph> {
    let mut characters = characters_of(&row.text).peekable();
    let mut last_pen = ("", base);
    let mut column = 0;
    let at_next_place = move || {
        let (at, character) = characters.next()?;
        let words = row.style_at(at);
        if words != last_pen.0 {
            last_pen = (words, if words.is_empty() { base } else { Pen::of(words) });
        }
        let mut glyphs = spelled(character, column, last_pen.1);
        glyphs[0].has_cursor = row.cursor == Some(at);
        while let Some((_, mark)) = characters.next_if(|(_, it)| combines(*it)) {
            glyphs[0].text.push(mark);
        }
        column += glyphs.iter().map(|glyph| glyph.width).sum::<usize>();
        Some(glyphs)
    };
    std::iter::from_fn(at_next_place).flatten()
}

/// Gives one glyph, or several for a tab and for a character that has to be spelled out.
fn spelled(character: char, column: usize, pen: Pen) -> Vec<Glyph> {
    if character == '\t' {
        return vec![Glyph::blank(pen); TAB_STOPS - column % TAB_STOPS];
    }
    let glyph_of =
        |it: char| Glyph { text: it.into(), width: widths::of(it).max(1), pen, has_cursor: false };
    let mut shown = String::new();
    visible::push(&mut shown, character);
    shown.chars().map(glyph_of).collect()
}

fn combines(character: char) -> bool {
    widths::of(character) == 0 && !visible::can_do_harm(character)
}

/// Lists the characters that a person saw, with their places.
fn characters_of(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (at, rest) = (next, &text[next..]);
        let first = rest.chars().next()?;
        let (length, shown) = leading_mark(rest).unwrap_or((first.len_utf8(), Some(first)));
        next += length;
        Some(shown.map(|character| (at, character)))
    })
    .flatten()
}
