//! Draws a window in few characters: its rows with their numbers, what stands out, and the cursor.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::Range;

use anstyle::{Effects, Style};

use crate::harness::render::words_for;
use crate::harness::screen::{Row, Window};
use crate::harness::support::visible::{excerpt, visible};
use crate::harness::support::widths;

/// A background in more rows than this is that of a panel. A button can have so many.
const TALLEST_HIGHLIGHT: usize = 3;
const MOST_NAMED: usize = 8;
const LONGEST_QUOTE: usize = 30;

/// A stretch of a row that has one look.
struct Piece {
    row: usize,
    offsets: Range<usize>,
    look: Style,
}

/// The text is safe to print. Of several blank rows, it has only the first.
pub fn picture_of(window: &Window, cursor: Option<(u16, u16)>) -> String {
    let rows = &window.rows;
    let used = rows.iter().rposition(|row| !row.is_blank()).map_or(0, |last| last + 1);
    let width = used.to_string().len();
    let mut picture = String::from(if used == 0 { "the screen is blank\n" } else { "" });
    for (index, row) in rows[..used].iter().enumerate() {
        if !row.is_blank() || index == 0 || !rows[index - 1].is_blank() {
            let text = visible(row.text.trim_end_matches(' '));
            let _ = writeln!(picture, "{:>width$}│{text}", index + 1);
        }
    }
    let backed = pieces_in_rare_looks(rows, background_of, TALLEST_HIGHLIGHT);
    let mut marked = pieces_in_rare_looks(rows, letters_of, 1);
    marked.retain(|piece| !backed.iter().any(|other| other.overlaps(piece)));
    // Where much has a style of its own, as in coloured code, that says nothing of a choice.
    let room = MOST_NAMED.saturating_sub(backed.len());
    for (label, pieces) in [("highlighted", backed), ("styled", marked)] {
        if !pieces.is_empty() && (label == "highlighted" || pieces.len() <= room) {
            let _ = writeln!(picture, "{label}: {}", in_words(&pieces, rows));
        }
    }
    if let Some((column, row)) = cursor {
        let _ = writeln!(picture, "cursor: row {row}, column {column}");
    }
    picture
}

fn background_of(style: Style) -> Style {
    match style.get_effects().contains(Effects::INVERT) {
        true => Style::new().invert().fg_color(style.get_fg_color()),
        false => Style::new().bg_color(style.get_bg_color()),
    }
}

fn letters_of(style: Style) -> Style {
    style.bg_color(None)
}

/// Finds the words, and the cursors that a program draws, whose look is in at most `most_rows`.
fn pieces_in_rare_looks(rows: &[Row], look_of: fn(Style) -> Style, most_rows: usize) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut rows_of: BTreeMap<Style, BTreeSet<usize>> = BTreeMap::new();
    for (row, spans) in rows.iter().map(|row| &row.spans).enumerate() {
        for span in spans {
            let (offsets, look) = (span.offsets.clone(), look_of(span.style));
            rows_of.entry(look).or_default().insert(row);
            match pieces.last_mut().filter(|last| last.row == row && last.look == look) {
                Some(last) if rows[row].part(last.offsets.end..offsets.start).trim().is_empty() => {
                    last.offsets.end = offsets.end;
                }
                _ => pieces.push(Piece { row, offsets, look }),
            }
        }
    }
    pieces.retain(|piece| {
        let text = rows[piece.row].part(piece.offsets.clone());
        let is_reversed = piece.look.get_effects().contains(Effects::INVERT);
        let is_rare = is_reversed || rows_of[&piece.look].len() <= most_rows;
        // Borders are often drawn with reversed blocks, which have more than one byte.
        let is_worth_naming = text.contains(char::is_alphanumeric) || text.len() == 1;
        !piece.look.is_plain() && is_rare && is_worth_naming && (is_reversed || text != " ")
    });
    pieces
}

fn in_words(pieces: &[Piece], rows: &[Row]) -> String {
    let name_of = |Piece { row, offsets, look }: &Piece| {
        let part = rows[*row].part(offsets.clone());
        let text = Vec::from_iter(part.split_whitespace()).join(" ");
        let what = match text.chars().nth(1) {
            Some(_) => format!(" \"{}\"", excerpt(&text, LONGEST_QUOTE)),
            None => format!(", column {}", widths::of_text(&rows[*row].part(0..offsets.start)) + 1),
        };
        format!("row {}{what} ({})", row + 1, words_for(*look))
    };
    let mut names: Vec<String> = pieces.iter().take(MOST_NAMED).map(name_of).collect();
    names
        .extend((pieces.len() > MOST_NAMED).then(|| format!("{} more", pieces.len() - MOST_NAMED)));
    names.join("; ")
}

impl Piece {
    fn overlaps(&self, other: &Self) -> bool {
        self.row == other.row
            && self.offsets.start < other.offsets.end
            && other.offsets.start < self.offsets.end
    }
}
