//! Reads the bytes that a terminal sends as the keys that were pressed.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use crate::harness::os::raw_terminal::RawTerminal;
use crate::harness::screen::key::NAMES;
use crate::harness::screen::{Code, CursorKeys, Key, Modifiers};

const ESC: u8 = 0x1b;
/// How long the rest of an escape sequence may take to arrive.
const REST_OF_KEY: Duration = Duration::from_millis(25);

/// Every key that is not plain text, by its bytes. Of keys that send the same, the plainest counts.
static KEYS: LazyLock<HashMap<Vec<u8>, Key>> = LazyLock::new(|| {
    let mut keys = HashMap::new();
    let controls = ('a'..='z').chain(" \\]^_".chars()).map(Key::ctrl);
    let named = NAMES.iter().filter(|(_, code)| !matches!(code, Code::Char(_)));
    let named_with = |held: u8| {
        let modifiers = Modifiers { shift: held & 1 != 0, ctrl: held & 2 != 0, alt: held & 4 != 0 };
        named.clone().map(move |&(_, code)| Key { code, modifiers })
    };
    for key in named_with(0).chain(controls).chain((1..8).flat_map(named_with)) {
        for cursor_keys in [CursorKeys::Normal, CursorKeys::Application] {
            keys.entry(key.bytes(cursor_keys)).or_insert(key);
        }
    }
    // Home and End as tmux, the Linux console and rxvt send them.
    for (number, letter) in [(1, 'H'), (7, 'H'), (4, 'F'), (8, 'F')] {
        keys.insert(format!("\x1b[{number}~").into(), Key::plain(Code::Cursor(letter)));
    }
    keys
});

/// Waits for a key, and reads no further. `None` if the terminal has gone.
pub fn read_key(terminal: &RawTerminal) -> Option<Key> {
    loop {
        if let Some(key) = read_keys(terminal, 1)?.first() {
            return Some(*key);
        }
    }
}

/// Waits for input, and reads it `most` bytes at a time up to the end of a key.
pub fn read_keys(terminal: &RawTerminal, most: usize) -> Option<Vec<Key>> {
    let mut bytes = Vec::new();
    while bytes.is_empty() || (is_unfinished(&bytes) && terminal.has_input_within(REST_OF_KEY)) {
        let more = terminal.read(most);
        if more.is_empty() {
            return None;
        }
        bytes.extend(more);
    }
    Some(keys_of(&bytes))
}

/// Whether more bytes may be on their way to complete the last key.
fn is_unfinished(mut bytes: &[u8]) -> bool {
    while let Some(length) = length_of_key(bytes) {
        bytes = &bytes[length..];
    }
    !bytes.is_empty()
}

/// What is no key, such as a report of the mouse, is left out.
fn keys_of(mut bytes: &[u8]) -> Vec<Key> {
    let mut keys = Vec::new();
    while !bytes.is_empty() {
        let (one, rest) = bytes.split_at(length_of_key(bytes).unwrap_or(bytes.len().min(2)));
        keys.extend(key_of(one));
        bytes = rest;
    }
    keys
}

/// `None` if the first key is not whole.
fn length_of_key(bytes: &[u8]) -> Option<usize> {
    let length = match bytes {
        [ESC, b'[', rest @ ..] => 3 + rest.iter().position(|byte| !(b' '..b'@').contains(byte))?,
        [ESC, b'O', ..] => 3,
        // Some terminals send Alt with an arrow so.
        [ESC, ESC, rest @ ..] if !matches!(rest, [] | [b'[' | b'O', ..]) => 1,
        [ESC, rest @ ..] => 1 + length_of_key(rest)?,
        [first, ..] => first.leading_ones().clamp(1, 4) as usize,
        [] => return None,
    };
    (length <= bytes.len()).then_some(length)
}

fn key_of(bytes: &[u8]) -> Option<Key> {
    if let Some(key) = KEYS.get(bytes) {
        return Some(*key);
    }
    if let [ESC, rest @ ..] = bytes {
        let mut key = key_of(rest)?;
        key.modifiers.alt = true;
        return Some(key);
    }
    let character: char = str::from_utf8(bytes).ok()?.parse().ok()?;
    (!character.is_control() && character != '\u{feff}')
        .then_some(Key::plain(Code::Char(character)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::transcript::KeyStep;

    #[test]
    fn bytes_become_the_plainest_keys_that_send_them() {
        let bytes =
            "aé\r\t\x7f\x08\x03\x1b[B\x1bOB\x1b[1;5C\x1b[4~\x1b[Z\x1bb\x1b[<0;1;1M\x1b[200~\x1b";
        assert_eq!(
            KeyStep::of_keys(1, &keys_of(bytes.as_bytes())).text,
            "aé<Enter><Tab><BS><C-h><C-c><Down*2><C-Right><End><S-Tab><A-b><Esc>"
        );
        assert_eq!(
            [&b"a\x1b"[..], b"\x1b[1;", b"\xc3", b"\x1b[A"].map(is_unfinished),
            [true, true, true, false]
        );
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(1000))]

        #[test]
        fn any_bytes_give_keys_that_can_be_sent(bytes in prop::collection::vec(prop_oneof![any::<u8>(), prop::sample::select(&b"\x1b[O1;~A"[..])], 0..12)) {
            let keys = keys_of(&bytes);
            prop_assert!(keys.len() <= bytes.len());
            prop_assert!(keys.iter().all(|key| key.can_be_sent() && !key.bytes(CursorKeys::Normal).is_empty()));
        }
    }
}
