//! Turns the words of a style into the colours and the effects with which a cell is drawn.

use std::fmt::{self, Display};

use anstyle::{Color, Effects, Style};

use crate::harness::render::{LINK, style_of};
use crate::harness::screen::tag::OVERLINE;
use crate::harness::screen::{Background, palette};

/// These are easier to read on a dark page than xterm's are.
const FIRST_COLOURS: [u32; 16] = [
    0x1b1f27, 0xf0626b, 0x56c271, 0xe0b04a, 0x4f8ff0, 0xc678dd, 0x45b8c4, 0xc8ced8, 0x8590a0,
    0xff8e94, 0x80e59a, 0xf5d377, 0x85b6ff, 0xe0a3f2, 0x7adbe5, 0xffffff,
];
/// Programs put light text on the first eight colours, so those are darker as backgrounds.
const FIRST_BACKGROUNDS: [u32; 8] =
    [0x000000, 0xb3262f, 0x2e8b47, 0xb8860b, 0x1c43a8, 0x8e44ad, 0x1a8a96, 0xc8ced8];
const UNDERLINES: Effects = Effects::UNDERLINE
    .insert(Effects::DOUBLE_UNDERLINE)
    .insert(Effects::CURLY_UNDERLINE)
    .insert(Effects::DOTTED_UNDERLINE)
    .insert(Effects::DASHED_UNDERLINE);

/// Each property comes with its value.
pub type Css = Vec<(&'static str, String)>;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pen {
    pub style: Style,
    pub is_overlined: bool,
}

/// It is written as `#rrggbb`.
#[derive(Clone, Copy, PartialEq)]
pub struct Colour {
    /// A program may have set another colour under this number of a `Setting::Colour`.
    pub number: Option<usize>,
    usual: u32,
}

impl Pen {
    /// Words that name no style are passed over. A link is underlined.
    pub fn of(words: &str) -> Self {
        let mut style = style_of(words);
        if words.split(' ').any(|word| word.starts_with(LINK)) {
            style = style.underline();
        }
        Self { style, is_overlined: words.split(' ').any(|word| word == OVERLINE) }
    }

    pub fn has(self, effect: Effects) -> bool {
        self.style.get_effects().contains(effect)
    }

    pub fn is_underlined(self) -> bool {
        UNDERLINES.iter().any(|effect| self.has(effect))
    }

    pub fn ink(self) -> Colour {
        self.ink_and_paper()[0]
    }

    pub fn paper(self) -> Colour {
        self.ink_and_paper()[1]
    }

    pub fn underline_colour(self) -> Option<Colour> {
        self.style.get_underline_color().map(|colour| Colour::of(colour, &FIRST_COLOURS))
    }

    /// Gives its colours to the page, where a cell that has none takes those of the window.
    pub fn css(self) -> Css {
        let has_paper = self.paper() != Colour::PAPER;
        let colours = [
            ("color", (has_paper || self.ink() != Colour::INK).then(|| self.ink())),
            ("background", has_paper.then(|| self.paper())),
            ("text-decoration-color", self.underline_colour()),
        ];
        colours.into_iter().filter_map(|(name, colour)| Some((name, colour?.css()))).collect()
    }

    fn ink_and_paper(self) -> [Colour; 2] {
        let ink =
            self.style.get_fg_color().map_or(Colour::INK, |it| Colour::of(it, &FIRST_COLOURS));
        let paper = self
            .style
            .get_bg_color()
            .map_or(Colour::PAPER, |it| Colour::of(it, &FIRST_BACKGROUNDS));
        if self.has(Effects::INVERT) { [paper, ink] } else { [ink, paper] }
    }
}

impl Colour {
    pub const INK: Self = Self { number: Some(palette::SIZE), usual: 0xdde2e9 };
    pub const PAPER: Self = Self { number: Some(palette::BACKGROUND), usual: 0x14171d };
    pub const CURSOR: Self = Self { number: Some(palette::SIZE + 2), usual: 0xffb000 };

    fn of(colour: Color, first_colours: &[u32]) -> Self {
        let joined = |[red, green, blue]: [u8; 3]| u32::from_be_bytes([0, red, green, blue]);
        let number = match colour {
            Color::Rgb(rgb) => return Self { number: None, usual: joined([rgb.0, rgb.1, rgb.2]) },
            Color::Ansi(named) => named as usize,
            Color::Ansi256(numbered) => numbered.0.into(),
        };
        let own = first_colours.get(number).or(FIRST_COLOURS.get(number)).copied();
        let usual = || joined(palette::at_the_start(number, Background::default()));
        Self { number: Some(number), usual: own.unwrap_or_else(usual) }
    }

    pub fn of_levels([red, green, blue]: [u8; 3]) -> Self {
        Self::of((red, green, blue).into(), &[])
    }

    pub fn levels(self) -> (u8, u8, u8) {
        let [_, red, green, blue] = self.usual.to_be_bytes();
        (red, green, blue)
    }

    fn css(self) -> String {
        match (self, self.number) {
            (Self::INK, _) => "var(--ink)".into(),
            (Self::PAPER, _) => "var(--terminal)".into(),
            (_, Some(number)) => format!("var(--colour-{number},{self})"),
            (_, None) => self.to_string(),
        }
    }
}

impl Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#{:06x}", self.usual)
    }
}
