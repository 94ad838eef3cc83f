//! The colours that the terminal gives when a program asks for them.

use super::Background;
#[cfg(feature = "screen")]
use super::{Extras, Setting};

/// The colours of the text, the background and the cursor come after these.
pub const SIZE: usize = 256;
pub const BACKGROUND: usize = SIZE + 1;

/// xterm's first sixteen.
const BASIC: [u32; 16] = [
    0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f,
    0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];
/// The bits of each one's place here stand for red, green and blue.
const NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

/// The red, green and blue of the colour with the number of a `Setting::Colour`.
#[cfg(feature = "screen")]
pub fn present(extras: &Extras, number: usize, background: Background) -> [u8; 3] {
    let set = extras.settings.get(&Setting::Colour(number)).and_then(|it| str::from_utf8(it).ok());
    set.and_then(parse).unwrap_or_else(|| at_the_start(number, background))
}

pub fn parse(colour: &str) -> Option<[u8; 3]> {
    match colour.strip_prefix('#') {
        Some(digits) => u32::from_str_radix(digits, 16).ok().map(levels_of),
        None => NAMES
            .iter()
            .position(|name| *name == colour)
            .map(|bits| [1, 2, 4].map(|bit| if bits & bit == 0 { 0 } else { 0xff })),
    }
}

pub fn at_the_start(number: usize, background: Background) -> [u8; 3] {
    match number {
        0..16 => levels_of(BASIC[number]),
        16..232 => [36, 6, 1].map(|place| match (number - 16) / place % 6 {
            0 => 0,
            level => 55 + 40 * level as u8,
        }),
        232..SIZE => [8 + 10 * (number - 232) as u8; 3],
        _ if number == BACKGROUND => background.0,
        _ => background.text_colour(),
    }
}

fn levels_of(colour: u32) -> [u8; 3] {
    let [_, levels @ ..] = colour.to_be_bytes();
    levels
}
