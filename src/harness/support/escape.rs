//! Writes bytes as text without loss: each that cannot stand for itself becomes a mark like `⟦1b⟧`.

/// The bytes that a mark takes in the place of one.
pub const MARK_SIZE: usize = "⟦00⟧".len();

pub fn escaped(bytes: &[u8]) -> String {
    let mut text = String::new();
    push_escaped(&mut text, bytes);
    text
}

/// Adds bytes to a text, each one that cannot stand for itself as a mark.
pub fn push_escaped(text: &mut String, bytes: &[u8]) {
    // With no early exit this compiles to vector code, and nearly every screen is plain.
    let is_plain = bytes
        .iter()
        .fold(true, |plain, &byte| plain & ((b' '..=b'~').contains(&byte) | (byte == b'\n')));
    if is_plain && let Ok(plain) = str::from_utf8(bytes) {
        return text.push_str(plain);
    }
    let needs_marks = |character: char| {
        matches!(character, '⟦' | '\u{feff}')
            || (character.is_control() && !matches!(character, '\n' | '\t'))
    };
    for chunk in bytes.utf8_chunks() {
        let mut copied = 0;
        for (at, character) in chunk.valid().match_indices(needs_marks) {
            text.push_str(&chunk.valid()[copied..at]);
            push_marks(text, character.as_bytes());
            copied = at + character.len();
        }
        text.push_str(&chunk.valid()[copied..]);
        push_marks(text, chunk.invalid());
    }
}

/// About the length of `bytes` once escaped, and never less, found in little memory.
pub fn escaped_size(bytes: &[u8]) -> usize {
    let mut piece = String::new();
    let mut size = 0;
    for chunk in bytes.chunks(1 << 20) {
        piece.clear();
        push_escaped(&mut piece, chunk);
        size += piece.len();
    }
    size
}

/// A file name as text that can stand inside a mark.
pub fn escaped_name(name: &[u8]) -> String {
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        for character in chunk.valid().chars() {
            if matches!(character, '⟦' | '⟧') || character.is_control() {
                push_marks(&mut text, character.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                text.push(character);
            }
        }
        push_marks(&mut text, chunk.invalid());
    }
    text
}

fn push_marks(text: &mut String, bytes: &[u8]) {
    // The digits are made by hand, since `write!` is slow on a screen full of controls.
    let digit = |value: u8| char::from(b"0123456789abcdef"[usize::from(value)]);
    for byte in bytes {
        text.extend(['⟦', digit(byte >> 4), digit(byte & 0xf), '⟧']);
    }
}
