//! Follows the images of kitty's protocol, which lie over the cells until they are deleted.

use std::borrow::Cow;
use std::collections::BTreeMap;

use alacritty_terminal::term::cell::Cell;
use alacritty_terminal::vte::ansi::Color;

use super::images::{COVERED, Image, number_in, pixels_of_png, scaled};
use super::{Size, cells};

/// A program prints this in the cells that are to show an image, in the colour of its number.
const PLACEHOLDER: char = '\u{10eeee}';
const MOST_KEPT: usize = 1000;

#[derive(Default)]
pub struct KittyImages {
    /// The keys and the data of a command of which more is to come.
    unfinished: Option<(Keys, Vec<u8>)>,
    /// The size in pixels and the hash of each that has been sent, by its number.
    sent: BTreeMap<usize, ([usize; 2], [u8; 32])>,
    placements: Vec<Placement>,
}

/// A cell, with its row counted from the start of the program.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub is_on_alternate: bool,
    pub row: usize,
    pub column: usize,
}

struct Placement {
    /// These number the image, and this placement among its others.
    numbers: [usize; 2],
    /// This is `None` for an image that placeholders show.
    place: Option<Place>,
    image: Image,
}

/// The first part of a command, such as `a=T,f=100`.
struct Keys(Vec<u8>);

impl Keys {
    fn value(&self, key: u8) -> Option<&[u8]> {
        self.0.split(|&byte| byte == b',').find_map(|pair| pair.strip_prefix(&[key, b'=']))
    }

    fn letter(&self, key: u8) -> Option<u8> {
        self.value(key)?.first().copied()
    }

    fn number(&self, key: u8) -> Option<usize> {
        number_in(self.value(key)?).filter(|number| *number > 0)
    }

    fn image(&self) -> usize {
        self.number(b'i').or(self.number(b'I')).unwrap_or(0)
    }
}

impl KittyImages {
    /// Gives the image that `command` has put at the `cursor`, if the cursor is to move past it.
    pub fn obey(&mut self, command: &[u8], cursor: Place) -> Option<Image> {
        let (keys, part) = command.split_at(memchr::memchr(b';', command).unwrap_or(command.len()));
        let has_more = Keys(keys.into()).number(b'm').is_some();
        let (keys, mut data) = self.unfinished.take().unwrap_or((Keys(keys.into()), Vec::new()));
        data.extend(part.iter().skip(1));
        if has_more {
            self.unfinished = Some((keys, data));
            return None;
        }
        let action = keys.letter(b'a').unwrap_or(b't');
        match action {
            b't' | b'T' => self.receive(&keys, &data),
            b'd' => self.delete(&keys, cursor),
            _ => {}
        }
        matches!(action, b'T' | b'p').then(|| self.place(&keys, cursor))?
    }

    pub fn clear(&mut self, is_on_alternate: bool) {
        self.placements
            .retain(|it| it.place.is_none_or(|place| place.is_on_alternate != is_on_alternate));
    }

    /// The `cells` of the row that begins at `start`, with the images that lie over them.
    pub fn over<'a>(&self, cells: &'a [Cell], start: Place) -> Cow<'a, [Cell]> {
        let mut shown = Cow::Borrowed(cells);
        for Placement { numbers, place, image } in &self.placements {
            let columns: Vec<usize> = match place {
                None => (0..cells.len()).filter(|&at| stands_for(&cells[at], numbers[0])).collect(),
                Some(place) if covers(*place, image, Place { column: place.column, ..start }) => {
                    (place.column..cells.len()).take(image.columns).collect()
                }
                Some(_) => continue,
            };
            for column in columns {
                let cell = &mut shown.to_mut()[column];
                if matches!(cell.c, ' ' | PLACEHOLDER) {
                    cell.c = COVERED;
                }
                cells::set_word(cell, &image.word, true);
            }
        }
        shown
    }

    fn receive(&mut self, keys: &Keys, data: &[u8]) {
        // The name of a file that holds the pixels is often random.
        let data = if keys.letter(b't').is_none_or(|medium| medium == b'd') { data } else { b"" };
        let given = [b's', b'v'].map(|key| keys.number(key).unwrap_or(1));
        if self.sent.len() == MOST_KEPT {
            self.sent.pop_first();
        }
        self.sent.insert(
            keys.image(),
            (pixels_of_png(data).unwrap_or(given), hmac_sha256::Hash::hash(data)),
        );
        self.placements.retain(|it| keys.image() == 0 || it.numbers[0] != keys.image());
    }

    fn place(&mut self, keys: &Keys, cursor: Place) -> Option<Image> {
        let (own, hash) = self.sent.get(&keys.image())?;
        let length_of = |key: u8, side: usize| {
            Some(keys.number(key)? * usize::from(Size::PIXELS_OF_A_CELL[side]))
        };
        // These keys crop it or shift it, which a person can see.
        let cropping = b"xywhXY".iter().map(|&key| keys.number(key).unwrap_or(0) as u32);
        let data: Vec<u8> = cropping.flat_map(u32::to_be_bytes).chain(*hash).collect();
        let image = Image::new(scaled(*own, [length_of(b'c', 0), length_of(b'r', 1)]), &data);
        let numbers = [keys.image(), keys.number(b'p').unwrap_or(0)];
        self.placements.retain(|it| numbers.contains(&0) || it.numbers != numbers);
        if self.placements.len() == MOST_KEPT {
            self.placements.remove(0);
        }
        let place = keys.number(b'U').is_none().then_some(cursor);
        // An animation puts each picture on the last, which then does not show.
        self.placements.retain(|it| {
            it.place != place
                || place.is_none()
                || it.image.columns > image.columns
                || it.image.rows > image.rows
        });
        self.placements.push(Placement { numbers, place, image: image.clone() });
        (place.is_some() && keys.number(b'C').is_none()).then_some(image)
    }

    fn delete(&mut self, keys: &Keys, cursor: Place) {
        let is_meant =
            |it: &Placement| match keys.letter(b'd').map(|what| what.to_ascii_lowercase()) {
                Some(b'i' | b'n') => {
                    it.numbers[0] == keys.image()
                        && keys.number(b'p').is_none_or(|own| own == it.numbers[1])
                }
                Some(b'c') => it.place.is_some_and(|place| covers(place, &it.image, cursor)),
                _ => it.place.is_some(),
            };
        self.placements.retain(|it| !is_meant(it));
    }
}

fn covers(corner: Place, image: &Image, cell: Place) -> bool {
    corner.is_on_alternate == cell.is_on_alternate
        && (corner.row..corner.row + image.rows).contains(&cell.row)
        && (corner.column..corner.column + image.columns).contains(&cell.column)
}

fn stands_for(cell: &Cell, image: usize) -> bool {
    let number = match cell.fg {
        Color::Spec(rgb) => u32::from_be_bytes([0, rgb.r, rgb.g, rgb.b]) as usize,
        Color::Indexed(number) => number.into(),
        Color::Named(name) => name as usize,
    };
    cell.c == PLACEHOLDER && number == image & 0xff_ffff
}
