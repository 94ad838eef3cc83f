//! alacritty's terminal, with what it lacks beside it: margins, a soft reset, and the rows that
//! have scrolled away.

use std::borrow::Cow;
use std::sync::mpsc::Sender;

use alacritty_terminal::Term;
use alacritty_terminal::event::{Event, EventListener};
use alacritty_terminal::grid::{Cursor, Dimensions};
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::{Config, TermMode};
use alacritty_terminal::vte::ansi::{CharsetIndex, Handler, NamedMode, NamedPrivateMode};
use unicode_width::UnicodeWidthChar;

use super::kitty_images::{KittyImages, Place};
use super::margins::{self, Margins, Towards};
use super::observer::Observer;
use super::{Background, Row, Size, cells};
use crate::harness::support::edition::Edition;
use crate::harness::support::widths;

const MAX_SCROLLED_ROWS: usize = 1_000_000;
const MAX_CHARACTERS: usize = 64 << 20;

pub struct Terminal {
    pub edition: Edition,
    pub background: Background,
    pub observer: Observer,
    pub term: Term<Replies>,
    pub replies: Replies,
    pub margins: Margins,
    pub kitty_images: KittyImages,
    /// The main screen's saved cursor, which alacritty overwrites on the way to the alternate one.
    pub saved_on_main: Option<Cursor<Cell>>,
    /// If this is false, the rows that scroll away are only counted.
    pub keeps_scrolled: bool,
    pub scrolled: Vec<Row>,
    /// How many more styled parts of scrolled rows are kept.
    pub spans_left: usize,
    pub rows_scrolled: usize,
    /// A short sequence can repeat a character 65,535 times, so the output's limit is not enough.
    pub characters: usize,
}

/// Where the answers to a program's queries go.
#[derive(Clone)]
pub struct Replies(Sender<String>);

impl EventListener for Replies {
    fn send_event(&self, event: Event) {
        if let Event::PtyWrite(reply) = event {
            let _ = self.0.send(reply);
        }
    }
}

impl Terminal {
    pub fn new(size: Size, edition: Edition, replies: Sender<String>) -> Self {
        // The history is emptied at once, so this only has to hold what one resize pushes out.
        let config = Config { scrolling_history: 1_000_000, ..Config::default() };
        Self {
            edition,
            background: Background::default(),
            observer: Observer::default(),
            term: Term::new(config, &size, Replies(replies.clone())),
            replies: Replies(replies),
            margins: Margins::none(&size),
            kitty_images: KittyImages::default(),
            saved_on_main: None,
            keeps_scrolled: true,
            scrolled: Vec::new(),
            spans_left: usize::MAX,
            rows_scrolled: 0,
            characters: 0,
        }
    }

    /// Returns `None` for a control.
    pub fn width_of(&self, character: char) -> Option<usize> {
        character
            .width()
            .map(|own| if self.edition.rules().pins_widths { widths::of(character) } else { own })
    }

    /// Writes a character that takes `width` columns, whatever alacritty's own tables say.
    pub fn write(&mut self, character: char, width: usize) {
        if character.width() == Some(width) {
            return self.term.input(character);
        }
        let was_at_edge = self.column() + 1 == self.term.columns();
        if width > 0 {
            self.term.input(if width == 1 { '\u{fffd}' } else { '\u{3000}' });
        }
        // Without wrapping, a wide character does not fit there.
        if width > 1 && was_at_edge && !self.has_mode(TermMode::LINE_WRAP) {
            return;
        }
        let is_held = self.term.grid().cursor.input_needs_wrap;
        let (line, mut column) = (Line::from(self.row()), self.column());
        let row = &mut self.term.grid_mut()[line][..];
        column = column.saturating_sub(usize::from(!is_held));
        if row[column].flags.contains(Flags::WIDE_CHAR_SPACER) {
            column = column.saturating_sub(1);
        }
        match width {
            0 => row[column].push_zerowidth(character),
            _ => row[column].c = character,
        }
    }

    pub fn size(&self) -> Size {
        Size { columns: self.term.columns() as u16, rows: self.term.screen_lines() as u16 }
    }

    /// `line` counts from the top of the window, and is negative for a row that has just left it.
    pub fn place_of(&self, line: i32, column: usize) -> Place {
        let row = self.rows_scrolled.saturating_add_signed(line as isize);
        Place { is_on_alternate: self.has_mode(TermMode::ALT_SCREEN), row, column }
    }

    pub fn shown_cells(&self, line: i32) -> Cow<'_, [Cell]> {
        self.kitty_images.over(&self.term.grid()[Line(line)][..], self.place_of(line, 0))
    }

    pub fn shown_row(&self, line: i32) -> Row {
        cells::row_of(&cells::in_the_size_of_their_row(self.shown_cells(line)))
    }

    pub fn reply(&self, text: String) {
        self.replies.send_event(Event::PtyWrite(text));
    }

    pub fn is_over_limit(&self) -> bool {
        self.rows_scrolled > MAX_SCROLLED_ROWS || self.characters > MAX_CHARACTERS
    }

    /// Takes rows out of alacritty's history as they enter it, before anything can erase them.
    pub fn collect_scrolled(&mut self) {
        let count = self.term.history_size();
        if count == 0 {
            return;
        }
        self.rows_scrolled += count;
        if self.keeps_scrolled && !self.is_over_limit() {
            for line in -(count as i32)..0 {
                let mut row = self.shown_row(line);
                row.spans.truncate(self.spans_left);
                row.spans.shrink_to_fit();
                self.spans_left -= row.spans.len();
                let links = row.spans.iter().filter_map(|span| span.link.as_deref());
                self.characters += links.map(String::len).sum::<usize>();
                self.scrolled.push(row);
            }
        }
        self.term.grid_mut().clear_history();
    }

    pub fn resize(&mut self, size: Size) {
        if (self.term.columns(), self.term.screen_lines()) == (size.columns(), size.screen_lines())
        {
            return;
        }
        self.term.resize(size);
        // Lines that wrap anew push the top rows out, even with blank rows below. A taller window
        // takes them back, and then gives up the blank rows.
        let grid = self.term.grid();
        let below_cursor = self.row() + 1..grid.screen_lines();
        let is_unused = |row: &usize| cells::row_of(&grid[Line::from(*row)][..]) == Row::default();
        let room = below_cursor.rev().take_while(is_unused).count().min(grid.history_size());
        self.term.resize(Size { rows: size.rows + room as u16, ..size });
        self.term.resize(size);
        self.margins = Margins { allows_sides: self.margins.allows_sides, ..Margins::none(&size) };
        self.collect_scrolled();
    }

    /// The text and the cursor's place stay.
    pub fn reset_softly(&mut self) {
        let Cursor { point, input_needs_wrap, .. } = self.term.grid().cursor;
        for mode in [NamedPrivateMode::Origin, NamedPrivateMode::CursorKeys] {
            self.term.unset_private_mode(mode.into());
        }
        for mode in [NamedPrivateMode::ShowCursor, NamedPrivateMode::LineWrap] {
            self.term.set_private_mode(mode.into());
        }
        self.term.unset_mode(NamedMode::Insert.into());
        self.term.set_active_charset(CharsetIndex::G0);
        self.term.set_scrolling_region(1, None);
        self.margins = Margins::none(&self.term);
        let grid = self.term.grid_mut();
        grid.saved_cursor = Cursor::default();
        grid.cursor = Cursor { point, input_needs_wrap, ..Cursor::default() };
    }

    /// They count from 1, with 0 for the edge.
    pub fn set_side_margins(&mut self, left: usize, right: usize) {
        let width = self.term.columns();
        let columns = left.saturating_sub(1)..if right == 0 { width } else { right.min(width) };
        if columns.len() > 1 {
            self.margins.columns = columns;
            self.goto(0, 0);
        }
    }

    pub fn has_side_margins(&self) -> bool {
        self.margins.columns.len() < self.term.columns()
    }

    pub fn has_mode(&self, mode: TermMode) -> bool {
        self.term.mode().contains(mode)
    }

    /// Gives the cursor's row, counted from the top of the window.
    pub fn row(&self) -> usize {
        self.term.grid().cursor.point.line.0 as usize
    }

    pub fn column(&self) -> usize {
        self.term.grid().cursor.point.column.0
    }

    pub fn is_between_side_margins(&self) -> bool {
        self.margins.columns.contains(&self.column())
    }

    pub fn put_cursor(&mut self, row: usize, column: usize) {
        let cursor = &mut self.term.grid_mut().cursor;
        cursor.point.line = Line::from(row);
        cursor.point.column = Column(column);
        cursor.input_needs_wrap = false;
    }

    pub fn move_in_column(&mut self, towards: Towards, count: usize) {
        let height = self.term.screen_lines();
        let row = margins::moved(self.row(), towards, count, &self.margins.rows, height);
        self.put_cursor(row, self.column());
    }

    pub fn move_in_row(&mut self, towards: Towards, count: usize) {
        let width = self.term.columns();
        let column = margins::moved(self.column(), towards, count, &self.margins.columns, width);
        self.put_cursor(self.row(), column);
    }

    /// What a program may address: in origin mode, only what is within the margins.
    pub fn addressable(&self) -> Margins {
        let Margins { rows, columns, .. } = &self.margins;
        if self.has_mode(TermMode::ORIGIN) {
            Margins { rows: rows.clone(), columns: columns.clone(), allows_sides: false }
        } else {
            Margins::none(&self.term)
        }
    }

    /// Scrolls what is within the margins, from `first_row` down.
    pub fn scroll_between_sides(&mut self, first_row: usize, towards: Towards, count: usize) {
        let Margins { rows, columns, .. } = &self.margins;
        if rows.contains(&first_row) {
            margins::scroll(self.term.grid_mut(), first_row..rows.end, columns, towards, count);
        }
    }

    /// Moves the text from the cursor up to the right margin.
    pub fn shift(&mut self, towards: Towards, count: usize) {
        if self.is_between_side_margins() {
            let columns = self.column()..self.margins.columns.end;
            margins::shift(self.term.grid_mut(), columns, towards, count);
        }
    }

    /// Blanks any wide character of which only a half is this far to the right of the cursor.
    pub fn cut_at<const N: usize>(&mut self, distances: [usize; N]) {
        let (line, column) = (Line::from(self.row()), self.column());
        margins::cut_at(self.term.grid_mut(), line, distances.map(|distance| column + distance));
    }
}
