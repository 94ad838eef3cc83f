//! Writes a film as an asciicast of version 2, which every version of asciinema and agg reads.
//!
//! It only moves the cursor, erases and sets styles, so playing it changes no setting of a terminal.

use std::fmt::Write;
use std::time::Duration;

use anstyle::{Color, Effects, Style};
use serde_json::json;

use super::glyphs::Glyph;
use super::{Film, Still};
use crate::harness::report::drawing::{Look, Pen};
use crate::harness::screen::Size;
use crate::harness::support::visible::visible;

const ERASE_ALL: &str = "\x1b[H\x1b[2J";
const HIDE_CURSOR: &str = "\x1b[?25l";
const SHOW_CURSOR: &str = "\x1b[?25h";
const PLAIN: &str = "\x1b[0m";
const OVERLINE: &str = "\x1b[53m";

pub fn write(film: &Film) -> String {
    let mut size = film.size_of(&film.steps()[0]);
    let header = json!({ "version": 2, "width": size.columns, "height": size.rows });
    let mut cast = format!("{header}\n");
    let mut time = Duration::ZERO;
    let mut add = |time: Duration, kind: &str, data: &str| {
        let _ = writeln!(cast, "{}", json!([time.as_millis() as f64 / 1000.0, kind, data]));
    };
    // These are the codes that drew each row. An empty list stands for a window that must be erased.
    let mut drawn: Vec<String> = Vec::new();
    film.play(|still| {
        if std::mem::replace(&mut size, still.size) != still.size {
            add(time, "r", &size.to_string());
            drawn.clear();
        }
        if !still.typed.is_empty() {
            add(time, "m", &visible(still.typed));
        }
        add(time, "o", &changes(still, &mut drawn));
        time += still.stay;
    });
    add(time, "o", &farewell(&drawn, size));
    cast
}

fn changes(still: &Still, drawn: &mut Vec<String>) -> String {
    let mut codes = HIDE_CURSOR.to_owned();
    if drawn.is_empty() {
        codes += ERASE_ALL;
        drawn.resize(still.size.rows.into(), String::new());
    }
    for (index, old) in drawn.iter_mut().enumerate() {
        let new = still.rows.get(index).map(|row| codes_of(row, still.look)).unwrap_or_default();
        if new != *old {
            let _ = write!(codes, "\x1b[{}H\x1b[K{new}", index + 1);
            *old = new;
        }
    }
    for (index, row) in still.rows.iter().enumerate() {
        if let Some(cursor) = row.iter().position(|glyph| glyph.has_cursor) {
            let column: usize = row[..cursor].iter().map(|glyph| glyph.width).sum();
            let _ = write!(codes, "\x1b[{};{}H{SHOW_CURSOR}", index + 1, column + 1);
        }
    }
    codes
}

fn codes_of(row: &[Glyph], look: &Look) -> String {
    let is_seen = |glyph: &Glyph| {
        !glyph.is_blank() || glyph.pen.is_overlined || !style_of(glyph.pen, look).is_plain()
    };
    let end = row.iter().rposition(is_seen).map_or(0, |last| last + 1);
    let mut codes = String::new();
    let mut column = 0;
    for stretch in row[..end].chunk_by(|one, next| one.pen == next.pen) {
        let Pen { is_overlined, .. } = stretch[0].pen;
        let style = style_of(stretch[0].pen, look);
        let _ = write!(codes, "{style}{}", if is_overlined { OVERLINE } else { "" });
        for glyph in stretch {
            codes += &glyph.text;
            column += glyph.width;
            // Terminals disagree about the widths of these.
            if glyph.width > 1 || glyph.text.chars().count() > 1 {
                let _ = write!(codes, "\x1b[{}G", column + 1);
            }
        }
        if is_overlined || !style.is_plain() {
            codes += PLAIN;
        }
    }
    codes
}

/// The player has its own palette, unless the program has set a colour.
fn style_of(pen: Pen, look: &Look) -> Style {
    let upright = Pen { style: pen.style.effects(Effects::new()), ..pen };
    let [ink, paper] = [upright.ink(), upright.paper()]
        .map(|colour| look.in_place_of(colour).map(|set| Color::from(set.levels())));
    let style = pen.style;
    style.fg_color(ink.or(style.get_fg_color())).bg_color(paper.or(style.get_bg_color()))
}

/// Leaves the cursor where a shell can go on. A line feed would scroll the last frame of a GIF.
fn farewell(drawn: &[String], size: Size) -> String {
    let used = drawn.iter().rposition(|row| !row.is_empty()).map_or(0, |last| last + 1);
    format!("\x1b[{}H{SHOW_CURSOR}", usize::from(size.rows).min(used + 1))
}
