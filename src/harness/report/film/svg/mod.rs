//! Writes a film as one SVG with no script, so that it also moves inside an `<img>`.
//!
//! The stills stand one below the other on a strip, which CSS moves up in jumps. Each different row
//! and window is defined once.

mod row;
mod shape;

use std::fmt::Write;
use std::time::Duration;

use indexmap::IndexSet;
use quick_xml::escape::escape;

use super::{Film, Still};
use crate::harness::report::drawing::Colour;
use crate::harness::support::visible::{excerpt, visible};
use crate::harness::support::widths;
use row::{Classes, colour_in};
use shape::{CELL_HEIGHT, CELL_WIDTH};

const MARGIN: usize = 12;
/// The bar has the title of the window, and the keys of the step.
const BAR_HEIGHT: usize = 28;
/// A picture is wide enough for a few keys in its bar.
const LEAST_COLUMNS: usize = 20;
const STYLE: &str = "svg{font:15px ui-monospace,'SF Mono',Menlo,'DejaVu Sans Mono',Consolas,monospace;\
    font-variant-ligatures:none}g[class] text{unicode-bidi:bidi-override}\
    .title,.keys{font-size:13px;white-space:pre}.title{fill:#c3cad4}.keys{fill:#ffd866;text-anchor:end}\
    .mouse{fill:none;stroke:#ffb000;stroke-width:2}";

#[derive(Default)]
struct Strip {
    columns: usize,
    width: usize,
    height: usize,
    classes: Classes,
    /// Each part has its place here in its id.
    parts: IndexSet<String>,
    stills: String,
    stays: Vec<Duration>,
}

/// `name` is for a reader who cannot see the picture.
pub fn write(film: &Film, name: &str) -> String {
    let sizes = || film.steps().iter().map(|step| film.size_of(step));
    let columns = sizes().map(|size| size.columns.into()).fold(LEAST_COLUMNS, usize::max);
    let rows = sizes().map(|size| size.rows.into()).fold(0, usize::max);
    let width = columns * CELL_WIDTH + 2 * MARGIN;
    let height = BAR_HEIGHT + rows * CELL_HEIGHT + 2 * MARGIN;
    let mut strip = Strip { columns, width, height, ..Strip::default() };
    film.play(|still| strip.add(still));

    let size = format!(r#"width="{width}" height="{height}""#);
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}" role="img">"#
    );
    let _ = writeln!(svg, "\n<title>{}</title>", escape(visible(name)));
    let _ = writeln!(svg, "<style>{STYLE}\n{}{}</style>", strip.classes.css(), strip.animation());
    let _ = writeln!(svg, r#"<defs><clipPath id="edge"><rect {size} rx="8"/></clipPath>"#);
    for (id, part) in strip.parts.iter().enumerate() {
        let _ = writeln!(svg, r#"<g id="p{id}">{part}</g>"#);
    }
    svg + "</defs>\n<g clip-path=\"url(#edge)\"><g id=\"strip\">\n"
        + &strip.stills
        + "</g></g>\n</svg>\n"
}

impl Strip {
    fn add(&mut self, still: &Still) {
        let top = self.stays.len() * self.height;
        let window = self.window_of(still);
        let window = self.use_of(window, top);
        self.stills += &window;
        self.stills += &self.labels_of(still, top);
        for point in still.mouse {
            let x = MARGIN + usize::from(point.column) * CELL_WIDTH - CELL_WIDTH / 2;
            let y =
                top + BAR_HEIGHT + MARGIN + usize::from(point.row) * CELL_HEIGHT - CELL_HEIGHT / 2;
            let _ = write!(self.stills, r#"<circle class="mouse" cx="{x}" cy="{y}" r="14"/>"#);
        }
        self.stills.push('\n');
        self.stays.push(still.stay);
    }

    fn window_of(&mut self, still: &Still) -> String {
        let Self { width, height, .. } = *self;
        let paper = colour_in(still.look, Colour::PAPER);
        let mut window = format!(
            r##"<path fill="{paper}" d="M0 0h{width}v{height}H0z"/><path fill="#2a303b" d="M0 0h{width}v{BAR_HEIGHT}H0z"/>"##
        );
        let _ = write!(window, r#"<g transform="translate({MARGIN} {})">"#, BAR_HEIGHT + MARGIN);
        for (index, glyphs) in still.rows.iter().enumerate() {
            let drawn = row::draw(glyphs, still.look, &mut self.classes);
            if !drawn.is_empty() {
                window += &self.use_of(drawn, index * CELL_HEIGHT);
            }
        }
        window + "</g>"
    }

    fn use_of(&mut self, part: String, y: usize) -> String {
        let (id, _) = self.parts.insert_full(part);
        format!(r##"<use href="#p{id}" y="{y}"/>"##)
    }

    /// The keys come first, and the title gets the room that they leave.
    fn labels_of(&self, still: &Still, top: usize) -> String {
        let keys = fitted(still.typed, self.columns);
        let title = fitted(still.title, self.columns.saturating_sub(widths::of_text(&keys) + 2));
        let y = top + BAR_HEIGHT - 9;
        let labels = [("title", MARGIN, title), ("keys", self.width - MARGIN, keys)];
        let shown = labels.into_iter().filter(|(_, _, text)| !text.is_empty());
        let drawn = |(class, x, text): (&str, usize, String)| {
            format!(r#"<text class="{class}" x="{x}" y="{y}">{}</text>"#, escape(text))
        };
        shown.map(drawn).collect()
    }

    /// Whatever knows no animation shows the first still.
    fn animation(&self) -> String {
        if self.stays.len() < 2 {
            return String::new();
        }
        let whole: Duration = self.stays.iter().sum();
        let mut css = format!(
            "#strip{{animation:play {}ms step-end infinite}}\n@keyframes play{{",
            whole.as_millis()
        );
        let mut start = Duration::ZERO;
        for (index, stay) in self.stays.iter().enumerate() {
            let percent = 100.0 * start.div_duration_f64(whole);
            let _ =
                write!(css, "{percent:.5}%{{transform:translateY(-{}px)}}", index * self.height);
            start += *stay;
        }
        css + "}\n"
    }
}

/// Gives the start of `text` that fits in so many `columns`, made safe to print.
fn fitted(text: &str, columns: usize) -> String {
    let mut shown = excerpt(text, columns);
    let mut width = widths::of_text(&shown);
    if width > columns {
        while let Some(last) = (width >= columns).then(|| shown.pop()).flatten() {
            width -= widths::of(last);
        }
        shown.extend((columns > 0).then_some('…'));
    }
    shown
}
