//! Makes text safe to print: nothing in it can act on a terminal or break XML.

use std::fmt::Write;

use unicode_width::UnicodeWidthChar;

/// One line of `text`, with controls and direction marks spelled out.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    text.chars().for_each(|character| push(&mut shown, character, false));
    shown
}

/// Like `visible`, but line breaks stay.
pub fn visible_lines(text: &str) -> String {
    text.split('\n').map(visible).collect::<Vec<String>>().join("\n")
}

/// Adds a character. `reveal` also spells out those that are harmless but cannot be seen.
pub fn push(shown: &mut String, character: char, reveal: bool) {
    let is_unseen = || character.is_whitespace() || character.width() == Some(0);
    let _ = match character {
        ' ' if reveal => shown.write_char('·'),
        ' '..='~' => shown.write_char(character),
        '\t' => shown.write_char('→'),
        '\0'..='\x7f' => write!(shown, "⟦{:02x}⟧", u32::from(character)),
        _ if is_unsafe(character) || (reveal && is_unseen()) => {
            write!(shown, "⟦U+{:04X}⟧", u32::from(character))
        }
        _ => shown.write_char(character),
    };
}

fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// The first `most` characters of `text`, made visible, and `…` if there were more.
pub fn excerpt(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => visible(&text[..cut]) + "…",
        None => visible(text),
    }
}
