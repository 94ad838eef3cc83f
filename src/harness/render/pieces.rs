//! Finds a text that a program has spread over several lines, and replaces it without moving a box.

use std::ops::Range;

use crate::harness::support::widths;
use crate::harness::transcript::tracked::Tracked;

/// The side of a box is looked for no more bytes to the right than this.
const WIDEST_BOX: usize = 3000;

/// A part of a text, and what is to stand there.
pub type Replacement = (Range<usize>, String);

/// On a screen, the side of a box stays in its column.
pub fn replace(text: Tracked, mut found: Vec<Replacement>, is_screen: bool) -> Tracked {
    if is_screen {
        found.extend(padding_for(&found, &text.text));
        found.sort_by_key(|(part, _)| part.start);
    }
    text.with_replaced(found)
}

/// Where `wanted` has a piece in each of several lines, whatever else those have.
pub fn boxed(text: &[u8], wanted: &[u8], shown: &str) -> Vec<Replacement> {
    let mut found: Vec<Replacement> = Vec::new();
    let mut start = 0;
    while start < text.len() {
        match pieces_from(text, start, wanted).filter(|pieces| pieces.len() > 1) {
            Some(pieces) => {
                start = pieces[pieces.len() - 1].end;
                let named = pieces.iter().position(|piece| piece.len() >= shown.len());
                found.extend(shown_in(pieces, named.unwrap_or(0), shown));
            }
            None => start = line_from(text, start).end + 1,
        }
    }
    found
}

/// The piece of the index `named` becomes `shown`, and the others nothing.
pub fn shown_in(pieces: Vec<Range<usize>>, named: usize, shown: &str) -> Vec<Replacement> {
    let text_for = |index: usize| if index == named { shown.to_owned() } else { String::new() };
    pieces.into_iter().enumerate().map(|(index, piece)| (piece, text_for(index))).collect()
}

/// Returns `None` unless all of `rest` is there, beginning in the line at `start`.
fn pieces_from(text: &[u8], mut start: usize, mut rest: &[u8]) -> Option<Vec<Range<usize>>> {
    let is_edge = |at: Option<usize>| {
        at.and_then(|at| text.get(at)).is_none_or(|it| !it.is_ascii_alphanumeric())
    };
    let mut pieces: Vec<Range<usize>> = Vec::new();
    while let Some(&first) = rest.first() {
        let line = line_from(text, start);
        let starts = memchr::memchr_iter(first, text.get(line.clone())?).map(|at| line.start + at);
        let candidates = starts.map(|at| at..at + same_length(text[at..].iter(), rest.iter()));
        let stands_apart = |piece: &Range<usize>| {
            (pieces.is_empty() || is_edge(piece.start.checked_sub(1)))
                && (piece.len() == rest.len() || is_edge(Some(piece.end)))
        };
        let piece = candidates.filter(stands_apart).max_by_key(Range::len)?;
        // A line may be broken at a space, which then shows in neither.
        rest = rest[piece.len()..].trim_ascii_start();
        pieces.push(piece);
        start = line.end + 1;
    }
    Some(pieces)
}

/// Adds or takes out spaces before the side of a box that follows a replacement.
fn padding_for(replacements: &[Replacement], text: &[u8]) -> Vec<Replacement> {
    let padding = |(part, shown): &Replacement| {
        let rest = line_from(&text[..text.len().min(part.end + WIDEST_BOX)], part.end);
        let rest = text[rest].utf8_chunks().next()?.valid();
        let inside = &rest[..rest.find(is_side_of_a_box)?];
        let side = part.end + inside.len();
        let width = widths::of_text(&String::from_utf8_lossy(&text[part.clone()]));
        let spare = inside.len() - inside.trim_end_matches(' ').len();
        let taken = shown.len().saturating_sub(width).min(spare);
        Some((side - taken..side, " ".repeat(width.saturating_sub(shown.len()))))
    };
    replacements.iter().filter_map(padding).collect()
}

pub fn is_side_of_a_box(character: char) -> bool {
    matches!(character, '|' | '\u{2500}'..='\u{259f}')
}

/// The line's LF is left out.
fn line_from(text: &[u8], start: usize) -> Range<usize> {
    let rest = text.get(start..).unwrap_or_default();
    start..start + memchr::memchr(b'\n', rest).unwrap_or(rest.len())
}

pub fn same_length<'a>(
    one: impl Iterator<Item = &'a u8>,
    other: impl Iterator<Item = &'a u8>,
) -> usize {
    one.zip(other).take_while(|(one, other)| one == other).count()
}
