//! Makes text safe to print: nothing in it can act on a terminal or break XML.

use std::fmt::Write;

use unicode_width::UnicodeWidthChar;

/// One line of `text`, with controls and direction marks spelled out.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        push(&mut shown, character);
    }
    shown
}

/// Makes a text safe to print, but leaves its line breaks.
pub fn visible_lines(text: &str) -> String {
    text.split('\n').map(visible).collect::<Vec<String>>().join("\n")
}

/// Adds a character, spelled out if it could do harm.
pub fn push(shown: &mut String, character: char) {
    match character {
        ' '..='~' => shown.push(character),
        '\t' => shown.push('→'),
        _ if can_do_harm(character) => spell_out(shown, character),
        _ => shown.push(character),
    }
}

/// Adds a character, and spells it out even if it is harmless but cannot be seen.
pub fn push_revealed(shown: &mut String, character: char) {
    match character {
        ' ' => shown.push('·'),
        '\t' => push(shown, character),
        _ if character.is_whitespace() || character.width() == Some(0) => {
            spell_out(shown, character);
        }
        _ => push(shown, character),
    }
}

fn spell_out(shown: &mut String, character: char) {
    let code = u32::from(character);
    let _ = if character.is_ascii() {
        write!(shown, "⟦{code:02x}⟧")
    } else {
        write!(shown, "⟦U+{code:04X}⟧")
    };
}

pub fn can_do_harm(character: char) -> bool {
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
