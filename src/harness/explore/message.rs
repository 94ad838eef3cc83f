//! Tells when two screen lines are one message: when they differ only in numbers or quoted input.

use std::collections::{HashMap, HashSet};

/// A program that invents its words must not fill the memory.
const MOST_ENTRIES: usize = 1000;
const MOST_WORDS: usize = 60;

/// What has been typed so far in a session, in lower case.
#[derive(Default)]
pub struct History {
    words: HashSet<String>,
    last_line: String,
}

impl History {
    pub fn add(&mut self, line: &str) {
        self.last_line = line.to_lowercase();
        self.words.extend(words_of(&self.last_line).map(str::to_owned));
    }

    /// A program may quote a word from any earlier line, or any part of the last.
    fn may_quote(&self, word: &str) -> bool {
        let word = word.to_lowercase();
        self.words.contains(&word) || self.last_line.contains(&word)
    }
}

/// Runs of letters. A run with a digit in it counts as a number, and is left out.
pub fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|run| !run.is_empty() && !run.contains(char::is_numeric))
}

#[derive(Clone)]
struct Word {
    text: String,
    /// Whether it may have come from the input.
    is_quoted: bool,
}

/// A screen line, reduced to what tells it from others.
#[derive(Clone)]
pub struct Line {
    words: Vec<Word>,
    /// The words together; without any, the line less its digits.
    key: String,
}

impl Line {
    pub fn new(text: &str, history: &History) -> Self {
        let mut words = Vec::new();
        for (piece_number, piece) in text.split('\\').enumerate() {
            for (index, word) in words_of(piece).take(MOST_WORDS - words.len()).enumerate() {
                // What follows a backslash is how the program spells a typed character.
                let is_escape = piece_number > 0 && index == 0;
                let is_quoted = is_escape || history.may_quote(word);
                words.push(Word { text: word.to_owned(), is_quoted });
            }
        }
        let key = if words.is_empty() {
            text.chars().filter(|c| !c.is_numeric()).take(MOST_WORDS).collect()
        } else {
            words.iter().flat_map(|word| [&word.text, " "]).collect()
        };
        Self { words, key }
    }

    /// The words that are the program's own.
    pub fn own_words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().filter(|word| !word.is_quoted).map(|word| word.text.as_str())
    }

    /// Whether the two have the same words once some quoted ones are left out of each.
    fn is_like(&self, other: &Self) -> bool {
        // `fits[j]`: the words of `self` so far can stand for the first j words of `other`.
        let mut fits = [false; MOST_WORDS + 1];
        fits[0] = true;
        let skip_quoted = |fits: &mut [bool]| {
            for (j, word) in other.words.iter().enumerate() {
                fits[j + 1] |= fits[j] && word.is_quoted;
            }
        };
        skip_quoted(&mut fits);
        for word in &self.words {
            for j in (0..=other.words.len()).rev() {
                fits[j] = (fits[j] && word.is_quoted)
                    || (j > 0 && fits[j - 1] && other.words[j - 1].text == word.text);
            }
            skip_quoted(&mut fits);
            if !fits.contains(&true) {
                return false;
            }
        }
        fits[other.words.len()] && !self.words.is_empty() && !other.words.is_empty()
    }
}

/// A lone ASCII letter is as likely to be part of a picture as a word.
pub fn is_real_word(word: &str) -> bool {
    word.len() > 1
}

/// The different messages, or prompts, seen so far. Each has a number.
#[derive(Clone, Default)]
pub struct Catalog {
    entries: Vec<Line>,
    by_key: HashMap<String, usize>,
}

impl Catalog {
    pub fn get(&self, number: usize) -> &Line {
        &self.entries[number]
    }

    pub fn find_exact(&self, line: &Line) -> Option<usize> {
        self.by_key.get(&line.key).copied()
    }

    pub fn find(&self, line: &Line) -> Option<usize> {
        self.find_exact(line).or_else(|| self.entries.iter().position(|entry| entry.is_like(line)))
    }

    /// The line's number, new if need be. In a full catalog, new lines share the last.
    pub fn learn(&mut self, line: Line) -> usize {
        if let Some(number) = self.find_exact(&line) {
            // A word that ever shows without having been typed is the program's own.
            for (known, seen) in self.entries[number].words.iter_mut().zip(&line.words) {
                known.is_quoted &= seen.is_quoted;
            }
            return number;
        }
        if let Some(number) = self.find(&line) {
            return number;
        }
        if self.entries.len() < MOST_ENTRIES {
            self.by_key.insert(line.key.clone(), self.entries.len());
            self.entries.push(line);
        }
        self.entries.len() - 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(lines: &[(&str, &str)]) -> Vec<usize> {
        let mut catalog = Catalog::default();
        let mut learn = |&(typed, shown): &(&str, &str)| {
            let mut history = History::default();
            history.add(typed);
            catalog.learn(Line::new(shown, &history))
        };
        lines.iter().map(&mut learn).collect()
    }

    #[test]
    fn numbers_and_quoted_input_make_no_new_message() {
        let lines = [
            ("fly", "No `fly` in room 3."),
            ("go far away", "No `GO FAR AWAY` in room -12.5."),
            ("", "No `` in room 3f."),
            ("xyz", "No `y` in room 3."),
            ("\tx", r"No `\tx` in room 3."),
            ("room", "No `room` in room 3."),
        ];
        assert_eq!(numbers(&lines), [0; 6]);
    }

    #[test]
    fn the_programs_own_words_make_a_new_message() {
        assert_eq!(
            numbers(&[
                ("u", "A wall up."),
                ("l", "A wall left."),
                ("u", "A wall."),
                ("1", "> "),
                ("1", "? ")
            ]),
            [0, 1, 2, 3, 4]
        );
    }

    #[test]
    fn a_word_typed_by_chance_is_later_known_as_the_programs() {
        assert_eq!(
            numbers(&[("up", "Wall up."), ("u", "Wall up."), ("left", "Wall left.")]),
            [0, 0, 1]
        );
    }
}
