//! What kind of change two texts have: in their numbers, or only in their words.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::difference::Operation;
use crate::harness::explore::reading::message::words_of;
use crate::harness::support::hash_of;

const NUMBER_WORDS: [&str; 21] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"-?[0-9]+(\.[0-9]+)?").expect("the pattern is valid"));
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        format!(r"(?i){}|\b(nan|inf|infinity|{})\b", NUMBER.as_str(), NUMBER_WORDS.join("|"));
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Whether some number has another value. One that is only left out, or put in words, has not.
pub fn are_miscounted(ours: &[&str], theirs: &[&str]) -> bool {
    let [ours, theirs] = [ours, theirs].map(values_in);
    let is_within = |part: &[String], whole: &[String]| {
        let mut rest = whole.iter();
        part.iter().all(|value| rest.any(|other| other == value))
    };
    !is_within(&ours, &theirs) && !is_within(&theirs, &ours)
}

/// Equal wherever the same words have taken the place of the same others. Numbers are no words.
pub fn rewording(ours: Vec<String>, theirs: Vec<String>) -> u64 {
    let [ours, theirs] = [ours, theirs].map(|words| -> BTreeSet<String> {
        words.into_iter().filter(|word| !NUMBER_WORDS.contains(&word.as_str())).collect()
    });
    hash_of((&ours - &theirs, &theirs - &ours))
}

/// The signs of a typed line that has a number, or else its first word.
pub fn operation_in(typed: &str) -> Operation {
    if !NUMBER.is_match(typed) {
        return Operation::new();
    }
    let rest = NUMBER.replace_all(typed, "");
    let signs: Operation =
        rest.matches(|it: char| it.is_ascii_punctuation()).map(str::to_owned).collect();
    if signs.is_empty() { words_of(typed).take(1).map(str::to_lowercase).collect() } else { signs }
}

/// So that `02.50` is `2.5`, and `TEN` is `10`.
fn values_in(lines: &[&str]) -> Vec<String> {
    let value_of = |written: &str| {
        let in_words = NUMBER_WORDS.iter().position(|word| word.eq_ignore_ascii_case(written));
        let number = in_words.map_or(written.to_lowercase(), |number| number.to_string());
        let (whole, decimals) = number.split_once('.').unwrap_or((&number, ""));
        format!("{}.{}", whole.trim_start_matches('0'), decimals.trim_end_matches('0'))
    };
    lines
        .iter()
        .flat_map(|line| VALUE.find_iter(line))
        .map(|found| value_of(found.as_str()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_value_is_a_wrong_number() {
        for (ours, theirs, is_wrong) in [
            ("0.51", "0.5", true),
            ("TEN", "11", true),
            ("nan", "5", true),
            ("TEN of clubs", "10 of clubs", false),
            ("02.50", "2.5", false),
            ("pick one of 3", "pick any of 3", false),
        ] {
            assert_eq!(are_miscounted(&[ours], &[theirs]), is_wrong, "{ours}");
        }
    }
}
