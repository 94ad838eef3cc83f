//! Stands between the parser and alacritty's terminal: it collects the rows that scroll away, and
//! follows xterm where alacritty does otherwise.

use std::sync::mpsc::Sender;

use alacritty_terminal::Term;
use alacritty_terminal::event::{Event, EventListener};
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::vte::ansi::{
    Attr, CharsetIndex, ClearMode, Handler, LineClearMode, Mode, NamedColor, PrivateMode, Rgb,
    StandardCharset, TabulationClearMode,
};

use super::{Row, Scrollback, cells};
use crate::harness::transcript::MAX_OUTPUT;

const MAX_SCROLLED_ROWS: usize = 1_000_000;
/// The modes from before 1049, which joined them.
const OLD_ALTERNATE_SCREEN: [u16; 2] = [47, 1047];
const OLD_SAVE_CURSOR: u16 = 1048;

pub struct Terminal {
    pub term: Term<Replies>,
    pub replies: Replies,
    pub scrollback: Scrollback,
    pub scrolled: Vec<Row>,
    pub rows_scrolled: usize,
    /// A short sequence can repeat a character 65,535 times, so the output's limit is not enough.
    pub characters: usize,
}

/// Where the answers to a program's queries go.
#[derive(Clone)]
pub struct Replies(pub Sender<String>);

impl EventListener for Replies {
    fn send_event(&self, event: Event) {
        let grey = |level: u8| Rgb { r: level, g: level, b: level };
        let reply = match event {
            Event::PtyWrite(reply) => reply,
            Event::ColorRequest(index, reply) if index == NamedColor::Background as usize => {
                reply(grey(0))
            }
            Event::ColorRequest(index, reply) if index >= NamedColor::Foreground as usize => {
                reply(grey(0xff))
            }
            _ => return,
        };
        let _ = self.0.send(reply);
    }
}

impl Terminal {
    pub fn is_over_limit(&self) -> bool {
        self.rows_scrolled > MAX_SCROLLED_ROWS || self.characters > MAX_OUTPUT
    }

    /// Takes rows out of alacritty's history as they enter it, before anything can erase them.
    pub fn collect_scrolled(&mut self) {
        let count = self.term.history_size();
        if count == 0 {
            return;
        }
        self.rows_scrolled += count;
        if self.scrollback == Scrollback::Kept && !self.is_over_limit() {
            for line in -(count as i32)..0 {
                self.scrolled.push(cells::row_of(&self.term.grid()[Line(line)][..]));
            }
        }
        self.term.grid_mut().clear_history();
    }

    fn is_on_alternate_screen(&self) -> bool {
        self.term.mode().contains(TermMode::ALT_SCREEN)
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

/// What is not here, such as titles, links and the clipboard, leaves no trace on the screen.
impl Handler for Terminal {
    fn input(&mut self, character: char) {
        self.characters += 1;
        if !self.is_over_limit() {
            self.term.input(character);
            self.collect_scrolled();
        }
    }

    fn linefeed(&mut self) {
        self.term.grid_mut().cursor.input_needs_wrap = false;
        self.term.linefeed();
        self.collect_scrolled();
    }

    fn clear_screen(&mut self, mode: ClearMode) {
        let cursor_line = self.term.grid().cursor.point.line;
        match mode {
            // alacritty would scroll the text away, and it was erased.
            ClearMode::All => self.term.grid_mut().reset_region(..),
            // alacritty spares the first row when the cursor is in the second.
            ClearMode::Above => {
                self.term.grid_mut().reset_region(..cursor_line);
                self.term.clear_screen(mode);
            }
            ClearMode::Below | ClearMode::Saved => self.term.clear_screen(mode),
        }
    }

    fn delete_lines(&mut self, count: usize) {
        self.term.delete_lines(count);
        self.term.grid_mut().clear_history();
    }

    /// With too large a count, alacritty would erase to the left of the cursor.
    fn delete_chars(&mut self, count: usize) {
        let to_the_right = self.term.columns() - self.term.grid().cursor.point.column.0;
        self.term.delete_chars(count.min(to_the_right));
    }

    fn set_private_mode(&mut self, mode: PrivateMode) {
        if OLD_ALTERNATE_SCREEN.contains(&mode.raw()) && !self.is_on_alternate_screen() {
            self.term.swap_alt();
        } else if mode.raw() == OLD_SAVE_CURSOR {
            self.term.save_cursor_position();
        }
        self.term.set_private_mode(mode);
    }

    fn unset_private_mode(&mut self, mode: PrivateMode) {
        if OLD_ALTERNATE_SCREEN.contains(&mode.raw()) && self.is_on_alternate_screen() {
            self.term.swap_alt();
        } else if mode.raw() == OLD_SAVE_CURSOR {
            self.term.restore_cursor_position();
        }
        self.term.unset_private_mode(mode);
        // A resize may have pushed rows off the main screen while it was hidden.
        self.collect_scrolled();
    }

    fn identify_terminal(&mut self, intermediate: Option<char>) {
        if intermediate == Some('>') {
            // alacritty gives its own version, so an upgrade could change what a program does.
            self.replies.send_event(Event::PtyWrite("\x1b[>0;10;1c".into()));
        } else {
            self.term.identify_terminal(intermediate);
        }
    }

    pass_on! {
        goto(line: i32, column: usize);
        goto_line(line: i32);
        goto_col(column: usize);
        move_up(count: usize);
        move_down(count: usize);
        move_forward(count: usize);
        move_backward(count: usize);
        move_down_and_cr(count: usize);
        move_up_and_cr(count: usize);
        move_forward_tabs(count: u16);
        move_backward_tabs(count: u16);
        put_tab(count: u16);
        set_horizontal_tabstop();
        clear_tabs(mode: TabulationClearMode);
        backspace();
        carriage_return();
        newline();
        reverse_index();
        scroll_up(count: usize);
        scroll_down(count: usize);
        set_scrolling_region(top: usize, bottom: Option<usize>);
        insert_blank(count: usize);
        insert_blank_lines(count: usize);
        erase_chars(count: usize);
        clear_line(mode: LineClearMode);
        save_cursor_position();
        restore_cursor_position();
        reset_state();
        decaln();
        terminal_attribute(attribute: Attr);
        set_mode(mode: Mode);
        unset_mode(mode: Mode);
        set_active_charset(index: CharsetIndex);
        configure_charset(index: CharsetIndex, charset: StandardCharset);
        device_status(query: usize);
        report_mode(mode: Mode);
        report_private_mode(mode: PrivateMode);
        dynamic_color_sequence(prefix: String, index: usize, terminator: &str);
        text_area_size_chars();
    }
}
