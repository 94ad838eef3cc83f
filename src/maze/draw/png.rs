//! The drawing as a PNG of four colours, two bits to a pixel.

use std::io::{self, Write};
use std::ops::Range;

use super::Scene;
use super::shapes::{self, CELL, Canvas, Ink, Point};

const MAX_PIXELS: u64 = 100_000_000;
/// Viewers commonly refuse a longer side.
const MAX_SIDE: u64 = 65_535;

/// White, then the colours of `Ink` in order.
const PALETTE: [u8; 12] = [255, 255, 255, 0xcf, 0xe3, 0xf7, 0, 0, 0, 255, 0, 0];
const PIXELS_PER_BYTE: usize = 4;

/// How large a maze is drawn.
#[derive(Clone, Copy)]
struct Scale {
    /// Pixels to a cell: 32, falling to 6 so that a large maze stays near 2,000 pixels a side.
    cell: usize,
}

impl Scale {
    fn of(rows: usize, cols: usize) -> Self {
        Self { cell: (1024 / rows.max(cols)).clamp(3, 16) * 2 }
    }

    fn pixels(self, (x, y): Point) -> Point {
        (x * self.cell / CELL, y * self.cell / CELL)
    }
}

/// Refuses a maze whose picture would pass the pixel limits.
pub fn check_size(rows: usize, cols: usize) -> Result<(), String> {
    let (width, height) = Scale::of(rows, cols).pixels(shapes::canvas_size(rows, cols));
    if width as u64 * height as u64 <= MAX_PIXELS && width.max(height) as u64 <= MAX_SIDE {
        return Ok(());
    }
    Err(format!(
        "the PNG would be {width} x {height} pixels, over the limit of {MAX_PIXELS} in all \
         and {MAX_SIDE} a side; draw a smaller maze, or use --format svg"
    ))
}

/// Writes a whole PNG file.
pub fn write(scene: &Scene, out: &mut impl Write) -> io::Result<()> {
    let (rows, cols) = (scene.maze.rows(), scene.maze.cols());
    let scale = Scale::of(rows, cols);
    let (width, height) = scale.pixels(shapes::canvas_size(rows, cols));
    let stride = width.div_ceil(PIXELS_PER_BYTE);
    let mut raster = Raster { scale, stride, bytes: vec![0; stride * height] };
    shapes::draw(scene, &mut raster)?;

    let mut encoder = png::Encoder::new(out, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::Two);
    encoder.set_palette(&PALETTE[..]);
    let mut writer = encoder.write_header().map_err(as_io)?;
    let mut stream = writer.stream_writer().map_err(as_io)?;
    stream.write_all(&raster.bytes)?;
    stream.finish().map_err(as_io)?;
    writer.finish().map_err(as_io)
}

/// Keeps the kind of an I/O error, so that a closed pipe is still known as one.
fn as_io(error: png::EncodingError) -> io::Error {
    match error {
        png::EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    }
}

struct Raster {
    scale: Scale,
    stride: usize,
    bytes: Vec<u8>,
}

impl Raster {
    fn fill(&mut self, ink: Ink, xs: Range<usize>, ys: Range<usize>) {
        let colour = ink as u8 + 1;
        for y in ys {
            for x in xs.clone() {
                let byte = &mut self.bytes[y * self.stride + x / PIXELS_PER_BYTE];
                let shift = 6 - 2 * (x % PIXELS_PER_BYTE);
                *byte = *byte & !(0b11 << shift) | colour << shift;
            }
        }
    }
}

impl Canvas for Raster {
    fn line(&mut self, ink: Ink, from: Point, to: Point) -> io::Result<()> {
        let reach = match ink {
            Ink::Reached => self.scale.cell / 2,
            Ink::Wall | Ink::Way => (self.scale.cell / 16).max(1),
        };
        let (from, to) = (self.scale.pixels(from), self.scale.pixels(to));
        let span = |one: usize, other: usize| one.min(other) - reach..one.max(other) + reach;
        self.fill(ink, span(from.0, to.0), span(from.1, to.1));
        Ok(())
    }

    fn triangle(&mut self, centre: Point) -> io::Result<()> {
        let ((x, y), reach) = (self.scale.pixels(centre), self.scale.cell.div_ceil(4));
        for column in 0..2 * reach {
            let (x, half_height) = (x - reach + column, reach - column / 2);
            self.fill(Ink::Way, x..x + 1, y - half_height..y + half_height);
        }
        Ok(())
    }
}
