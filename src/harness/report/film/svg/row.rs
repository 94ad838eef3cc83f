//! Draws one row in SVG, with each character in its cell whatever font the reader has.

use std::fmt::Write;

use anstyle::Effects;
use indexmap::IndexSet;
use quick_xml::escape::escape;

use super::shape::{self, CELL_HEIGHT, CELL_WIDTH, path};
use crate::harness::report::drawing::shapes::Shape;
use crate::harness::report::drawing::{Colour, Look, Pen};
use crate::harness::report::film::glyphs::Glyph;

const BASELINE: usize = 14;
const OPACITY_OF_DIM: f32 = 0.65;

/// The different styles of a picture. Each has its place here in the name of its class.
#[derive(Default)]
pub struct Classes(IndexSet<String>);

/// What draws a glyph.
#[derive(PartialEq)]
enum Kind {
    Blank,
    /// Any monospace font has these in one width, so they are drawn as words.
    Ascii,
    Shape(Shape),
    /// This stands in the middle of its cells.
    Other,
}

impl Classes {
    fn of(&mut self, style: String) -> String {
        format!(r#"class="c{}""#, self.0.insert_full(style).0)
    }

    pub fn css(&self) -> String {
        let rule = |(number, style): (usize, &String)| format!(".c{number}{{{style}}}\n");
        self.0.iter().enumerate().map(rule).collect()
    }
}

pub fn colour_in(look: &Look, colour: Colour) -> Colour {
    look.in_place_of(colour).unwrap_or(colour)
}

pub fn draw(row: &[Glyph], look: &Look, classes: &mut Classes) -> String {
    let mut svg = String::new();
    for (x, stretch) in stretches(0, row, |one, next| one.pen.paper() == next.pen.paper()) {
        let paper = stretch[0].pen.paper();
        if paper != Colour::PAPER {
            // Smooth edges would let the window show between two cells when the picture is scaled.
            let style = format!("fill:{};shape-rendering:crispEdges", colour_in(look, paper));
            svg += &path(&classes.of(style), &[[x, 0, pixels_of(stretch), CELL_HEIGHT]]);
        }
    }
    for (x, stretch) in stretches(0, row, |one, next| one.pen == next.pen) {
        svg += &draw_stretch(x, stretch, look, classes);
    }
    if let Some(index) = row.iter().position(|glyph| glyph.has_cursor) {
        svg += &draw_cursor(pixels_of(&row[..index]), pixels_of(&row[index..=index]), look);
    }
    svg
}

/// All the glyphs have one pen.
fn draw_stretch(x: usize, glyphs: &[Glyph], look: &Look, classes: &mut Classes) -> String {
    let pen = glyphs[0].pen;
    let [ink, paper] = [pen.ink(), pen.paper()].map(|colour| colour_in(look, colour));
    let mut svg = String::new();
    let mut others: Vec<(usize, &Glyph)> = Vec::new();
    let mut words: Vec<(usize, String)> = Vec::new();
    for (x, alike) in stretches(x, glyphs, belong_together) {
        match kind_of(&alike[0]) {
            Kind::Blank => {}
            Kind::Ascii => add_word(&mut words, x, alike),
            Kind::Shape(shape) => svg += &shape::draw(&shape, x, pixels_of(alike), paper),
            Kind::Other => others.push((x + pixels_of(alike) / 2, &alike[0])),
        }
    }
    for (x, text) in words {
        let length = text.len() * CELL_WIDTH;
        let _ = write!(
            svg,
            r#"<text x="{x}" y="{BASELINE}" textLength="{length}">{}</text>"#,
            escape(text)
        );
    }
    // Browsers disagree on which place in a list belongs to what follows a longer glyph.
    let is_short = |glyph: &Glyph| glyph.text.encode_utf16().count() == 1;
    for list in others.chunk_by(|(_, one), (_, next)| is_short(one) && is_short(next)) {
        let places: Vec<String> = list.iter().map(|(x, _)| x.to_string()).collect();
        let text: String = list.iter().map(|(_, glyph)| glyph.text.as_str()).collect();
        let _ = write!(
            svg,
            r#"<text x="{}" y="{BASELINE}" text-anchor="middle">{}</text>"#,
            places.join(" "),
            escape(text)
        );
    }
    svg += &draw_rules(pen, x, pixels_of(glyphs), look);
    if svg.is_empty() { svg } else { format!("<g {}>{svg}</g>", classes.of(style_of(pen, ink))) }
}

/// A word joins the one before it across a single space, which XML keeps.
fn add_word(words: &mut Vec<(usize, String)>, x: usize, glyphs: &[Glyph]) {
    let word: String = glyphs.iter().map(|glyph| glyph.text.as_str()).collect();
    match words.last_mut() {
        Some((start, text)) if *start + (text.len() + 1) * CELL_WIDTH == x => {
            text.extend([" ", &word])
        }
        _ => words.push((x, word)),
    }
}

fn style_of(pen: Pen, ink: Colour) -> String {
    let effects = [
        (Effects::BOLD, ";font-weight:700".to_owned()),
        (Effects::ITALIC, ";font-style:italic".to_owned()),
        (Effects::DIMMED, format!(";opacity:{OPACITY_OF_DIM}")),
    ];
    let effects = effects.into_iter().filter(|(effect, _)| pen.has(*effect)).map(|(_, css)| css);
    format!("fill:{ink};color:{ink}") + &effects.collect::<String>()
}

/// Draws the lines above, through and below a text, which also go on across its blanks.
fn draw_rules(pen: Pen, x: usize, width: usize, look: &Look) -> String {
    let own_colour = pen.underline_colour().map(|it| format!(r#"fill="{}""#, colour_in(look, it)));
    let rules = [
        (pen.is_overlined, 0, None),
        (pen.has(Effects::STRIKETHROUGH), CELL_HEIGHT / 2, None),
        (pen.is_underlined(), BASELINE + 2, own_colour),
    ];
    let drawn = rules.into_iter().filter(|(is_drawn, ..)| *is_drawn);
    drawn.map(|(_, y, colour)| path(&colour.unwrap_or_default(), &[[x, y, width, 1]])).collect()
}

fn draw_cursor(x: usize, width: usize, look: &Look) -> String {
    let (area, opacity) = match look.cursor_shape() {
        "bar" => ([x, 0, 2, CELL_HEIGHT], 1.0),
        "underline" => ([x, CELL_HEIGHT - 2, width, 2], 1.0),
        // The character below a block has to show through.
        _ => ([x, 0, width, CELL_HEIGHT], 0.6),
    };
    path(&format!(r#"fill="{}" opacity="{opacity}""#, colour_in(look, Colour::CURSOR)), &[area])
}

fn kind_of(glyph: &Glyph) -> Kind {
    match glyph.text.parse::<char>() {
        Ok(' ') => Kind::Blank,
        Ok(character) if character.is_ascii() => Kind::Ascii,
        Ok(character) => Shape::of(character).map_or(Kind::Other, Kind::Shape),
        Err(_) => Kind::Other,
    }
}

fn belong_together(one: &Glyph, next: &Glyph) -> bool {
    match kind_of(one) {
        Kind::Shape(shape) => shape.can_stretch() && one.text == next.text,
        Kind::Other => false,
        kind => kind == kind_of(next),
    }
}

/// Divides glyphs that begin at `x`, and gives each stretch with its own place.
fn stretches(
    mut x: usize,
    glyphs: &[Glyph],
    are_alike: fn(&Glyph, &Glyph) -> bool,
) -> impl Iterator<Item = (usize, &[Glyph])> {
    glyphs.chunk_by(are_alike).map(move |stretch| {
        let start = x;
        x += pixels_of(stretch);
        (start, stretch)
    })
}

fn pixels_of(glyphs: &[Glyph]) -> usize {
    glyphs.iter().map(|glyph| glyph.width * CELL_WIDTH).sum()
}
