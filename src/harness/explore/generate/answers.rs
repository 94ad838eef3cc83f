//! Invents answers: from the screen, from awkward values, and by changing answers that are known.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

use super::hints::Hints;
use super::numbers;

/// Answers that mean nothing. What they lead to at a prompt is taken for its refusal.
pub const NONSENSE: [&str; 8] = ["", " ", "?", NONSENSE_WORD, "é", "迷路", "\t", "%s '\"\\"];
/// What it leads to as an argument is taken for a failure.
pub const NONSENSE_WORD: &str = "zq";
/// Signs that many programs give a meaning without showing them.
const USUAL_SIGNS: [&str; 10] = ["+", "-", "*", "/", "%", "^", "=", ",", "(", ")"];

/// So many tokens of a known answer have their near misses tried.
const MOST_TOKENS: usize = 20;

/// A number, a word, white space, or any other character.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:\B-)?[0-9]+(?:\.[0-9]+)?|\p{Alphabetic}+|\s+|.").expect("the pattern is valid")
});

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Number,
    Word,
    Space,
    Sign,
}

/// What there is to make an answer of at one moment.
pub struct Material<'a> {
    /// These hints come from this prompt, in all runs.
    pub hints: &'a Hints,
    /// These hints come from the whole program.
    pub everywhere: &'a Hints,
    /// What this run has lately shown or been given, the latest last.
    pub recent_numbers: &'a [String],
    pub recent_words: &'a [String],
}

pub fn one_in(times: u8, rng: &mut Rng) -> bool {
    rng.u8(..times) == 0
}

fn tokens_of(answer: &str) -> Vec<String> {
    TOKEN.find_iter(answer).map(|token| token.as_str().to_owned()).collect()
}

fn class_of(token: &str) -> Class {
    match token.chars().next_back() {
        Some('0'..='9') => Class::Number,
        Some(last) if last.is_alphabetic() => Class::Word,
        Some(last) if !last.is_whitespace() => Class::Sign,
        _ => Class::Space,
    }
}

/// The form is equal for answers that differ only in their numbers and their spacing.
pub fn form_of(answer: &str) -> String {
    let tokens = TOKEN.find_iter(answer.trim().trim_start_matches('+')).map(|token| token.as_str());
    let plain = tokens.map(|token| match class_of(token) {
        Class::Number => "0",
        Class::Space => " ",
        Class::Word | Class::Sign => token,
    });
    plain.collect()
}

/// What a person would type for the same: `y` for `yes` and the reverse, and other amounts for one.
pub fn near_misses(known: &str) -> Vec<String> {
    let tokens = tokens_of(known);
    let with = |at: usize, token: &str| {
        [&tokens[..at].concat(), token, &tokens[at + 1..].concat()].concat()
    };
    let mut misses = Vec::new();
    for (at, token) in tokens.iter().enumerate().take(MOST_TOKENS) {
        match (class_of(token), token.to_lowercase().as_str()) {
            (Class::Number, _) if token.contains('.') => {
                misses.extend(numbers::AMOUNTS.map(|amount| with(at, amount)));
            }
            (Class::Word, "y") => misses.push(with(at, "yes")),
            (Class::Word, "n") => misses.push(with(at, "no")),
            (Class::Word, _) if at == 0 => {
                misses.extend(token.chars().next().map(|initial| with(at, &initial.to_string())));
            }
            _ => {}
        }
    }
    misses.retain(|miss| miss != known);
    misses
}

/// Mostly one of the last few.
fn late<'a>(items: &'a [String], rng: &mut Rng) -> Option<&'a String> {
    let reach = [1, 3, 8, usize::MAX][rng.usize(..4)];
    rng.choice(&items[items.len().saturating_sub(reach)..])
}

impl Material<'_> {
    /// A new answer, given two that were given at this prompt.
    pub fn invent(&self, rng: &mut Rng, known: &str, other: &str) -> String {
        match rng.u8(..40) {
            0..3 => rng.choice(&self.hints.of_prompt).cloned().unwrap_or_else(|| self.word(rng)),
            3..7 => self.word(rng),
            7..9 => self.number(rng),
            9..11 => NONSENSE[rng.usize(..NONSENSE.len())].to_owned(),
            11..25 => self.vary(rng, known, other),
            25..28 => {
                let once = self.vary(rng, known, other);
                self.vary(rng, &once, other)
            }
            28..32 => self.lengthen(rng, known, other),
            32..35 => self.vary_letters(rng, known, other),
            35..39 => vary_form(rng, known),
            _ if one_in(3, rng) => {
                let pattern = if known.is_empty() { "x" } else { known };
                pattern.chars().cycle().take([40, 300, 5000][rng.usize(..3)]).collect()
            }
            _ => format!("{} {}", self.word(rng), self.word(rng)),
        }
    }

    /// Gives an answer other numbers. These depend on the moment, so they may have been tried.
    pub fn renumber(&self, rng: &mut Rng, known: &str) -> String {
        let mut tokens = tokens_of(known);
        let places: Vec<usize> =
            (0..tokens.len()).filter(|&at| class_of(&tokens[at]) == Class::Number).collect();
        let Some(&chosen) = rng.choice(&places) else { return known.to_owned() };
        tokens[chosen] = self.number(rng);
        for &at in places.iter().filter(|&&at| at != chosen) {
            match rng.u8(..8) {
                0 => tokens[at] = tokens[chosen].clone(),
                1..4 => tokens[at] = self.number(rng),
                _ => {}
            }
        }
        tokens.concat()
    }

    fn number(&self, rng: &mut Rng) -> String {
        let shown = match rng.u8(..10) {
            0..3 => late(self.recent_numbers, rng),
            3 => rng.choice(&self.hints.numbers),
            4 => rng.choice(&self.everywhere.numbers),
            _ => None,
        };
        let steps = [0, 0, 0, 1, -1][rng.usize(..5)];
        shown.and_then(|shown| numbers::moved(shown, steps)).unwrap_or_else(|| numbers::any(rng))
    }

    fn word(&self, rng: &mut Rng) -> String {
        let word = match rng.u8(..4) {
            0 | 1 => late(self.recent_words, rng),
            2 => rng.choice(&self.hints.words),
            _ => rng.choice(&self.everywhere.words),
        };
        let word = word.cloned().unwrap_or_else(|| "x".into());
        if one_in(4, rng) { word } else { word.to_lowercase() }
    }

    fn sign(&self, rng: &mut Rng) -> String {
        let shown = rng.choice(&self.everywhere.signs).filter(|_| !one_in(3, rng));
        shown.cloned().unwrap_or_else(|| USUAL_SIGNS[rng.usize(..USUAL_SIGNS.len())].to_owned())
    }

    /// Puts another in the place of one number, word or sign.
    fn vary(&self, rng: &mut Rng, known: &str, other: &str) -> String {
        let mut tokens = tokens_of(known);
        let places: Vec<usize> =
            (0..tokens.len()).filter(|&at| class_of(&tokens[at]) != Class::Space).collect();
        let Some(&at) = rng.choice(&places) else { return self.word(rng) };
        // In two commands, the words at the same end often play the same part.
        let others = tokens_of(other);
        let counterpart = if at == 0 { others.first() } else { others.get(at).or(others.last()) };
        tokens[at] = match (class_of(&tokens[at]), rng.u8(..10)) {
            (_, 0..3) if places.len() > 1 && counterpart.is_some() => {
                counterpart.cloned().unwrap_or_default()
            }
            (Class::Number, 3 | 4) => {
                numbers::moved(&tokens[at], [-1, 1][rng.usize(..2)]).unwrap_or_default()
            }
            (Class::Number, 5) if places.len() > 1 => self.word(rng),
            (Class::Word, 3) => self.number(rng),
            (Class::Number, _) => self.number(rng),
            (Class::Word, _) => self.word(rng),
            (Class::Sign | Class::Space, _) => self.sign(rng),
        };
        tokens.concat()
    }

    /// Adds an argument, or the end of another answer, or takes the last word away.
    fn lengthen(&self, rng: &mut Rng, known: &str, other: &str) -> String {
        let others = tokens_of(other);
        match rng.u8(..8) {
            0 => format!("{known} {}", self.number(rng)),
            1 => format!("{known} {}", self.word(rng)),
            2 => format!("{} {known}", self.word(rng)),
            3 => known.rsplit_once(' ').map_or(known, |(start, _)| start).to_owned(),
            _ if others.len() > 1 => known.to_owned() + &others[1..].concat(),
            _ => format!("{known} {other}"),
        }
    }

    /// Varies an answer in which each letter counts, such as a list of moves.
    fn vary_letters(&self, rng: &mut Rng, known: &str, other: &str) -> String {
        let single_letters = self
            .hints
            .of_prompt
            .iter()
            .filter(|hint| hint.len() == 1)
            .flat_map(|hint| hint.chars());
        let alphabet: Vec<char> = known
            .chars()
            .chain(other.chars())
            .take(100)
            .chain(single_letters)
            .chain(['x'])
            .collect();
        let mut letters: Vec<char> = known.chars().collect();
        let at = rng.usize(..=letters.len());
        match rng.u8(..5) {
            0 => letters.truncate(at),
            1 => letters.extend(other.chars()),
            2 => letters.insert(at, alphabet[rng.usize(..alphabet.len())]),
            3 => letters = letters.split_off(at),
            _ => {
                letters =
                    (0..rng.usize(1..8)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect()
            }
        }
        letters.into_iter().take(5000).collect()
    }
}

/// Rewrites an answer as people also type it.
fn vary_form(rng: &mut Rng, known: &str) -> String {
    let first_digit = known.find(|character: char| character.is_ascii_digit()).unwrap_or(0);
    let (before, number) = known.split_at(first_digit);
    match rng.u8(..10) {
        0 => format!(" {known}"),
        1 => format!("{known} "),
        2 => format!("{before}0{number}"),
        3 => format!("{before}{}{number}", ["+", "-", "\t"][rng.usize(..3)]),
        4 => format!("{known}{}", ["é", "!", "\t", ".0"][rng.usize(..4)]),
        5 if known.contains(' ') => known.replace(' ', ["", "  "][rng.usize(..2)]),
        6 => known
            .chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(known.chars().skip(1))
            .collect(),
        7 if known != known.to_lowercase() => known.to_lowercase(),
        _ => known.to_uppercase(),
    }
}
