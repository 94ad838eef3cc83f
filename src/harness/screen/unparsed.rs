//! Finds the sequences of `xterm-256color` that alacritty's parser drops, or takes for others.

use alacritty_terminal::vte::{Params, Parser, Perform};

#[derive(Clone, Copy)]
pub enum Sequence {
    SoftReset,
    /// The two forms that name no level.
    EndModifyOtherKeys,
    /// Counting from 1, with 0 for the edge. Unless mode 69 is set, it saves the cursor instead.
    SideMargins {
        left: usize,
        right: usize,
    },
}

#[derive(Default)]
pub struct Unparsed(Parser);

struct Found(Option<Sequence>);

impl Unparsed {
    /// Reads `output` up to the end of the first such sequence, and says how far that was.
    pub fn find_in(&mut self, output: &[u8]) -> (usize, Option<Sequence>) {
        let mut found = Found(None);
        let length = self.0.advance_until_terminated(&mut found, output);
        (length, found.0)
    }
}

impl Perform for Found {
    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], is_cut: bool, action: char) {
        let number = |index: usize| params.iter().nth(index).map_or(0, |param| param[0].into());
        self.0 = match (intermediates, action) {
            _ if is_cut => None,
            (b"!", 'p') => Some(Sequence::SoftReset),
            (b">", 'm') if number(0) == 0 => Some(Sequence::EndModifyOtherKeys),
            (b">", 'n') if number(0) == 4 => Some(Sequence::EndModifyOtherKeys),
            (b"", 's') => Some(Sequence::SideMargins { left: number(0), right: number(1) }),
            _ => None,
        };
    }

    fn terminated(&self) -> bool {
        self.0.is_some()
    }
}
