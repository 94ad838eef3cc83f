//! The keys that a screen offers, as in `q quit`, `[a]dd`, `^X Exit`, `ctrl+s` or `F10`.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::harness::screen::input::key::NAMES;
use crate::harness::screen::{Code, Key, Modifiers, Window};

const MOST_OFFERS: usize = 60;

static OFFER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (?: (?<ctrl> \^ | \b(?i:ctrl|control)[-+\ ] | \bC- ) | (?<alt> \b(?i:alt|meta)[-+\ ] | \bM- ) )
            (?<held> [[:alnum:]]+ )
        | \b (?<function> F[0-9]{1,2} )
        | (?<word> \w+ )
        | (?: ^ | [\ \[(<'] ) (?<sign> [[:punct:]] ) [\ \])>':]";
    Regex::new(pattern).expect("the pattern is valid")
});

pub fn offered_by(window: &Window) -> Vec<Key> {
    let mut keys: Vec<Key> = Vec::new();
    // Help is mostly at the bottom.
    let found = window.rows.iter().rev().flat_map(|row| OFFER.captures_iter(&row.text));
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
    use crate::harness::screen::{Row, Size};

    #[test]
    fn the_usual_ways_to_offer_a_key_are_read() {
        for (text, keys) in [
            ("q quit • [a]dd  j/k: move  ? help", "q a j k ?"),
            ("^X Exit  M-U Undo  ctrl+s save  Alt-Enter", "C-x A-u C-s A-Enter"),
            ("F1Help F10Quit  esc: back (y/N)  ^Z", "F1 F10 Esc y N"),
            ("plain words, 42 of them", ""),
        ] {
            let rows = vec![Row { text: text.into(), ..Row::default() }];
            let offered = offered_by(&Window { rows, ..Window::blank(Size::USUAL) });
            assert_eq!(offered.iter().map(Key::to_string).collect::<Vec<_>>().join(" "), keys);
        }
    }
}
