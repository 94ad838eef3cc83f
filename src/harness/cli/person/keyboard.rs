//! Reads what a person does at the runner's own terminal.

use std::time::Duration;

use crate::harness::os::raw_terminal::RawTerminal;
use crate::harness::screen::Key;
use crate::harness::screen::input::decoding::{self, Input};

/// How long the rest of an escape sequence may take to arrive.
const REST_OF_KEY: Duration = Duration::from_millis(25);
/// The rest of a paste is awaited for this long, as it may come over a slow connection.
const REST_OF_PASTE: Duration = Duration::from_secs(1);

/// Waits for a key, and reads no further. It returns `None` if the terminal has gone.
pub fn read_key(terminal: &RawTerminal) -> Option<Key> {
    loop {
        if let Some(Input::Key(key)) = read_inputs(terminal, 1)?.first() {
            return Some(*key);
        }
    }
}

/// Waits for input, and reads it `most` bytes at a time up to the end of a key or a paste.
pub fn read_inputs(terminal: &RawTerminal, most: usize) -> Option<Vec<Input>> {
    let mut bytes = Vec::new();
    loop {
        let more = terminal.read(most);
        if more.is_empty() {
            return None;
        }
        bytes.extend(more);
        let patience = if decoding::is_pasting(&bytes) { REST_OF_PASTE } else { REST_OF_KEY };
        if !decoding::is_unfinished(&bytes) || !terminal.has_input_within(patience) {
            return Some(decoding::inputs_of(&bytes));
        }
    }
}
