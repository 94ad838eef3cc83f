//! Reads the size and a hash of an image from the sequences of sixel and iTerm2. No pixel is kept.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::Size;
use super::tag::IMAGE;

/// What a cell that an image covers shows.
pub const COVERED: char = '▒';
const BYTES_OF_HASH: usize = 6;

#[derive(Clone)]
pub struct Image {
    pub columns: usize,
    pub rows: usize,
    /// Such as `image-30x20-0123456789ab`, with its size in pixels.
    pub word: String,
}

impl Image {
    /// `pixels` are the width and height at which it is shown.
    pub fn new(pixels: [usize; 2], data: &[u8]) -> Self {
        let [width, height] = pixels.map(|length| length.clamp(1, u16::MAX.into()));
        let hash = hmac_sha256::Hash::hash(data);
        let digits: String =
            hash[..BYTES_OF_HASH].iter().map(|byte| format!("{byte:02x}")).collect();
        let [cell_width, cell_height] = Size::PIXELS_OF_A_CELL.map(usize::from);
        let word = format!("{IMAGE}{width}x{height}-{digits}");
        Self { columns: width.div_ceil(cell_width), rows: height.div_ceil(cell_height), word }
    }

    /// `data` follows the `q` of the sequence.
    pub fn of_sixel(data: &[u8]) -> Self {
        const PIXELS_IN_A_BAND: usize = 6;
        let (mut column, mut top, mut repeats) = (0, 0, 1);
        let mut size = [0, 0];
        for command in data.chunk_by(|_, next| next.is_ascii_digit() || *next == b';') {
            let numbers = command[1..].split(|&byte| byte == b';');
            let mut numbers = numbers.map(|it| number_in(it).unwrap_or(0).min(u16::MAX.into()));
            match command[0] {
                b'"' => size = [numbers.nth(2).unwrap_or(0), numbers.next().unwrap_or(0)],
                b'!' => repeats = numbers.next().unwrap_or(1).max(1),
                b'$' => column = 0,
                b'-' => (column, top) = (0, top + PIXELS_IN_A_BAND),
                sixel @ b'?'..=b'~' => {
                    column += std::mem::replace(&mut repeats, 1);
                    let height =
                        (sixel - b'?').checked_ilog2().map_or(0, |lowest| lowest as usize + 1);
                    size = [size[0].max(column), size[1].max(top + height)];
                }
                _ => {}
            }
        }
        Self::new(size, data)
    }

    /// `body` follows `File=`. Gives `None` for a file that is only downloaded.
    pub fn of_iterm(body: &[u8], window: Size) -> Option<Self> {
        let (arguments, data) = body.split_at(memchr::memchr(b':', body)?);
        let value_of = |name: &[u8]| {
            arguments.split(|&byte| byte == b';').find_map(|it| it.strip_prefix(name))
        };
        value_of(b"inline=").filter(|value| *value == b"1")?;
        let own = pixels_of_png(&data[1..]).unwrap_or(Size::PIXELS_OF_A_CELL.map(usize::from));
        let length_of = |name: &[u8], side: usize| {
            let value = value_of(name)?;
            if let Some(percent) = value.strip_suffix(b"%") {
                return Some(number_in(percent)? * usize::from(window.pixels()[side]) / 100);
            }
            let in_cells = || Some(number_in(value)? * usize::from(Size::PIXELS_OF_A_CELL[side]));
            value.strip_suffix(b"px").map_or_else(in_cells, number_in)
        };
        Some(Self::new(scaled(own, [length_of(b"width=", 0), length_of(b"height=", 1)]), data))
    }
}

/// The size of an image whose `own` is changed to what is `wanted`. A side that is not given follows the other.
pub fn scaled(own: [usize; 2], wanted: [Option<usize>; 2]) -> [usize; 2] {
    match wanted {
        [Some(width), Some(height)] => [width, height],
        [Some(width), None] => [width, width.saturating_mul(own[1]) / own[0].max(1)],
        [None, Some(height)] => [height.saturating_mul(own[0]) / own[1].max(1), height],
        [None, None] => own,
    }
}

pub fn pixels_of_png(base64: &[u8]) -> Option<[usize; 2]> {
    let head =
        BASE64_STANDARD.decode(base64.get(..32)?).ok().filter(|it| it.starts_with(b"\x89PNG"))?;
    let number_at =
        |at: usize| Some(u32::from_be_bytes(head.get(at..at + 4)?.try_into().ok()?) as usize);
    Some([number_at(16)?, number_at(20)?])
}

pub fn number_in(digits: &[u8]) -> Option<usize> {
    str::from_utf8(digits).ok()?.parse::<u32>().ok().map(|number| number as usize)
}
