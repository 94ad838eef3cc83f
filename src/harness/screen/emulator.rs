//! The terminal emulator, which is alacritty's.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::vte::ansi::{Handler, Processor, Timeout};

use super::rare::Rewriter;
use super::terminal::Terminal;
use super::unparsed::{Sequence, Unparsed};
use super::{Background, Cursor, Overflow, Row, Size, Window, Wishes, cells};
use crate::harness::support::edition::Edition;
use crate::harness::support::error::Result;

/// The limits are checked after this many bytes.
const PIECE: usize = 4096;
/// So many cells can be written in a few milliseconds.
const CELLS_AT_ONCE: usize = 16 << 20;

pub struct Emulator {
    parser: Processor<NoHoldingBack>,
    /// Only edition 3 has one.
    rewriter: Option<Rewriter>,
    unparsed: Unparsed,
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

struct Unheard;

impl Handler for Unheard {}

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
    pub fn new(size: Size, edition: Edition) -> Result<Self> {
        let (sender, replies) = mpsc::channel();
        let terminal = Terminal::new(size, edition, sender);
        let rewriter = edition.rules().sees_rare_things.then(Rewriter::new);
        Ok(Self {
            parser: Processor::new(),
            rewriter,
            unparsed: Unparsed::default(),
            terminal,
            replies,
        })
    }

    /// Only its answers to queries depend on the background.
    pub fn with_background(mut self, background: Background) -> Self {
        self.terminal.background = background;
        self
    }

    /// How much output is quick to take, although a few bytes can fill the whole window.
    pub fn quick_amount(&self) -> usize {
        let term = &self.terminal.term;
        (CELLS_AT_ONCE / (term.columns() * term.screen_lines())).min(PIECE)
    }

    pub fn feed(&mut self, output: &[u8]) -> Result<(), Overflow> {
        for piece in output.chunks(PIECE) {
            let rewritten = self.rewriter.as_mut().map(|rewriter| rewriter.rewrite(piece));
            let mut piece = rewritten.as_deref().unwrap_or(piece);
            // Only the latest replies can be wanted, and older ones must not pile up.
            self.take_replies();
            while !piece.is_empty() {
                let (length, last) = self.unparsed.find_in(piece);
                self.advance(&piece[..length], last);
                piece = &piece[length..];
            }
            if self.terminal.is_over_limit() {
                return Err(Overflow);
            }
        }
        Ok(())
    }

    /// `last` is the sequence that `output` ends in, if the parser does not know it.
    fn advance(&mut self, output: &[u8], last: Option<Sequence>) {
        let (body, end) = output.split_at(output.len() - usize::from(last.is_some()));
        let terminal = &mut self.terminal;
        self.parser.advance(terminal, body);
        match last {
            None => {}
            Some(Sequence::SideMargins { left, right }) if terminal.margins.allows_sides => {
                // The parser must end the sequence, but would save the cursor.
                self.parser.advance(&mut Unheard, end);
                terminal.set_side_margins(left, right);
            }
            Some(Sequence::EmptyRepeat) if terminal.edition.rules().edits_as_xterm => {
                self.parser.advance(&mut Unheard, end)
            }
            Some(Sequence::SideMargins { .. } | Sequence::EmptyRepeat) => {
                self.parser.advance(terminal, end)
            }
            Some(Sequence::EndModifyOtherKeys) => {
                self.parser.advance(&mut Unheard, end);
                terminal.observer.asked.other_keys = 0;
            }
            Some(Sequence::Rare(sequence)) => {
                self.parser.advance(terminal, end);
                if terminal.edition.rules().sees_rare_things {
                    terminal.obey(sequence);
                }
            }
            Some(Sequence::SoftReset) => {
                self.parser.advance(&mut Unheard, end);
                terminal.reset_softly();
            }
        }
    }

    pub fn resize(&mut self, size: Size) {
        self.terminal.resize(size);
    }

    /// From now on, rows scroll away as plain text once they have had `most` styled parts.
    pub fn limit_scrolled_spans(&mut self, most: usize) {
        self.terminal.spans_left = most;
    }

    pub fn only_count_scrolled(&mut self) {
        self.terminal.keeps_scrolled = false;
    }

    /// The answers to the queries in the last output, if that was at most 4096 bytes.
    pub fn take_replies(&mut self) -> Vec<u8> {
        self.replies.try_iter().flat_map(String::into_bytes).collect()
    }

    /// The rows that have scrolled away since the last call.
    pub fn take_scrolled(&mut self) -> Vec<Row> {
        std::mem::take(&mut self.terminal.scrolled)
    }

    /// Gives the wishes that are heeded. Programs ask for modern keys by themselves, so edition 1 has
    /// none.
    pub fn wishes(&self) -> Wishes {
        let Terminal { edition, observer, term, .. } = &self.terminal;
        let wishes = observer.wishes(*term.mode());
        if edition.rules().has_modern_keys {
            wishes
        } else {
            Wishes { kitty: 0, other_keys: 0, ..wishes }
        }
    }

    pub fn size(&self) -> Size {
        self.terminal.size()
    }

    pub fn window(&self) -> Window {
        let term = &self.terminal.term;
        let grid = term.grid();
        let lines = 0..grid.screen_lines() as i32;
        let point = grid.cursor.point;
        let column = point.column.0 + usize::from(grid.cursor.input_needs_wrap);
        let cursor = Cursor {
            row: point.line.0 as usize,
            offset: cells::offset_after(
                &self.terminal.shown_cells(point.line.0)[..column.min(grid.columns())],
            ),
            is_visible: term.mode().contains(TermMode::SHOW_CURSOR),
        };
        let Terminal { edition, observer, margins, .. } = &self.terminal;
        let rules = edition.rules();
        let extras = if rules.sees_extras { observer.extras.clone() } else { Default::default() };
        let leftovers =
            if rules.sees_leftovers { observer.leftovers(term, margins) } else { Vec::new() };
        Window {
            extras,
            leftovers,
            wishes: self.wishes(),
            rows: lines.map(|line| self.terminal.shown_row(line)).collect(),
            cursor,
            top: self.terminal.rows_scrolled,
        }
    }
}
