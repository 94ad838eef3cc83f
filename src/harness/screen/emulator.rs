//! The terminal emulator, which is alacritty's.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use alacritty_terminal::Term;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Line;
use alacritty_terminal::term::{Config, TermMode};
use alacritty_terminal::vte::ansi::{Processor, Timeout};

use super::handler::{Replies, Terminal};
use super::{Cursor, Row, Scrollback, Window, cells};
use crate::harness::support::error::Result;
use crate::harness::transcript::{Broken, CursorKeys, Size};

/// The limits are checked after this many bytes.
const PIECE: usize = 4096;

pub struct Emulator {
    parser: Processor<NoHoldingBack>,
    terminal: Terminal,
    replies: Receiver<String>,
}

/// Has a synchronized update shown as it comes. A frame is only taken when the program waits.
#[derive(Default)]
struct NoHoldingBack;

impl Timeout for NoHoldingBack {
    fn set_timeout(&mut self, _: Duration) {}

    fn clear_timeout(&mut self) {}

    fn pending_timeout(&self) -> bool {
        false
    }
}

impl Dimensions for Size {
    fn total_lines(&self) -> usize {
        self.rows.into()
    }

    fn screen_lines(&self) -> usize {
        self.rows.into()
    }

    fn columns(&self) -> usize {
        self.columns.into()
    }
}

impl Emulator {
    /// Fails only in a build that has no emulator.
    pub fn new(size: Size, scrollback: Scrollback) -> Result<Self> {
        let (sender, replies) = mpsc::channel();
        // The history is emptied at once, so this only has to hold what one resize pushes out.
        let config = Config { scrolling_history: 1_000_000, ..Config::default() };
        let terminal = Terminal {
            term: Term::new(config, &size, Replies(sender.clone())),
            replies: Replies(sender),
            scrollback,
            scrolled: Vec::new(),
            rows_scrolled: 0,
            characters: 0,
        };
        Ok(Self { parser: Processor::new(), terminal, replies })
    }

    pub fn feed(&mut self, output: &[u8]) -> Result<(), Broken> {
        for piece in output.chunks(PIECE) {
            // Only the latest replies can be wanted, and older ones must not pile up.
            self.take_replies();
            self.parser.advance(&mut self.terminal, piece);
            if self.terminal.is_over_limit() {
                return Err(Broken::ScrollsWithoutEnd);
            }
        }
        Ok(())
    }

    pub fn resize(&mut self, size: Size) {
        self.terminal.term.resize(size);
        self.terminal.collect_scrolled();
    }

    /// The answers to the queries in the last output, if that was at most 4096 bytes.
    pub fn take_replies(&mut self) -> Vec<u8> {
        self.replies.try_iter().flat_map(String::into_bytes).collect()
    }

    /// The rows that have scrolled away since the last call.
    pub fn take_scrolled(&mut self) -> Vec<Row> {
        std::mem::take(&mut self.terminal.scrolled)
    }

    pub fn cursor_keys(&self) -> CursorKeys {
        if self.terminal.term.mode().contains(TermMode::APP_CURSOR) {
            CursorKeys::Application
        } else {
            CursorKeys::Normal
        }
    }

    pub fn window(&self) -> Window {
        let term = &self.terminal.term;
        let grid = term.grid();
        let lines = (0..grid.screen_lines()).map(Line::from);
        let point = grid.cursor.point;
        let column = point.column.0 + usize::from(grid.cursor.input_needs_wrap);
        let cursor = Cursor {
            row: point.line.0 as usize,
            offset: cells::offset_after(&grid[point.line][..][..column.min(grid.columns())]),
            is_visible: term.mode().contains(TermMode::SHOW_CURSOR),
        };
        Window {
            rows: lines.map(|line| cells::row_of(&grid[line][..])).collect(),
            cursor,
            top: self.terminal.rows_scrolled,
        }
    }
}
