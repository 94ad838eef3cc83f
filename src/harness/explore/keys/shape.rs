//! Tells screens apart by their shape, and not by their data.
//!
//! Words that first come up together, such as those of a dialog, are a group. A screen is known by
//! the groups that it has words of. Numbers belong to none, nor do words that were typed, scrolled
//! into view or cut short.

use std::collections::{BTreeSet, HashMap};

use anstyle::Style;

use super::fields::{Change, FieldReader, only_moves, typed_by};
use super::offers::{OfferReader, Offers};
use crate::harness::screen::{Row, Size, Window};
use crate::harness::support::hash_of;
use crate::harness::transcript::Stroke;

/// So that a program which prints without end needs no more memory than any other.
const MOST_WORDS: usize = 20_000;
/// So many of the words that have gone are tried as the origin of a new one.
const MOST_GONE: usize = 40;
/// Invented text has these letters, and hardly any real word does.
const NONSENSE: &str = "zq";
const SELECTION_SIGNS: [&str; 10] = [">", ">>", "*", "❯", "▶", "→", "✓", "✔", "[x]", "[*]"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    /// This is a hash of the keys that the window lists. A key mostly does the same wherever these
    /// are the same, whatever else is shown.
    pub mode: u64,
    /// This is a hash of the window's groups and of its mode.
    pub screen: u64,
    /// This is a hash of the groups, of how full the window is, and of its marks and styles. So an
    /// empty list is another state than a long one, and so is one with nothing selected.
    pub state: u64,
    /// How many rows have text.
    pub filled: usize,
    /// How many kinds of pointer, tick and style it has. One of them mostly shows the selection.
    pub marks: usize,
}

/// What one window says.
pub struct Reading {
    pub shape: Shape,
    pub news: Option<News>,
    pub offers: Offers,
    /// Whether the step before it typed into a field.
    pub took_text: bool,
}

/// A group of words that a run shows for the first time.
#[derive(Clone, Debug, PartialEq)]
pub struct News {
    /// The words are in lower case and in reading order, and there is at least one.
    pub words: Vec<String>,
    /// The row that has the first, and its number.
    pub row: String,
    pub row_number: usize,
}

/// Reads the windows of one run in turn.
pub struct ShapeReader {
    usual_size: Size,
    pub size: Size,
    /// Each word so far, with the hash of its group's first word. Data has none.
    groups: HashMap<String, Option<u64>>,
    last_words: BTreeSet<String>,
    last_rows: Vec<String>,
    last_shape: Shape,
    last_groups: BTreeSet<u64>,
    pub fields: FieldReader,
    offers: OfferReader,
    /// The letters of all that has been typed and that fields have held, in lower case.
    typed_so_far: String,
}

impl ShapeReader {
    pub fn new(size: Size) -> Self {
        let (groups, last_words, last_rows, last_shape, last_groups, fields, offers, typed_so_far) =
            Default::default();
        Self {
            usual_size: size,
            size,
            groups,
            last_words,
            last_rows,
            last_shape,
            last_groups,
            fields,
            offers,
            typed_so_far,
        }
    }

    pub fn is_resized(&self) -> bool {
        self.size != self.usual_size
    }

    /// `strokes` have led to `window`.
    pub fn read(&mut self, window: &Window, strokes: &[Stroke], has_changed: bool) -> Reading {
        for stroke in strokes {
            if let Stroke::Resize(size) = stroke {
                self.size = *size;
            }
        }
        self.fields.find_row(&self.last_rows, window, strokes);
        let in_field =
            self.fields.row.and_then(|row| window.rows.get(row)).map_or("", |row| &row.text);
        let typed = typed_by(strokes);
        self.typed_so_far
            .extend([&typed, in_field].concat().to_lowercase().matches(char::is_alphabetic));
        // Text that ends in Enter may show only elsewhere.
        if self.fields.shows_typing || (strokes.len() > 1 && typed.contains(' ')) {
            self.offers.note_typed(&typed);
        }

        let numbered = window.rows.iter().enumerate();
        let words: Vec<(usize, String)> = numbered
            .flat_map(|(number, row)| words_in(&row.text).map(move |it| (number, it)))
            .collect();
        let now: BTreeSet<String> = words.iter().map(|(_, word)| word.clone()).collect();
        // A window of another size cuts words anywhere.
        let news = if self.is_resized() { None } else { self.learn(words, &now, window, strokes) };
        let groups: BTreeSet<u64> = now.iter().filter_map(|word| *self.groups.get(word)?).collect();
        if !self.is_resized() {
            self.offers.read(window, self.fields.row);
        }
        let mode = hash_of(&self.offers.of_mode);
        let screen = hash_of((&groups, self.is_resized(), mode));
        let filled =
            window.rows.iter().filter(|row| row.text.contains(char::is_alphanumeric)).count();
        let has_odd_text = now.iter().any(|word| !word.is_ascii());
        let (signs, styles) = marks_of(window);
        let marks = signs.len() + styles.len();
        let state = hash_of((screen, filled, has_odd_text, signs, styles));
        let shape = Shape { mode, screen, state, filled, marks };

        let change = Change {
            mode: self.last_shape.mode,
            has_changed,
            is_another_screen: screen != self.last_shape.screen,
            has_gained_words: !groups.is_subset(&self.last_groups),
        };
        let took_text = self.fields.read(strokes, &change);
        (self.last_words, self.last_shape, self.last_groups) = (now, shape, groups);
        self.last_rows = window.rows.iter().map(|row| row.text.clone()).collect();
        Reading { shape, news, offers: self.offers.current.clone(), took_text }
    }

    /// `words` are those of `window` with their rows, and `now` is the set of them.
    fn learn(
        &mut self,
        words: Vec<(usize, String)>,
        now: &BTreeSet<String>,
        window: &Window,
        strokes: &[Stroke],
    ) -> Option<News> {
        let has_only_moved = !strokes.is_empty() && strokes.iter().all(only_moves);
        // A program that does not draw again is left with the scraps of a smaller window.
        let was_resized = strokes.iter().any(|it| matches!(it, Stroke::Resize(_)));
        let gone: Vec<&String> = self.last_words.difference(now).take(MOST_GONE).collect();
        let typed = typed_by(strokes);
        let scrolled_in = self.rows_scrolled_into(window);
        let mut news: Option<News> = None;
        for (row_number, word) in words {
            if self.groups.contains_key(&word) || self.groups.len() == MOST_WORDS {
                continue;
            }
            let is_data = has_only_moved
                || was_resized
                || scrolled_in[row_number]
                || self.was_typed(&word)
                || is_made_of(&word, &typed, &gone);
            let mut group = None;
            if !is_data {
                let row = || window.rows[row_number].text.clone();
                let news =
                    news.get_or_insert_with(|| News { words: Vec::new(), row: row(), row_number });
                news.words.push(word.clone());
                group = Some(hash_of(&news.words[0]));
            }
            self.groups.insert(word, group);
        }
        news
    }

    /// A text that was typed may come up much later, cut short or run together with other words.
    fn was_typed(&self, word: &str) -> bool {
        const LONG_PART: usize = 5;
        let is_typed = |part: &[char]| self.typed_so_far.contains(&String::from_iter(part));
        let letters: Vec<char> = word.chars().collect();
        is_typed(&letters)
            || letters.windows(LONG_PART).any(is_typed)
            || letters.chunks(1).any(|letter| !letter[0].is_ascii() && is_typed(letter))
            || word.contains(NONSENSE)
    }

    /// For each row, whether it goes on below rows that have moved up, as when an item is removed.
    fn rows_scrolled_into(&self, window: &Window) -> Vec<bool> {
        let mut rows_to_come = 0;
        let is_scrolled_in = |(index, row): (usize, &Row)| {
            let mut below = self.last_rows.iter().skip(index);
            let has_words = row.text.contains(char::is_alphabetic);
            if let Some(moved_by @ 1..) = below.position(|old| has_words && *old == row.text) {
                rows_to_come = moved_by;
                return false;
            }
            let is_next = rows_to_come > 0 && window.top == 0;
            rows_to_come = rows_to_come.saturating_sub(1);
            is_next
        };
        window.rows.iter().enumerate().map(is_scrolled_in).collect()
    }
}

/// Lists the words in lower case. A single letter is more likely a key or a mark than a word.
pub fn words_in(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|it: char| !it.is_alphabetic());
    words.filter(|word| word.len() > 1).map(str::to_lowercase)
}

/// Gives the pointers and ticks that a window has, and its styles.
fn marks_of(window: &Window) -> (BTreeSet<&str>, BTreeSet<Style>) {
    let words = window.rows.iter().flat_map(|row| row.text.split([' ', '│']));
    let spans = window.rows.iter().flat_map(|row| &row.spans);
    let signs = words.filter(|word| SELECTION_SIGNS.contains(word));
    (signs.collect(), spans.map(|span| span.style).collect())
}

/// Whether typing, or rubbing out, can have made `word` of nothing or of one that is `gone`.
fn is_made_of(word: &str, typed: &str, gone: &[&String]) -> bool {
    let mut untyped: Vec<char> = word.chars().collect();
    let take_out = |letters: &mut Vec<char>, text: &str| {
        for letter in text.chars().flat_map(char::to_lowercase) {
            if let Some(at) = letters.iter().position(|it| *it == letter) {
                letters.swap_remove(at);
            }
        }
    };
    take_out(&mut untyped, typed);
    // One letter is no word, so the one that it began as is not among those that have gone.
    (untyped.len() <= 1 && !typed.is_empty())
        || gone.iter().any(|old| {
            let mut rest = old.chars();
            let is_shortened = word.chars().all(|letter| rest.any(|it| it == letter));
            let mut left = untyped.clone();
            take_out(&mut left, old);
            is_shortened || (left.is_empty() && untyped.len() < word.chars().count())
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::corpus::keys_file;

    #[test]
    fn only_the_programs_own_new_words_make_a_new_screen() {
        let mut reader = ShapeReader::new(Size::USUAL);
        let mut read = |keys: &str, text: &str| {
            let rows =
                text.split('|').map(|text| Row { text: text.into(), ..Row::default() }).collect();
            let Reading { shape, news, .. } = reader.read(
                &Window { rows, ..Window::blank(Size::USUAL) },
                &keys_file::strokes_of(keys, 99).unwrap(),
                true,
            );
            (shape, news)
        };
        let (list, _) = read("", "Fruit 1|apple|banana");
        assert_eq!(read("<Down>", "Fruit 2|banana|cherry"), (list, None));
        assert_eq!(read("x", "Fruit 2|cherry|damson"), (list, None));
        let (emptied, news) = read("dd", "Fruit 0||");
        assert!(emptied.screen == list.screen && emptied.state != list.state && news.is_none());
        let (form, news) = read("a", "Fruit 0|New name:|");
        assert_eq!(news.unwrap().words, ["new", "name"]);
        for (keys, typed) in [
            ("z", "z"),
            ("q", "zq"),
            ("ux", "zqux"),
            ("<Left><BS>", "zqx"),
            ("<Home>m", "mzqx"),
            ("<BS*4>", ""),
            ("<C-p><C-f>", "pf"),
        ] {
            assert_eq!(read(keys, &format!("Fruit 0|New name: {typed}|")), (form, None), "{keys}");
        }
        for size in ["<resize 3x3>", "<resize 80x24>"] {
            assert_eq!(read(size, "Fru|it|").1, None);
        }
    }
}
