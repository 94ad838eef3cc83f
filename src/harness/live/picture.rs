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

/// The text is safe to print. Of several blank rows, it has only the first. `before` is the window
/// before the last step.
pub fn picture_of(window: &Window, before: &[Row], cursor: Option<(u16, u16)>) -> String {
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
    for (label, pieces) in what_stands_out(rows, before).iter().filter(|(_, it)| !it.is_empty()) {
        let _ = writeln!(picture, "{label}: {}", in_words(pieces, rows));
    }
    if let Some((column, row)) = cursor {
        let _ = writeln!(picture, "cursor: row {row}, column {column}");
    }
    picture
}

fn what_stands_out(rows: &[Row], before: &[Row]) -> [(&'static str, Vec<Piece>); 3] {
    let highlighted = rare_among(pieces_of(rows, background_of), rows, TALLEST_HIGHLIGHT);
    let named = &highlighted[..highlighted.len().min(MOST_NAMED)];
    let mut styled = rare_among(pieces_of(rows, letters_of), rows, 1);
    styled.retain(|piece| !piece.is_among(named));
    // Where much has a style of its own, as in coloured code, that says nothing of a choice.
    if named.len() + styled.len() > MOST_NAMED {
        styled.clear();
    }
    let (mut restyled, borders): (Vec<Piece>, Vec<Piece>) =
        restyled_since(before, rows).into_iter().partition(|piece| piece.has_words(rows));
    if restyled.is_empty() {
        restyled.extend(borders.into_iter().take(1));
    }
    restyled.retain(|piece| !piece.is_among(named) && !piece.is_among(&styled));
    // A dialog may dim all that is behind it.
    if restyled.len() > MOST_NAMED {
        restyled.clear();
    }
    [("highlighted", highlighted), ("styled", styled), ("restyled", restyled)]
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

fn pieces_of(rows: &[Row], look_of: fn(Style) -> Style) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        for span in &row.spans {
            let (offsets, look) = (span.offsets.clone(), look_of(span.style));
            match pieces.last_mut().filter(|last| last.row == index && last.look == look) {
                Some(last) if row.part(last.offsets.end..offsets.start).trim().is_empty() => {
                    last.offsets.end = offsets.end;
                }
                _ => pieces.push(Piece { row: index, offsets, look }),
            }
        }
    }
    pieces.retain(|piece| !piece.look.is_plain());
    pieces
}

/// Keeps the words, and the cursors that a program draws, whose look is in at most `most_rows`.
fn rare_among(mut pieces: Vec<Piece>, rows: &[Row], most_rows: usize) -> Vec<Piece> {
    let mut rows_of: BTreeMap<Style, BTreeSet<usize>> = BTreeMap::new();
    for piece in &pieces {
        rows_of.entry(piece.look).or_default().insert(piece.row);
    }
    pieces.retain(|piece| match piece.look.get_effects().contains(Effects::INVERT) {
        // Borders are often drawn with reversed blocks, which have more than one byte.
        true => piece.has_words(rows) || piece.offsets.len() == 1,
        false => piece.has_words(rows) && rows_of[&piece.look].len() <= most_rows,
    });
    pieces
}

/// Finds the text that has stayed, and got another look. That is how the focus mostly moves.
fn restyled_since(before: &[Row], rows: &[Row]) -> Vec<Piece> {
    let mut pieces = pieces_of(rows, |style| style);
    pieces.retain(|Piece { row, offsets, look }| {
        let text = rows[*row].part(offsets.clone());
        let start = offsets.end - text.trim_start().len();
        before.get(*row).is_some_and(|old| {
            let old_span = old.spans.iter().find(|span| span.offsets.contains(&start));
            let has_stayed = !text.trim().is_empty() && old.text == rows[*row].text;
            has_stayed && old_span.is_none_or(|span| span.style != *look)
        })
    });
    pieces
}

fn in_words(pieces: &[Piece], rows: &[Row]) -> String {
    let name_of = |Piece { row, offsets, look }: &Piece| {
        let part = rows[*row].part(offsets.clone());
        let words = part.trim_matches(|it: char| !it.is_alphanumeric() && !it.is_ascii_graphic());
        let text = Vec::from_iter(words.split_whitespace()).join(" ");
        let column = widths::of_text(&rows[*row].part(0..offsets.start)) + 1;
        let what = match text.chars().count() {
            0 => format!(", column {column}"),
            1 => format!(", column {column} \"{}\"", visible(&text)),
            _ => format!(" \"{}\"", excerpt(&text, LONGEST_QUOTE)),
        };
        format!("row {}{what} ({})", row + 1, words_for(*look))
    };
    let mut names: Vec<String> = pieces.iter().take(MOST_NAMED).map(name_of).collect();
    names
        .extend((pieces.len() > MOST_NAMED).then(|| format!("{} more", pieces.len() - MOST_NAMED)));
    names.join("; ")
}

impl Piece {
    fn has_words(&self, rows: &[Row]) -> bool {
        rows[self.row].part(self.offsets.clone()).contains(char::is_alphanumeric)
    }

    fn is_among(&self, others: &[Self]) -> bool {
        let Range { start, end } = self.offsets;
        others
            .iter()
            .any(|it| it.row == self.row && start < it.offsets.end && it.offsets.start < end)
    }
}
