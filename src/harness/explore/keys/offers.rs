//! The keys that a screen offers, as in `q quit`, `[a]dd`, `^X Exit`, `ctrl+s` or `F10`.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::harness::screen::input::key::NAMES;
use crate::harness::screen::{Code, Key, Modifiers, Window};

const MOST_OFFERS: usize = 60;
/// Most digits on a screen are data, and the first few of a menu are enough to show that it is one.
const MOST_DIGITS: usize = 3;

static OFFER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (?: (?<ctrl> \^ | \b(?i:ctrl|control)[-+\ ] | \bC- ) | (?<alt> \b(?i:alt|meta)[-+\ ] | \bM- ) )
            (?<held> [[:alnum:]]+ )
        | \b (?<function> F[0-9]{1,2} )
        | (?<word> \w+ )
        | (?: ^ | [\ \[(<'] ) (?<sign> [[:punct:]] ) (?: [\ \])>':] | $ )";
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Offers {
    /// These stand in rows that list keys, and so are hardly data.
    pub listed: Vec<Key>,
    /// These stand alone, as in a page of help, or only look like keys.
    pub loose: Vec<Key>,
}

/// Reads the windows of one run in turn.
#[derive(Default)]
pub struct OfferReader {
    pub current: Offers,
    /// These are all the keys that the window lists, with those behind a dialog.
    pub of_mode: Vec<Key>,
    ever_listed: HashSet<Key>,
    /// These letters have been typed as words of their own, which look like keys when they are shown.
    typed_alone: HashSet<char>,
}

impl OfferReader {
    pub fn note_typed(&mut self, text: &str) {
        self.typed_alone.extend(text.split(' ').filter_map(|word| word.parse::<char>().ok()));
    }

    /// What is being typed into the row `field` is no offer.
    pub fn read(&mut self, window: &Window, field: Option<usize>) {
        let was_typed = |key: &Key| key.text().is_some_and(|it| self.typed_alone.contains(&it));
        let mut offers = Offers::default();
        // Help is mostly at the bottom.
        for (_, row) in window.rows.iter().enumerate().rev().filter(|(at, _)| Some(*at) != field) {
            let mut keys = offered_in(&row.text);
            keys.retain(|key| !was_typed(key) || self.ever_listed.contains(key));
            let is_list = keys.iter().filter(|key| !is_digit(**key) && !is_sign(**key)).count() > 1;
            keys.into_iter().for_each(|key| offers.add(key, is_list && !is_digit(key)));
        }
        let Offers { listed, loose } = offers;
        self.ever_listed.extend(&listed);
        self.current.loose = loose;
        if listed != self.of_mode {
            // A dialog lists a few keys of its own in front of those of the screen behind it.
            let is_dialog = self.of_mode.iter().all(|key| listed.contains(key))
                && (self.of_mode.len() + 1..2 * self.of_mode.len()).contains(&listed.len());
            let counts = |key: &Key| !is_dialog || !self.of_mode.contains(key);
            self.current.listed = listed.iter().copied().filter(counts).collect();
            self.of_mode = listed;
        }
    }
}

impl Offers {
    pub fn all(&self) -> impl Iterator<Item = Key> {
        self.listed.iter().chain(&self.loose).copied()
    }

    fn add(&mut self, key: Key, is_listed: bool) {
        let keys = if is_listed { &mut self.listed } else { &mut self.loose };
        let is_one_too_many = keys.len() == MOST_OFFERS
            || (is_digit(key) && keys.iter().filter(|it| is_digit(**it)).count() == MOST_DIGITS);
        if !keys.contains(&key) && !is_one_too_many {
            keys.push(key);
        }
    }
}

pub fn is_sign(key: Key) -> bool {
    key.text().is_some_and(|it| it.is_ascii_punctuation())
}

fn is_digit(key: Key) -> bool {
    key.text().is_some_and(|it| it.is_ascii_digit())
}

fn offered_in(row: &str) -> Vec<Key> {
    let mut keys: Vec<Key> = Vec::new();
    // This sign begins a prompt or a selected row.
    let found = OFFER.captures_iter(row.trim_start().trim_start_matches('>'));
    for key in found.filter_map(|found| key_of(&found)) {
        // Nothing could resume a program after Ctrl-Z.
        if !keys.contains(&key) && key != Key::ctrl('z') {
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

    fn offers_in(reader: &mut OfferReader, text: &str) -> [String; 2] {
        let rows = text.lines().map(|text| Row { text: text.into(), ..Row::default() }).collect();
        reader.read(&Window { rows, ..Window::blank(Size::USUAL) }, None);
        let Offers { listed, loose } = &reader.current;
        [listed, loose].map(|keys| keys.iter().map(Key::to_string).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn the_usual_ways_to_offer_a_key_are_read_and_told_from_data() {
        for (text, listed, loose) in [
            ("q quit • [a]dd  j/k: move  ? help", "q a j k ?", ""),
            ("^X Exit  M-U Undo  ctrl+s save  Alt-Enter", "C-x A-u C-s A-Enter", ""),
            ("F1Help F10Quit  esc: back (y/N)  ^Z", "F1 F10 Esc y N", ""),
            ("Press '/' to search, help: ?", "", "/ ?"),
            ("T-1 has 2, 3, 4 or 5", "", "T 1 2 3"),
            ("plain words, 42 of them\n>", "", ""),
        ] {
            assert_eq!(offers_in(&mut OfferReader::default(), text), [listed, loose]);
        }
    }

    #[test]
    fn neither_keys_behind_a_dialog_nor_typed_letters_are_offers() {
        let mut reader = OfferReader::default();
        let footer = "a add  d drop  q quit";
        assert_eq!(offers_in(&mut reader, footer), ["a d q", ""]);
        assert_eq!(offers_in(&mut reader, &format!("Sure? (y/n)\n{footer}")), ["y n", ""]);
        reader.note_typed("z a");
        assert_eq!(offers_in(&mut reader, &format!("z\n{footer}")), ["a d q", ""]);
    }
}
