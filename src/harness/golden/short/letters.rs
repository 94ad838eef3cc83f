//! Which characters make words. Rust's own tests follow each new Unicode, and would change goldens.

/// Letters of any script count, but signs, lines, icons and emoji do not.
pub fn is_letter(character: char) -> bool {
    match character {
        ..='\u{bf}' => character.is_ascii_alphabetic(),
        '\u{2000}'..='\u{2bff}' | '\u{3000}'..='\u{303f}' | '\u{e000}'..='\u{f8ff}' => false,
        '\u{fe00}'..='\u{fe6f}' | '\u{1f000}'..='\u{1ffff}' | '\u{e0000}'.. => false,
        _ => true,
    }
}

pub fn is_letter_or_digit(character: char) -> bool {
    is_letter(character) || character.is_ascii_digit()
}

/// Single letters may be parts of a picture.
pub fn has_a_word(text: &str) -> bool {
    text.split(|it: char| !is_letter(it)).any(|letters| letters.chars().nth(1).is_some())
}
