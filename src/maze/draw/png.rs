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
    let rows = scene.maze.rows();
    let cols = scene.maze.cols();
    let scale = Scale::of(rows, cols);
    let (width, height) = scale.pixels(shapes::canvas_size(rows, cols));
    let stride = width.div_ceil(PIXELS_PER_BYTE);
    let mut raster = Raster { scale, stride, bytes: vec![0; stride * height] };
    shapes::draw(scene, &mut raster)?;

    let mut out = KeepsError { out, error: None };
    let encoded = encode(&raster.bytes, width, height, &mut out);
    out.error.map_or(encoded.map_err(io::Error::other), Err)
}

fn encode(
    pixels: &[u8],
    width: usize,
    height: usize,
    out: impl Write,
) -> Result<(), png::EncodingError> {
    let mut encoder = png::Encoder::new(out, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::Two);
    encoder.set_palette(&PALETTE[..]);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer()?;
    stream.write_all(pixels)?;
    stream.finish()?;
    writer.finish()
}

/// The encoder turns an I/O error into text, after which a closed pipe is not known as one.
struct KeepsError<W> {
    out: W,
    error: Option<io::Error>,
}

impl<W: Write> Write for KeepsError<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write_all(bytes).map(|()| bytes.len());
        written.map_err(|error| self.error.get_or_insert(error).kind().into())
    }

    /// The caller flushes, and so sees that error as it is.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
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
        let from = self.scale.pixels(from);
        let to = self.scale.pixels(to);
        let span = |one: usize, other: usize| one.min(other) - reach..one.max(other) + reach;
        self.fill(ink, span(from.0, to.0), span(from.1, to.1));
        Ok(())
    }

    fn triangle(&mut self, centre: Point) -> io::Result<()> {
        let ((x, y), reach) = (self.scale.pixels(centre), self.scale.cell.div_ceil(4));
        for column in 0..2 * reach {
            let x = x - reach + column;
            let half_height = reach - column / 2;
            self.fill(Ink::Way, x..x + 1, y - half_height..y + half_height);
        }
        Ok(())
    }
}
