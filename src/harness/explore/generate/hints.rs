//! What the screen suggests as an answer: its numbers, words and signs.

use std::collections::HashSet;

use super::numbers;
use crate::harness::explore::reading::message::{is_real_word, words_of};
use crate::harness::explore::reading::prompt_in;

/// A range in a prompt that is no wider than this is tried in full.
const WIDEST_RANGE: i64 = 40;
const MOST_HINTS: usize = 200;
const MOST_LINES: usize = 300;
/// This many lines are read of the text before a question.
const LINES_READ: usize = 20;

#[derive(Clone, Default)]
pub struct Hints {
    /// The numbers of the prompt, their neighbours, what lies between them, and its words.
    pub of_prompt: Vec<String>,
    pub numbers: Vec<String>,
    pub words: Vec<String>,
    /// Punctuation that stands by itself, as in a list of operators.
    pub signs: Vec<String>,
    /// The lines that have been learned from.
    seen: HashSet<String>,
}

impl Hints {
    /// `is_own` tells the program's own words from those that it only quotes.
    pub fn learn(&mut self, asked: &str, is_own: impl Fn(&str) -> bool) {
        let prompt = prompt_in(asked);
        let is_telling = |line: &&str| *line == prompt || words_of(line).any(is_real_word);
        for line in asked.lines().rev().filter(is_telling).take(LINES_READ) {
            let shape: String = line
                .chars()
                .filter(|it| line == prompt || !it.is_ascii_digit())
                .take(200)
                .collect();
            let is_all_own = words_of(line).all(&is_own);
            if self.seen.contains(&shape) {
                continue;
            }
            if is_all_own && self.seen.len() < MOST_LINES {
                self.seen.insert(shape);
                self.learn_numbers(line);
                add_new(&mut self.signs, signs_in(line));
            }
            add_new(&mut self.words, words_of(line).filter(|word| is_own(word)).map(str::to_owned));
            if line == prompt {
                self.learn_prompt(prompt);
            }
        }
    }

    pub fn learn_numbers(&mut self, text: &str) {
        add_new(&mut self.numbers, numbers::shown_in(text).map(str::to_owned));
    }

    fn learn_prompt(&mut self, prompt: &str) {
        let bounds: Vec<i64> =
            numbers::shown_in(prompt).filter_map(|it| it.parse().ok()).take(10).collect();
        let around = bounds.iter().flat_map(|&bound| [bound, bound - 1, bound + 1]);
        let narrow = bounds.windows(2).filter(|pair| pair[1] - pair[0] <= WIDEST_RANGE);
        let between = narrow.flat_map(|pair| pair[0]..pair[1]);
        let middles = bounds.windows(2).map(|pair| pair[0].midpoint(pair[1]));
        let numbers = around.chain(between).chain(middles).map(|number| number.to_string());
        add_new(&mut self.of_prompt, numbers.chain(words_of(prompt).map(str::to_owned)));
    }

    pub fn contains(&self, answer: &str) -> bool {
        [&self.of_prompt, &self.numbers, &self.words]
            .iter()
            .any(|hints| hints.iter().any(|hint| hint == answer))
    }
}

pub fn add_new(hints: &mut Vec<String>, more: impl Iterator<Item = String>) {
    for hint in more.take(MOST_HINTS).filter(|hint| hint.len() <= 30) {
        if hints.len() < MOST_HINTS && !hints.contains(&hint) {
            hints.push(hint);
        }
    }
}

fn signs_in(line: &str) -> impl Iterator<Item = String> {
    let pieces =
        line.split(' ').map(|piece| piece.trim_matches([',', '.', '(', ')', '\'', '"', '`']));
    let is_sign = |piece: &&str| {
        (1..=2).contains(&piece.len()) && piece.bytes().all(|it| it.is_ascii_punctuation())
    };
    pieces.filter(is_sign).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_suggests_its_bounds_their_neighbours_and_all_between() {
        let mut hints = Hints::default();
        hints.learn("Say yes or no, + or ^.\nI do not know zq.\nrows (3 to 10)> ", |word| {
            word != "zq"
        });
        for answer in ["2", "3", "7", "10", "11", "yes", "know"] {
            assert!(hints.contains(answer), "{answer}");
        }
        assert!(!hints.contains("12") && !hints.contains("zq"));
        assert!(hints.signs.contains(&"^".to_owned()));
    }
}
