//! The colours that the terminal says it has behind and for plain text.

use std::fmt::{self, Display};

/// The red, green and blue of the background. The default is black.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Background(pub [u8; 3]);

const NAMES: [(&str, Background); 2] =
    [("dark", Background([0; 3])), ("light", Background([0xff; 3]))];

impl Background {
    /// Takes `dark`, `light` or `#rrggbb`.
    pub fn parse(text: &str) -> Option<Self> {
        let Some(digits) = text.strip_prefix('#') else {
            return NAMES.iter().find(|(name, _)| *name == text).map(|(_, named)| *named);
        };
        (digits.len() == 6 && digits.bytes().all(|it| it.is_ascii_hexdigit())).then_some(())?;
        let [_, levels @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
        Some(Self(levels))
    }

    /// Gives black or white, whichever stands out. The weights are those of ITU-R BT.601.
    #[cfg(any(feature = "screen", feature = "cli"))]
    pub fn text_colour(self) -> [u8; 3] {
        let [red, green, blue] = self.0.map(u32::from);
        if 299 * red + 587 * green + 114 * blue > 127_500 { [0; 3] } else { [0xff; 3] }
    }
}

impl Display for Background {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        match NAMES.iter().find(|(_, named)| named == self) {
            Some((name, _)) => out.write_str(name),
            None => write!(out, "#{red:02x}{green:02x}{blue:02x}"),
        }
    }
}
