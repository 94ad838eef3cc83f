//! The drawing as SVG, streamed.

use std::io::{self, Write};

use super::Scene;
use super::shapes::{self, Canvas, Ink, Point};

/// Pixels to a canvas unit at the picture's natural size.
const SCALE: usize = 8;
/// XML parsers refuse very long attributes, so a path holds no more lines than this.
const LINES_PER_PATH: usize = 500;

/// Writes a whole SVG document.
pub fn write(scene: &Scene, out: &mut impl Write) -> io::Result<()> {
    let (width, height) = shapes::canvas_size(scene.maze.rows(), scene.maze.cols());
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" viewBox="0 0 {width} {height}" stroke-linecap="square">"#,
        width * SCALE,
        height * SCALE,
    )?;
    writeln!(out, r#"<rect width="{width}" height="{height}" fill="white"/>"#)?;
    let mut svg = Svg { out, ink: None, lines: 0 };
    shapes::draw(scene, &mut svg)?;
    svg.close_path()?;
    writeln!(out, "</svg>")
}

struct Svg<'a, W> {
    out: &'a mut W,
    /// The ink of the path element that is open, and how many lines it has.
    ink: Option<Ink>,
    lines: usize,
}

impl<W: Write> Svg<'_, W> {
    fn close_path(&mut self) -> io::Result<()> {
        self.ink.take().map_or(Ok(()), |_| writeln!(self.out, r#""/>"#))
    }
}

impl<W: Write> Canvas for Svg<'_, W> {
    fn line(&mut self, ink: Ink, from: Point, to: Point) -> io::Result<()> {
        if self.ink != Some(ink) || self.lines == LINES_PER_PATH {
            self.close_path()?;
            let (colour, width) = match ink {
                Ink::Reached => ("#cfe3f7", "4"),
                Ink::Wall => ("black", "0.5"),
                Ink::Way => ("red", "0.5"),
            };
            write!(self.out, r#"<path fill="none" stroke="{colour}" stroke-width="{width}" d=""#)?;
            (self.ink, self.lines) = (Some(ink), 0);
        }
        self.lines += 1;
        let (axis, end) = if from.1 == to.1 { ('H', to.0) } else { ('V', to.1) };
        write!(self.out, "M{} {}{axis}{end}", from.0, from.1)
    }

    fn triangle(&mut self, (x, y): Point) -> io::Result<()> {
        self.close_path()?;
        let left = x - 1;
        let right = x + 1;
        let top = y - 1;
        let bottom = y + 1;
        writeln!(
            self.out,
            r#"<polygon fill="red" points="{left},{top} {right},{y} {left},{bottom}"/>"#
        )
    }
}
