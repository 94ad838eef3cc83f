//! A screen line as words, each marked if it may only quote or rearrange what was typed.

use std::collections::HashSet;

use crate::harness::render::crash::Crash;

/// Only the start of a longer typed line is remembered in its reworked forms.
const LONGEST_REWORKED: usize = 10_000;
const MOST_WORDS: usize = 60;

/// What has been typed so far in a session, in lower case.
#[derive(Default)]
pub struct History {
    words: HashSet<String>,
    /// The letters of each typed word and line, sorted.
    anagrams: HashSet<Vec<char>>,
    last_line: String,
    /// The last line backwards, and sorted.
    last_reworked: String,
}

impl History {
    pub fn add(&mut self, line: &str) {
        self.last_line = line.to_lowercase();
        self.words.extend(words_of(&self.last_line).map(str::to_owned));
        let start: String = line.chars().take(LONGEST_REWORKED).collect();
        let mut sorted: Vec<char> = start.chars().collect();
        sorted.sort_unstable();
        let mut reworked: String = start.chars().rev().chain([' ']).chain(sorted).collect();
        reworked.push(' ');
        reworked.extend(sorted_letters(&start.to_lowercase()));
        self.last_reworked = reworked.to_lowercase();
        self.anagrams.extend(words_of(&self.last_reworked).map(sorted_letters));
    }

    /// A program may quote or rearrange a word from any earlier line, or any part of the last.
    fn may_quote(&self, word: &str) -> bool {
        let word = word.to_lowercase();
        self.words.contains(&word)
            || self.last_line.contains(&word)
            || self.last_reworked.contains(&word)
            || self.anagrams.contains(&sorted_letters(&word))
    }
}

fn sorted_letters(text: &str) -> Vec<char> {
    let mut letters: Vec<char> = text.chars().filter(|letter| letter.is_alphabetic()).collect();
    letters.sort_unstable();
    letters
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
    pub key: String,
    /// How many words in a row may have been made from the last typed line.
    pub longest_blank: usize,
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
        Self {
            words,
            key,
            longest_blank: words_of(&history.last_line).take(MOST_WORDS).count().max(1),
        }
    }

    /// A runtime quotes the input in its own spelling, so all that it quotes after a colon is left out.
    pub fn of_crash(crash: &Crash, history: &History) -> Self {
        let message = &crash.message;
        let quotation = message.find(": '").or(message.find(": \""));
        Self::new(&message[..quotation.unwrap_or(message.len())], history)
    }

    /// A word that ever shows without having been typed is the program's own.
    pub fn learn_from(&mut self, same: &Self) {
        for (known, seen) in self.words.iter_mut().zip(&same.words) {
            known.is_quoted &= seen.is_quoted;
        }
    }

    /// The words that are the program's own.
    pub fn own_words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().filter(|word| !word.is_quoted).map(|word| word.text.as_str())
    }

    /// Whether the two have the same words once some quoted ones are left out of each.
    pub fn is_like(&self, other: &Self) -> bool {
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
