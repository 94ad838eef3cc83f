//! Shows piped input as a terminal shows typed input.

use std::io::{self, BufRead, Cursor, Read, Write};

use super::game::read_line;

/// A reader that copies each line to a screen at the moment it is first asked for.
pub struct Echo<R, W> {
    input: R,
    screen: W,
    line: Cursor<Vec<u8>>,
    at_start: bool,
}

impl<R: BufRead, W: Write> Echo<R, W> {
    /// Reads from `input` and echoes to `screen`.
    pub fn new(input: R, screen: W) -> Self {
        Self { input, screen, line: Cursor::default(), at_start: true }
    }
}

impl<R: BufRead, W: Write> BufRead for Echo<R, W> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        const BOM: &[u8] = "\u{feff}".as_bytes();
        if self.line.fill_buf()?.is_empty()
            && let Some(mut line) = read_line(&mut self.input)?
        {
            if std::mem::take(&mut self.at_start) && line.starts_with(BOM) {
                line.drain(..BOM.len());
            }
            line.push(b'\n');
            self.screen.write_all(&line)?;
            self.line = Cursor::new(line);
        }
        self.line.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.line.consume(amount);
    }
}

impl<R: BufRead, W: Write> Read for Echo<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.line.read(buffer)
    }
}
