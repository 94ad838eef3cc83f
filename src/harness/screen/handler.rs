//! What each sequence does. Most are passed on to alacritty, and the rest follow xterm where
//! alacritty does otherwise.

use std::sync::Arc;

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::vte::ansi::{
    Attr, CharsetIndex, ClearMode, CursorShape, CursorStyle, Handler, Hyperlink, KeyboardModes,
    KeyboardModesApplyBehavior, LineClearMode, Mode, ModifyOtherKeys, PrivateMode, Rgb,
    StandardCharset, TabulationClearMode,
};

use super::margins::{Margins, Towards};
use super::terminal::Terminal;
use super::{Setting, cells, palette};

/// xterm changes its width only if its user has allowed that.
const WIDTH_OF_132: u16 = 3;
const REVERSE_VIDEO: u16 = 5;
const ORIGIN: u16 = 6;
const SIDE_MARGINS: u16 = 69;
/// The modes from before 1049, which joined them.
const OLD_ALTERNATE_SCREEN: [u16; 2] = [47, 1047];
const OLD_SAVE_CURSOR: u16 = 1048;
const QUERY_OF_CURSOR: usize = 6;
/// Terminals take no link of more bytes than this.
const LONGEST_LINK: usize = 2083;

impl Terminal {
    /// Wraps at the right margin, as alacritty does only at the edge.
    fn input_between_sides(&mut self, character: char, width: usize) {
        let end = self.margins.columns.end;
        let is_full = self.term.grid().cursor.input_needs_wrap
            || (self.column() < end && self.column() + width > end);
        if width > 0 && is_full {
            self.term.grid_mut().cursor.input_needs_wrap = false;
            if self.has_mode(TermMode::LINE_WRAP) {
                self.linefeed();
                self.put_cursor(self.row(), self.margins.columns.start);
            }
        }
        let was_before_margin = self.column() < end;
        self.write(character, width);
        if was_before_margin && self.column() >= end {
            self.put_cursor(self.row(), end - 1);
            self.term.grid_mut().cursor.input_needs_wrap = true;
        }
    }

    /// Moves by one row, or scrolls at the margin.
    fn index_between_sides(&mut self, towards: Towards) {
        let rows = &self.margins.rows;
        let (margin, text_goes) = match towards {
            Towards::Start => (rows.start, Towards::End),
            Towards::End => (rows.end - 1, Towards::Start),
        };
        if self.row() != margin {
            self.move_in_column(towards, 1);
        } else if self.is_between_side_margins() {
            self.scroll_between_sides(rows.start, text_goes, 1);
        }
    }

    /// A tab stops at the right margin.
    fn tab(&mut self, tab: impl FnOnce(&mut Self)) {
        let last = self.margins.columns.end - 1;
        let was_before_margin = self.column() <= last;
        tab(self);
        if was_before_margin && self.column() > last {
            self.put_cursor(self.row(), last);
        }
        self.collect_scrolled();
    }

    /// After an edit, the next character goes into the last column and not into the next row.
    fn end_held_wrap(&mut self) {
        if self.edition.rules().edits_as_xterm {
            self.term.grid_mut().cursor.input_needs_wrap = false;
        }
    }

    fn return_after_edit_of_rows(&mut self) {
        let is_within = self.margins.rows.contains(&self.row()) && self.is_between_side_margins();
        if self.edition.rules().edits_as_xterm && is_within {
            self.carriage_return();
        }
    }
}

macro_rules! pass_on {
    ($($method:ident($($name:ident: $kind:ty),*);)*) => {$(
        fn $method(&mut self, $($name: $kind),*) {
            self.term.$method($($name),*);
            self.collect_scrolled();
        }
    )*};
}

/// What is not here leaves no trace.
impl Handler for Terminal {
    fn input(&mut self, character: char) {
        self.characters += 1;
        if self.is_over_limit() {
            return;
        }
        match self.width_of(character) {
            None => {}
            Some(width) if self.has_side_margins() => self.input_between_sides(character, width),
            Some(width) => self.write(character, width),
        }
        self.collect_scrolled();
    }

    fn goto(&mut self, line: i32, column: usize) {
        self.goto_line(line);
        self.goto_col(column);
    }

    fn goto_line(&mut self, line: i32) {
        let rows = self.addressable().rows;
        self.put_cursor((rows.start + line.max(0) as usize).min(rows.end - 1), self.column());
    }

    fn goto_col(&mut self, column: usize) {
        let columns = self.addressable().columns;
        self.put_cursor(self.row(), (columns.start + column).min(columns.end - 1));
    }

    fn move_up(&mut self, count: usize) {
        self.move_in_column(Towards::Start, count);
    }

    fn move_down(&mut self, count: usize) {
        self.move_in_column(Towards::End, count);
    }

    fn move_backward(&mut self, count: usize) {
        self.move_in_row(Towards::Start, count);
    }

    fn move_forward(&mut self, count: usize) {
        self.move_in_row(Towards::End, count);
    }

    fn move_up_and_cr(&mut self, count: usize) {
        self.move_up(count);
        self.carriage_return();
    }

    fn move_down_and_cr(&mut self, count: usize) {
        self.move_down(count);
        self.carriage_return();
    }

    fn backspace(&mut self) {
        self.move_backward(1);
    }

    fn carriage_return(&mut self) {
        self.move_backward(self.term.columns());
    }

    fn put_tab(&mut self, count: u16) {
        self.tab(|this| this.term.put_tab(count));
    }

    fn move_forward_tabs(&mut self, count: u16) {
        self.tab(|this| this.term.move_forward_tabs(count));
    }

    fn linefeed(&mut self) {
        self.term.grid_mut().cursor.input_needs_wrap = false;
        if self.has_side_margins() {
            return self.index_between_sides(Towards::End);
        }
        self.term.linefeed();
        self.collect_scrolled();
    }

    fn reverse_index(&mut self) {
        self.end_held_wrap();
        if self.has_side_margins() {
            return self.index_between_sides(Towards::Start);
        }
        self.term.reverse_index();
    }

    fn scroll_up(&mut self, count: usize) {
        if self.has_side_margins() {
            return self.scroll_between_sides(self.margins.rows.start, Towards::Start, count);
        }
        self.term.scroll_up(count);
        self.collect_scrolled();
    }

    fn scroll_down(&mut self, count: usize) {
        if self.has_side_margins() {
            return self.scroll_between_sides(self.margins.rows.start, Towards::End, count);
        }
        self.term.scroll_down(count);
    }

    fn insert_blank_lines(&mut self, count: usize) {
        if !self.has_side_margins() {
            self.term.insert_blank_lines(count);
        } else if self.is_between_side_margins() {
            self.scroll_between_sides(self.row(), Towards::End, count);
        }
        self.return_after_edit_of_rows();
    }

    fn delete_lines(&mut self, count: usize) {
        if !self.has_side_margins() {
            self.term.delete_lines(count);
            self.term.grid_mut().clear_history();
        } else if self.is_between_side_margins() {
            self.scroll_between_sides(self.row(), Towards::Start, count);
        }
        self.return_after_edit_of_rows();
    }

    fn insert_blank(&mut self, count: usize) {
        self.end_held_wrap();
        self.shift(Towards::End, count);
    }

    fn delete_chars(&mut self, count: usize) {
        self.end_held_wrap();
        self.shift(Towards::Start, count);
    }

    fn erase_chars(&mut self, count: usize) {
        self.end_held_wrap();
        self.cut_at([0, count]);
        self.term.erase_chars(count);
    }

    fn clear_line(&mut self, mode: LineClearMode) {
        match mode {
            LineClearMode::Left => self.cut_at([1]),
            LineClearMode::Right if !self.term.grid().cursor.input_needs_wrap => self.cut_at([0]),
            LineClearMode::Right | LineClearMode::All => {}
        }
        let size = self.row_size();
        self.term.clear_line(mode);
        if size.is_some() {
            self.set_row_size(size);
        }
    }

    fn clear_screen(&mut self, mode: ClearMode) {
        let cursor_line = self.term.grid().cursor.point.line;
        match mode {
            // alacritty would scroll the text away, and it was erased.
            ClearMode::All => {
                self.kitty_images.clear(self.has_mode(TermMode::ALT_SCREEN));
                return self.term.grid_mut().reset_region(..);
            }
            ClearMode::Above => {
                // alacritty spares the first row when the cursor is in the second.
                self.term.grid_mut().reset_region(..cursor_line);
                self.cut_at([1]);
            }
            ClearMode::Below => self.cut_at([0]),
            ClearMode::Saved => {}
        }
        self.term.clear_screen(mode);
    }

    fn set_scrolling_region(&mut self, top: usize, bottom: Option<usize>) {
        let height = self.term.screen_lines();
        let bottom = bottom.map_or(height, |bottom| bottom.min(height));
        if top < bottom {
            self.term.set_scrolling_region(top, Some(bottom));
            self.margins.rows = top - 1..bottom;
            self.goto(0, 0);
        }
    }

    fn reset_state(&mut self) {
        self.term.reset_state();
        self.observer.reset();
        self.margins = Margins::none(&self.term);
        self.saved_on_main = None;
        self.kitty_images = Default::default();
    }

    fn terminal_attribute(&mut self, attribute: Attr) {
        let flags = &mut self.term.grid_mut().cursor.template.flags;
        match attribute {
            Attr::BlinkSlow | Attr::BlinkFast => {
                flags.set(cells::BLINK, self.edition.rules().sees_extras)
            }
            Attr::CancelBlink => flags.remove(cells::BLINK),
            // That is what alacritty's parser makes of SGR 21.
            Attr::CancelBold => self.term.terminal_attribute(Attr::DoubleUnderline),
            other => self.term.terminal_attribute(other),
        }
    }

    fn set_hyperlink(&mut self, link: Option<Hyperlink>) {
        if self.edition.rules().sees_extras {
            let address = link.map(|link| link.uri).filter(|address| address.len() <= LONGEST_LINK);
            cells::set_address(
                &mut self.term.grid_mut().cursor.template,
                &address.unwrap_or_default(),
            );
        }
    }

    fn set_title(&mut self, title: Option<String>) {
        self.observer.set(Setting::Title, title.unwrap_or_default().as_bytes());
    }

    fn push_title(&mut self) {
        self.observer.push_title();
    }

    fn pop_title(&mut self) {
        self.observer.pop_title();
    }

    fn clipboard_store(&mut self, target: u8, base64: &[u8]) {
        self.observer.copy(target, base64);
    }

    fn set_cursor_style(&mut self, style: Option<CursorStyle>) {
        self.observer.set_cursor_style(style);
    }

    fn set_cursor_shape(&mut self, shape: CursorShape) {
        self.observer.set_cursor_style(Some(CursorStyle { shape, blinking: false }));
    }

    fn set_color(&mut self, index: usize, colour: Rgb) {
        self.observer.set(Setting::Colour(index), colour.to_string().as_bytes());
    }

    fn reset_color(&mut self, index: usize) {
        self.observer.set(Setting::Colour(index), b"");
    }

    fn bell(&mut self) {
        Arc::make_mut(&mut self.observer.extras).bells += 1;
    }

    fn push_keyboard_mode(&mut self, modes: KeyboardModes) {
        self.observer.push_kitty_keys(*self.term.mode(), modes);
    }

    fn pop_keyboard_modes(&mut self, count: u16) {
        self.observer.pop_kitty_keys(*self.term.mode(), count.into());
    }

    fn set_keyboard_mode(&mut self, modes: KeyboardModes, how: KeyboardModesApplyBehavior) {
        self.observer.set_kitty_keys(*self.term.mode(), modes, how);
    }

    fn set_modify_other_keys(&mut self, mode: ModifyOtherKeys) {
        self.observer.asked.other_keys = match mode {
            ModifyOtherKeys::Reset => 0,
            ModifyOtherKeys::EnableExceptWellDefined => 1,
            ModifyOtherKeys::EnableAll => 2,
        };
    }

    fn report_keyboard_mode(&mut self) {
        if self.edition.rules().has_modern_keys {
            self.reply(format!("\x1b[?{}u", self.observer.wishes(*self.term.mode()).kitty));
        }
    }

    fn report_modify_other_keys(&mut self) {
        if self.edition.rules().has_modern_keys {
            self.reply(format!("\x1b[>4;{}m", self.observer.asked.other_keys));
        }
    }

    fn report_private_mode(&mut self, mode: PrivateMode) {
        let rules = self.edition.rules();
        let is_on = match mode.raw() {
            SIDE_MARGINS => Some(self.margins.allows_sides).filter(|_| rules.answers_in_full),
            other => {
                self.observer.asked.has_mouse_mode(other).filter(|_| rules.reports_mouse_modes)
            }
        };
        match is_on {
            Some(is_on) => {
                self.reply(format!("\x1b[?{};{}$y", mode.raw(), if is_on { 1 } else { 2 }))
            }
            None => self.term.report_private_mode(mode),
        }
    }

    fn set_private_mode(&mut self, mode: PrivateMode) {
        self.observer.asked.set_mouse_mode(mode.raw(), true);
        match mode.raw() {
            WIDTH_OF_132 => {}
            REVERSE_VIDEO => Arc::make_mut(&mut self.observer.extras).flashes += 1,
            SIDE_MARGINS => self.margins.allows_sides = true,
            OLD_SAVE_CURSOR => self.term.save_cursor_position(),
            old if OLD_ALTERNATE_SCREEN.contains(&old) && !self.has_mode(TermMode::ALT_SCREEN) => {
                self.saved_on_main = Some(self.term.grid().saved_cursor.clone());
                self.term.swap_alt();
            }
            _ => self.term.set_private_mode(mode),
        }
        if mode.raw() == ORIGIN {
            self.goto(0, 0);
        }
    }

    fn unset_private_mode(&mut self, mode: PrivateMode) {
        self.observer.asked.set_mouse_mode(mode.raw(), false);
        match mode.raw() {
            WIDTH_OF_132 => {}
            SIDE_MARGINS => {
                self.margins =
                    Margins { rows: self.margins.rows.clone(), ..Margins::none(&self.term) };
            }
            OLD_SAVE_CURSOR => self.term.restore_cursor_position(),
            old if OLD_ALTERNATE_SCREEN.contains(&old) && self.has_mode(TermMode::ALT_SCREEN) => {
                let cursor = self.term.grid().cursor.clone();
                self.term.swap_alt();
                self.term.grid_mut().cursor = cursor;
            }
            _ => self.term.unset_private_mode(mode),
        }
        if mode.raw() == ORIGIN {
            self.goto(0, 0);
        }
        if !self.has_mode(TermMode::ALT_SCREEN)
            && let Some(mut saved) = self.saved_on_main.take()
        {
            // The window may have shrunk since.
            saved.point.line = saved.point.line.min(self.term.bottommost_line());
            saved.point.column = saved.point.column.min(self.term.last_column());
            self.term.grid_mut().saved_cursor = saved;
        }
        if !self.has_mode(TermMode::ALT_SCREEN) {
            self.kitty_images.clear(true);
        }
        // A resize may have pushed rows off the main screen while it was hidden.
        self.collect_scrolled();
    }

    fn device_status(&mut self, query: usize) {
        if query != QUERY_OF_CURSOR {
            return self.term.device_status(query);
        }
        let Margins { rows, columns, .. } = self.addressable();
        let row = self.row().saturating_sub(rows.start) + 1;
        self.reply(format!("\x1b[{row};{}R", self.column().saturating_sub(columns.start) + 1));
    }

    fn identify_terminal(&mut self, intermediate: Option<char>) {
        if intermediate == Some('>') {
            // alacritty gives its own version, so an upgrade could change what a program does.
            self.reply("\x1b[>0;10;1c".into());
        } else {
            self.term.identify_terminal(intermediate);
        }
    }

    fn dynamic_color_sequence(&mut self, prefix: String, index: usize, terminator: &str) {
        let levels = match self.edition.rules().answers_in_full {
            true => palette::present(&self.observer.extras, index, self.background),
            false if index < palette::SIZE => return,
            false => palette::at_the_start(index, self.background),
        };
        let levels = levels.map(|it| format!("{it:02x}{it:02x}"));
        self.reply(format!("\x1b]{prefix};rgb:{}{terminator}", levels.join("/")));
    }

    fn text_area_size_pixels(&mut self) {
        if self.edition.rules().answers_in_full {
            let [width, height] = self.size().pixels();
            self.reply(format!("\x1b[4;{height};{width}t"));
        }
    }

    pass_on! {
        move_backward_tabs(count: u16);
        set_horizontal_tabstop();
        clear_tabs(mode: TabulationClearMode);
        newline();
        save_cursor_position();
        restore_cursor_position();
        decaln();
        set_mode(mode: Mode);
        unset_mode(mode: Mode);
        set_active_charset(index: CharsetIndex);
        configure_charset(index: CharsetIndex, charset: StandardCharset);
        report_mode(mode: Mode);
        text_area_size_chars();
    }
}
