//! Where invented answers come from: the screen, awkward values, and changes to known answers.

use std::collections::HashSet;

use fastrand::Rng;

use super::message::{is_real_word, words_of};
use super::steps::prompt_in;

/// Answers that mean nothing. What they lead to at a prompt is taken for its refusal.
pub const NONSENSE: [&str; 8] = ["", " ", "?", "zq", "é", "迷路", "\t", "%s '\"\\"];
/// Numbers at which programs tend to go wrong, or that people tend to pick.
pub const NUMBERS: [&str; 20] = [
    "0",
    "1",
    "2",
    "7",
    "10",
    "13",
    "42",
    "99",
    "100",
    "255",
    "256",
    "1000",
    "65535",
    "65536",
    "999999999",
    "2147483647",
    "2147483648",
    "99999999999999999999",
    "-1",
    "1.5",
];
/// A range in a prompt that is no wider than this is tried in full.
const WIDEST_RANGE: i64 = 40;
const MOST_HINTS: usize = 100;
const MOST_LINES: usize = 300;

/// The answers that the text before a question suggests, in groups of falling promise.
#[derive(Clone, Default)]
pub struct Hints {
    /// The numbers of the prompt, their neighbours, what lies between them, and its words.
    pub of_prompt: Vec<String>,
    /// Numbers and their neighbours from the lines above.
    pub numbers: Vec<String>,
    words: Vec<String>,
    /// The lines that have been learned from.
    seen: HashSet<String>,
}

impl Hints {
    pub fn learn(&mut self, asked: &str) {
        let prompt = prompt_in(asked);
        let is_telling = |line: &&str| *line == prompt || words_of(line).any(is_real_word);
        for line in asked.lines().rev().filter(is_telling).take(20) {
            if self.seen.len() < MOST_LINES && !self.seen.contains(line) {
                self.seen.insert(line.to_owned());
                add_new(&mut self.numbers, with_neighbours(numbers_in(line)));
                add_new(&mut self.words, words_of(line).map(str::to_owned));
                if line == prompt {
                    self.learn_prompt(prompt);
                }
            }
        }
    }

    /// Adds the numbers of a text from anywhere on the screen, without their neighbours.
    pub fn learn_numbers(&mut self, text: &str) {
        add_new(&mut self.numbers, numbers_in(text).map(|number| number.to_string()));
    }

    fn learn_prompt(&mut self, prompt: &str) {
        let bounds: Vec<i64> = numbers_in(prompt).take(10).collect();
        let ranges = bounds
            .windows(2)
            .filter(|pair| pair[1] - pair[0] <= WIDEST_RANGE)
            .flat_map(|pair| pair[0]..pair[1]);
        let middles = bounds.windows(2).map(|pair| pair[0].midpoint(pair[1]));
        let all_nines = bounds
            .iter()
            .filter(|digits| (2..=20).contains(*digits) && prompt.contains("digit"))
            .map(|&digits| "9".repeat(digits as usize));
        let numbers = with_neighbours(bounds.iter().copied())
            .chain(ranges.chain(middles).map(|number| number.to_string()));
        add_new(
            &mut self.of_prompt,
            numbers.chain(all_nines).chain(words_of(prompt).map(str::to_owned)),
        );
    }

    pub fn contains(&self, answer: &str) -> bool {
        [&self.of_prompt, &self.numbers, &self.words]
            .iter()
            .any(|hints| hints.iter().any(|hint| hint == answer))
    }

    fn any(&self, rng: &mut Rng) -> String {
        let hints = [&self.of_prompt, &self.of_prompt, &self.numbers, &self.words][rng.usize(..4)];
        rng.choice(hints).cloned().unwrap_or_else(|| self.number(rng))
    }

    fn number(&self, rng: &mut Rng) -> String {
        let digits = rng.u32(1..=9);
        if let Some(shown) = rng.choice(&self.numbers)
            && rng.bool()
        {
            shown.clone()
        } else if one_in(4, rng) {
            rng.u32(..10u32.pow(digits)).to_string()
        } else {
            NUMBERS[rng.usize(..NUMBERS.len())].to_owned()
        }
    }
}

pub fn one_in(times: u8, rng: &mut Rng) -> bool {
    rng.u8(..times) == 0
}

fn add_new(hints: &mut Vec<String>, more: impl Iterator<Item = String>) {
    for hint in more.take(MOST_HINTS).filter(|hint| hint.len() <= 30) {
        if hints.len() < MOST_HINTS && !hints.contains(&hint) {
            hints.push(hint);
        }
    }
}

fn numbers_in(text: &str) -> impl Iterator<Item = i64> {
    text.split(|c: char| !c.is_ascii_digit())
        .filter(|digits| digits.len() < 18)
        .filter_map(|digits| digits.parse().ok())
}

fn with_neighbours(numbers: impl Iterator<Item = i64>) -> impl Iterator<Item = String> {
    numbers.flat_map(|number| [number, number - 1, number + 1]).map(|number| number.to_string())
}

/// A new answer, given the hints of a prompt and two answers that were given there.
pub fn invent(rng: &mut Rng, hints: &Hints, known: &str, other: &str) -> String {
    match rng.u8(..20) {
        0..7 => hints.any(rng),
        7..9 => NONSENSE[rng.usize(..NONSENSE.len())].to_owned(),
        9..11 if known.is_empty() || known.parse::<i64>().is_ok() => hints.number(rng),
        9..16 => vary_meaning(rng, hints, known, other),
        16..19 => vary_form(rng, known),
        _ if one_in(4, rng) => {
            let pattern = if known.is_empty() { "x" } else { known };
            pattern.chars().cycle().take([300, 5000][rng.usize(..2)]).collect()
        }
        _ => format!("{} {}", hints.any(rng), hints.any(rng)),
    }
}

/// Another answer of the same sort: a neighbouring number, another word, other letters.
fn vary_meaning(rng: &mut Rng, hints: &Hints, known: &str, other: &str) -> String {
    let mut parts: Vec<String> = known.split(' ').map(str::to_owned).collect();
    let at = rng.usize(..parts.len());
    let is_phrase = parts.len() > 1;
    let part = &parts[at];
    parts[at] = match part.parse::<i64>() {
        Ok(number) if rng.bool() => {
            number.saturating_add([-1, 1, 2, -2][rng.usize(..4)]).to_string()
        }
        Ok(_) => hints.number(rng),
        Err(_) => match rng.u8(..if is_phrase { 8 } else { 12 }) {
            0..3 if is_phrase => rng.choice(&hints.words).cloned().unwrap_or_default(),
            0 => format!("{part} {}", hints.number(rng)),
            1 => format!("{} {}", rng.choice(&hints.words).unwrap_or(part), hints.number(rng)),
            2 | 3 => format!("{part} {}", other.rsplit(' ').next().unwrap_or(other)),
            4 => NONSENSE[rng.usize(..NONSENSE.len())].to_owned(),
            5 if is_phrase => other.split(' ').next().unwrap_or(other).to_owned(),
            _ => vary_letters(rng, hints, part, other),
        },
    };
    parts.join(" ")
}

/// For answers in which each letter counts, such as a list of moves.
fn vary_letters(rng: &mut Rng, hints: &Hints, known: &str, other: &str) -> String {
    let single_letters =
        hints.of_prompt.iter().filter(|hint| hint.len() == 1).flat_map(|hint| hint.chars());
    let alphabet: Vec<char> =
        known.chars().chain(other.chars()).take(100).chain(single_letters).chain(['x']).collect();
    let mut letters: Vec<char> = known.chars().collect();
    let at = rng.usize(..=letters.len());
    match rng.u8(..5) {
        0 => letters.truncate(at),
        1 => letters.extend(other.chars()),
        2 => letters.insert(at, alphabet[rng.usize(..alphabet.len())]),
        3 => letters = letters.split_off(at),
        _ => {
            letters = (0..rng.usize(1..8)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect()
        }
    }
    letters.into_iter().take(5000).collect()
}

/// The same answer as people also type it.
fn vary_form(rng: &mut Rng, known: &str) -> String {
    match rng.u8(..8) {
        0 => format!(" {known}"),
        1 => format!("{known} "),
        2 => format!("0{known}"),
        3 => format!("{}{known}", ["+", "-", "\t"][rng.usize(..3)]),
        4 => format!("{known}{}", ["é", "!", "\t"][rng.usize(..3)]),
        5 if known != known.to_lowercase() => known.to_lowercase(),
        _ => known.to_uppercase(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_suggests_its_bounds_their_neighbours_and_all_between() {
        let mut hints = Hints::default();
        hints.learn("Say yes or no.\nrows (3 to 10)> ");
        for answer in ["2", "3", "7", "10", "11", "yes"] {
            assert!(hints.contains(answer), "{answer}");
        }
        assert!(!hints.contains("12"));
    }
}
