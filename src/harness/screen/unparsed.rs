//! Finds the sequences that alacritty's parser drops, or takes for others.

use alacritty_terminal::vte::ansi::NamedColor;
use alacritty_terminal::vte::{Params, Parser, Perform};

use super::images::number_in;
use super::tag::ROW_SIZES;

pub enum Sequence {
    SoftReset,
    /// The two forms that name no level.
    EndModifyOtherKeys,
    /// The margins count from 1, with 0 for the edge. Unless mode 69 is set, the sequence saves the
    /// cursor instead.
    SideMargins {
        left: usize,
        right: usize,
    },
    /// A repeat that does not follow a character.
    EmptyRepeat,
    Rare(Rare),
}

/// What only edition 3 heeds. The other parser makes nothing of these.
pub enum Rare {
    Overline(bool),
    /// `None` stands for the usual size.
    RowSize(Option<&'static str>),
    /// Each has the number of a `Setting::Colour`.
    NamedColours(Vec<(usize, Vec<u8>)>),
    QueryOfCellSize,
    Sixel(Vec<u8>),
    Kitty(Vec<u8>),
    Iterm(Vec<u8>),
}

#[derive(Default)]
pub struct Unparsed {
    parser: Parser,
    finder: Finder,
}

#[derive(Default)]
struct Finder {
    found: Option<Sequence>,
    /// Until then, the end of all styles is of no interest.
    has_seen_overline: bool,
    follows_character: bool,
    /// The letter and the data of the device control string that is going on.
    string: (char, Vec<u8>),
}

impl Unparsed {
    /// Reads `output` up to the end of the first such sequence, and says how far that was.
    pub fn find_in(&mut self, output: &[u8]) -> (usize, Option<Sequence>) {
        let length = self.parser.advance_until_terminated(&mut self.finder, output);
        (length, self.finder.found.take())
    }
}

impl Finder {
    fn overline_after(&mut self, params: &Params) -> Option<Rare> {
        let mut is_on = None;
        let mut params = params.iter();
        while let Some(param) = params.next() {
            match param {
                [53] => (is_on, self.has_seen_overline) = (Some(true), true),
                [0 | 55] => is_on = Some(false),
                // The numbers of a colour follow.
                [38 | 48 | 58] if params.next() == Some(&[2]) => _ = params.nth(2),
                [38 | 48 | 58] => _ = params.next(),
                _ => {}
            }
        }
        is_on.filter(|_| self.has_seen_overline).map(Rare::Overline)
    }
}

impl Perform for Finder {
    fn print(&mut self, _: char) {
        self.follows_character = true;
    }

    fn execute(&mut self, _: u8) {
        self.follows_character = false;
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], is_cut: bool, action: char) {
        let number = |index: usize| params.iter().nth(index).map_or(0, |param| param[0].into());
        let follows_character = std::mem::take(&mut self.follows_character);
        self.found = match (intermediates, action) {
            _ if is_cut => None,
            (b"", 'b') if !follows_character => Some(Sequence::EmptyRepeat),
            (b"", 'm') => self.overline_after(params).map(Sequence::Rare),
            (b"!", 'p') => Some(Sequence::SoftReset),
            (b">", 'm') if number(0) == 0 => Some(Sequence::EndModifyOtherKeys),
            (b">", 'n') if number(0) == 4 => Some(Sequence::EndModifyOtherKeys),
            (b"", 's') => Some(Sequence::SideMargins { left: number(0), right: number(1) }),
            (b"", 't') if number(0) == 16 => Some(Sequence::Rare(Rare::QueryOfCellSize)),
            _ => None,
        };
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, action: u8) {
        self.follows_character = false;
        let size = match (intermediates, action) {
            (b"#", b'3') => Some(ROW_SIZES[0]),
            (b"#", b'4') => Some(ROW_SIZES[1]),
            (b"#", b'5') => None,
            (b"#", b'6') => Some(ROW_SIZES[2]),
            _ => return,
        };
        self.found = Some(Sequence::Rare(Rare::RowSize(size)));
    }

    fn osc_dispatch(&mut self, params: &[&[u8]], _: bool) {
        let colours: Vec<(usize, &[u8])> = match params {
            [b"1337", rest @ ..] => {
                let image =
                    rest.join(&b';').strip_prefix(b"File=").map(|it| Rare::Iterm(it.into()));
                self.found = image.map(Sequence::Rare);
                return;
            }
            [b"4", pairs @ ..] => (pairs.chunks_exact(2))
                .filter_map(|pair| Some((number_in(pair[0]).filter(|it| *it < 256)?, pair[1])))
                .collect(),
            [[b'1', digit @ b'0'..=b'2'], colours @ ..] => {
                let first = NamedColor::Foreground as usize + usize::from(digit - b'0');
                (first..=NamedColor::Cursor as usize).zip(colours.iter().copied()).collect()
            }
            _ => return,
        };
        let is_name = |colour: &[u8]| {
            colour.first().is_some_and(u8::is_ascii_alphabetic) && !colour.starts_with(b"rgb:")
        };
        let named = colours.into_iter().filter(|(_, colour)| is_name(colour));
        let named = named.map(|(number, name)| (number, name.to_ascii_lowercase())).collect();
        self.found = Some(Sequence::Rare(Rare::NamedColours(named)));
    }

    fn hook(&mut self, _: &Params, intermediates: &[u8], _: bool, action: char) {
        self.string = (if intermediates.is_empty() { action } else { ' ' }, Vec::new());
    }

    fn put(&mut self, byte: u8) {
        self.string.1.push(byte);
    }

    fn unhook(&mut self) {
        self.found = match std::mem::take(&mut self.string) {
            ('q', data) => Some(Sequence::Rare(Rare::Sixel(data))),
            ('G', command) => Some(Sequence::Rare(Rare::Kitty(command))),
            _ => None,
        };
    }

    fn terminated(&self) -> bool {
        self.found.is_some()
    }
}
