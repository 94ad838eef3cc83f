//! A window as a test reads it: text, rows, cells, the cursor and the title.

use std::fmt::{self, Debug, Display};

use anstyle::{Color, Effects};

use crate::harness::golden::START;
use crate::harness::render;
use crate::harness::screen::tag::Tag;
use crate::harness::screen::{Row, Setting, Span, Window};
use crate::harness::support::edition::Edition;
use crate::harness::support::widths;

/// What a [`Terminal`](crate::Terminal) shows at one moment. Columns and rows count from 1.
///
/// It is displayed as a whole frame of a golden, with its styles, for `insta::assert_snapshot!`.
#[derive(Clone)]
pub struct Screen {
    window: Window,
}

/// One place of a [`Screen`], and how it looks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the style of its name")]
pub struct Cell {
    /// One character with its accents, or a space. Both halves of a wide character have it.
    pub text: String,
    pub foreground: Colour,
    pub background: Colour,
    pub bold: bool,
    pub dim: bool,
    pub italic: bool,
    /// Any kind of underline counts.
    pub underline: bool,
    pub blink: bool,
    pub reverse: bool,
    pub strike: bool,
    /// The address that a click on it opens.
    pub link: Option<String>,
}

/// A colour as the program has named it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the colour of its name")]
pub enum Colour {
    /// The terminal's own.
    #[default]
    Default,
    Black,
    Red,
    Green,
    Yellow,
    Blue,
    Magenta,
    Cyan,
    White,
    /// From 8 to 15 come the bright forms of those above, and then the rest of the 256.
    Numbered(u8),
    Rgb(u8, u8, u8),
}

impl Screen {
    pub(crate) fn of(window: Window) -> Self {
        Self { window }
    }

    /// All rows, each ended by a line break, less the blank ones at the bottom.
    pub fn text(&self) -> String {
        let rows = self.rows();
        let used = rows.iter().rposition(|row| !row.is_empty()).map_or(0, |last| last + 1);
        rows[..used].iter().flat_map(|row| [row, "\n"]).collect()
    }

    /// Every row of the window, with no spaces at its end.
    pub fn rows(&self) -> Vec<String> {
        self.window.rows.iter().map(text_of).collect()
    }

    /// One of [`rows`](Self::rows).
    ///
    /// # Panics
    ///
    /// It panics if the window has no such row.
    #[track_caller]
    pub fn row(&self, row: u16) -> String {
        text_of(self.numbered(row))
    }

    /// Whether `text` stands within one line, even a line that wraps.
    pub fn contains(&self, text: &str) -> bool {
        self.window.shows(text)
    }

    /// The column and the row of the middle of `text`, where it stands first. As for a click,
    /// whole words go before places inside a longer word.
    pub fn find(&self, text: &str) -> Option<(u16, u16)> {
        self.window.places_of(text, Edition::LATEST).first().map(|point| (point.column, point.row))
    }

    /// What stands in one place.
    ///
    /// # Panics
    ///
    /// It panics if the window has no such row, or `column` is 0.
    #[track_caller]
    pub fn cell(&self, column: u16, row: u16) -> Cell {
        assert!(column > 0, "there is no column 0: columns count from 1");
        let cell = cells_of(self.numbered(row)).into_iter().nth(usize::from(column) - 1);
        cell.unwrap_or_else(|| Cell { text: " ".into(), ..Cell::default() })
    }

    /// Gives the cursor's column and row, unless it is hidden.
    pub fn cursor(&self) -> Option<(u16, u16)> {
        let cursor = self.window.cursor;
        let before = self.window.rows.get(cursor.row)?.part(0..cursor.offset);
        cursor.is_visible.then(|| (widths::of_text(&before) as u16 + 1, cursor.row as u16 + 1))
    }

    /// The window's title, which is empty unless the program has set one.
    pub fn title(&self) -> String {
        let title = self.window.extras.settings.get(&Setting::Title);
        title.map(|title| String::from_utf8_lossy(title).into_owned()).unwrap_or_default()
    }

    /// Lists the cells of each row, up to the last that is not a plain blank.
    pub(crate) fn cells(&self) -> Vec<Vec<Cell>> {
        self.window.rows.iter().map(cells_of).collect()
    }

    pub(crate) fn window(&self) -> &Window {
        &self.window
    }

    #[track_caller]
    fn numbered(&self, row: u16) -> &Row {
        let rows = &self.window.rows;
        match rows.get(usize::from(row).wrapping_sub(1)) {
            Some(found) => found,
            None => panic!("there is no row {row}: the rows count from 1 to {}", rows.len()),
        }
    }
}

fn text_of(row: &Row) -> String {
    row.text.trim_end_matches(' ').to_owned()
}

fn cells_of(row: &Row) -> Vec<Cell> {
    let end = row.spans.last().map_or(0, |last| last.offsets.end);
    let blanks = (row.text.len()..end).map(|offset| (offset, ' '));
    let mut characters = row.text.char_indices().chain(blanks).peekable();
    let mut spans = row.spans.iter().peekable();
    let mut cells = Vec::new();
    while let Some((offset, first)) = characters.next() {
        let mut text = String::from(first);
        while let Some((_, accent)) = characters.next_if(|(_, next)| widths::of(*next) == 0) {
            text.push(accent);
        }
        while spans.next_if(|span| span.offsets.end <= offset).is_some() {}
        let span = spans.peek().filter(|span| span.offsets.contains(&offset));
        let cell = Cell { text, ..span.map(|span| Cell::in_style_of(span)).unwrap_or_default() };
        cells.extend(std::iter::repeat_n(cell, widths::of(first)));
    }
    cells
}

impl Cell {
    fn in_style_of(span: &Span) -> Self {
        let has = |effect: Effects| span.style.get_effects().contains(effect);
        let underlines = [
            Effects::UNDERLINE,
            Effects::DOUBLE_UNDERLINE,
            Effects::CURLY_UNDERLINE,
            Effects::DOTTED_UNDERLINE,
            Effects::DASHED_UNDERLINE,
        ];
        let address = span.link.as_deref().map(|tag| Tag::of(tag).address);
        Self {
            text: String::new(),
            foreground: Colour::of(span.style.get_fg_color()),
            background: Colour::of(span.style.get_bg_color()),
            bold: has(Effects::BOLD),
            dim: has(Effects::DIMMED),
            italic: has(Effects::ITALIC),
            underline: underlines.into_iter().any(has),
            blink: has(Effects::BLINK),
            reverse: has(Effects::INVERT),
            strike: has(Effects::STRIKETHROUGH),
            link: address.filter(|it| !it.is_empty()).map(str::to_owned),
        }
    }
}

impl Colour {
    fn of(colour: Option<Color>) -> Self {
        use Colour::{Black, Blue, Cyan, Green, Magenta, Red, White, Yellow};
        let number = match colour {
            None => return Self::Default,
            Some(Color::Rgb(rgb)) => return Self::Rgb(rgb.0, rgb.1, rgb.2),
            Some(Color::Ansi(named)) => named as u8,
            Some(Color::Ansi256(numbered)) => numbered.0,
        };
        let named = [Black, Red, Green, Yellow, Blue, Magenta, Cyan, White];
        named.get(usize::from(number)).copied().unwrap_or(Self::Numbered(number))
    }
}

/// Two are equal if a golden could not tell them apart.
impl PartialEq for Screen {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Display for Screen {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frame = render::frame_of(&self.window).map_err(|_| fmt::Error)?;
        // insta would drop blank rows at the top.
        write!(out, "{}{frame}", if frame.starts_with('\n') { START } else { "" })
    }
}

impl Debug for Screen {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "\n{self}")
    }
}
