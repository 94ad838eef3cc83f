//! The keys that a screen offers, as in `q quit`, `[a]dd`, `^X Exit`, `ctrl+s` or `F10`.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::harness::screen::input::key::NAMES;
use crate::harness::screen::{Code, Key, Modifiers, Row, Window};

const MOST_OFFERS: usize = 60;
const KEYS_OF_A_LINE: usize = 4;

static OFFER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (?: (?<ctrl> \^ | \b(?i:ctrl|control)[-+\ ] | \bC- ) | (?<alt> \b(?i:alt|meta)[-+\ ] | \bM- ) )
            (?<held> [[:alnum:]]+ )
        | \b (?<function> F[0-9]{1,2} )
        | (?<word> \w+ )
        | (?: ^ | [\ \[(<'] ) (?<sign> [[:punct:]] ) (?: [\ \])>':] | $ )";
    Regex::new(pattern).expect("the pattern is valid")
});

pub fn offered_by(window: &Window) -> Vec<Key> {
    // Help is mostly at the bottom.
    offered_in(window.rows.iter().rev())
}

/// Whether the last rows with text list keys. A prompt or a field often takes their place.
pub fn has_line_of_keys(window: &Window) -> bool {
    let with_words = window.rows.iter().rev().filter(|row| row.text.contains(char::is_alphabetic));
    offered_in(with_words.take(2)).len() >= KEYS_OF_A_LINE
}

fn offered_in<'a>(rows: impl Iterator<Item = &'a Row>) -> Vec<Key> {
    let mut keys: Vec<Key> = Vec::new();
    // This sign begins a prompt or a selected row.
    let texts = rows.map(|row| row.text.trim_start().trim_start_matches("> "));
    let found = texts.flat_map(|text| OFFER.captures_iter(text));
    for key in found.filter_map(|found| key_of(&found)) {
        // Nothing could resume a program after Ctrl-Z.
        if !keys.contains(&key) && key != Key::ctrl('z') && keys.len() < MOST_OFFERS {
            keys.push(key);
        }
    }
    keys
}

fn key_of(found: &Captures) -> Option<Key> {
    let modifiers = Modifiers {
        ctrl: found.name("ctrl").is_some(),
        alt: found.name("alt").is_some(),
        shift: false,
    };
    let name =
        ["held", "function", "word", "sign"].iter().find_map(|group| found.name(group))?.as_str();
    let is_named = |(known, code): &&(&str, Code)| {
        known.eq_ignore_ascii_case(name) && (!matches!(code, Code::Char(_)) || *known == "Space")
    };
    let code = match NAMES.iter().find(is_named) {
        Some((_, code)) => *code,
        None if modifiers.bits() != 0 => Code::Char(name.to_lowercase().parse().ok()?),
        None => Code::Char(name.parse().ok().filter(char::is_ascii_graphic)?),
    };
    Some(Key { code, modifiers }).filter(|key| key.can_be_sent_plain())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::screen::Size;

    #[test]
    fn the_usual_ways_to_offer_a_key_are_read() {
        for (text, keys) in [
            ("q quit • [a]dd  j/k: move  ? help", "q a j k ?"),
            ("^X Exit  M-U Undo  ctrl+s save  Alt-Enter", "C-x A-u C-s A-Enter"),
            ("F1Help F10Quit  esc: back (y/N)  ^Z", "F1 F10 Esc y N"),
            ("Press '/' to search, help: ?", "/ ?"),
            ("plain words, 42 of them", ""),
        ] {
            let rows = vec![Row { text: text.into(), ..Row::default() }];
            let offered = offered_by(&Window { rows, ..Window::blank(Size::USUAL) });
            assert_eq!(offered.iter().map(Key::to_string).collect::<Vec<_>>().join(" "), keys);
        }
    }
}
