//! Acts on the sequences that only edition 3 heeds: images, overlines, large rows and named colours.

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::Cell;
use alacritty_terminal::vte::ansi::Handler;
use encoding_rs::{Decoder, UTF_8};

use super::images::{COVERED, Image};
use super::margins::{self, Towards};
use super::tag::OVERLINE;
use super::terminal::Terminal;
use super::unparsed::Rare;
use super::{Setting, Size, cells};

const ESC: u8 = 0x1b;

/// Rewrites output so that the parser drops nothing which a terminal shows.
pub struct Rewriter {
    decoder: Decoder,
    follows_esc: bool,
}

impl Rewriter {
    pub fn new() -> Self {
        Self { decoder: UTF_8.new_decoder_without_bom_handling(), follows_esc: false }
    }

    /// A byte that is not UTF-8 becomes U+FFFD. An APC string, in which kitty's images come, becomes
    /// a device control string.
    pub fn rewrite(&mut self, output: &[u8]) -> Vec<u8> {
        let mut text =
            String::with_capacity(self.decoder.max_utf8_buffer_length(output.len()).unwrap_or(0));
        let _ = self.decoder.decode_to_string(output, &mut text, false);
        let mut bytes = text.into_bytes();
        for byte in &mut bytes {
            if std::mem::replace(&mut self.follows_esc, *byte == ESC) && *byte == b'_' {
                *byte = b'P';
            }
        }
        bytes
    }
}

impl Terminal {
    pub fn obey(&mut self, sequence: Rare) {
        match sequence {
            Rare::Overline(is_on) => {
                cells::set_word(&mut self.term.grid_mut().cursor.template, OVERLINE, is_on)
            }
            Rare::RowSize(size) => self.set_row_size(size),
            Rare::NamedColours(colours) => {
                colours
                    .iter()
                    .for_each(|(number, name)| self.observer.set(Setting::Colour(*number), name));
            }
            Rare::QueryOfCellSize => {
                let [width, height] = Size::PIXELS_OF_A_CELL;
                self.reply(format!("\x1b[6;{height};{width}t"));
            }
            Rare::Sixel(data) => self.cover(&Image::of_sixel(&data)),
            Rare::Iterm(body) => {
                if let Some(image) = Image::of_iterm(&body, self.size()) {
                    self.cover(&image);
                    self.move_in_row(Towards::End, image.columns);
                }
            }
            Rare::Kitty(command) => {
                let cursor = self.place_of(self.row() as i32, self.column());
                if let Some(image) = self.kitty_images.obey(&command, cursor) {
                    (1..image.rows).for_each(|_| self.linefeed());
                    self.move_in_row(Towards::End, image.columns);
                }
            }
        }
    }

    pub fn row_size(&self) -> Option<&'static str> {
        cells::size_of_row(&self.term.grid()[Line::from(self.row())][..])
    }

    /// The last cell of the row keeps it, since a large row does not reach that far.
    pub fn set_row_size(&mut self, size: Option<&str>) {
        let (line, column) = (Line::from(self.row()), self.term.last_column());
        let old = self.row_size();
        let cell = &mut self.term.grid_mut()[line][column];
        old.into_iter().for_each(|word| cells::set_word(cell, word, false));
        size.into_iter().for_each(|word| cells::set_word(cell, word, true));
    }

    /// Fills the cells from the cursor on, and leaves that in the last row of the image.
    fn cover(&mut self, image: &Image) {
        let mut cell = Cell { c: COVERED, ..Cell::default() };
        cells::set_word(&mut cell, &image.word, true);
        let columns = self.column()..self.term.columns().min(self.column() + image.columns);
        for number in 0..image.rows {
            self.characters += columns.len();
            if self.is_over_limit() {
                return;
            }
            if number > 0 {
                self.linefeed();
            }
            let line = Line::from(self.row());
            margins::cut_at(self.term.grid_mut(), line, [columns.start, columns.end]);
            columns
                .clone()
                .for_each(|column| self.term.grid_mut()[line][Column(column)] = cell.clone());
        }
    }
}
