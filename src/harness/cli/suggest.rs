//! Suggests filters for two runs that differ, which hide nothing on which the runs agreed.

use std::ops::Range;

use regex::{Regex, RegexBuilder};

use crate::harness::diff;
use crate::harness::render::Rendering;

const MOST_FILTERS: usize = 5;
/// A longer line would give a pattern that nobody can read.
const LONGEST_LINE: usize = 500;
/// A time of day or a decimal is one value, though some of its digits change only now and then.
const NUMBER: &str = r"\d+:\d\d:\d\d(?:\.\d+)?|\d+\.\d+|\d+";

/// The screen, or one of the files, of both runs.
struct Pair {
    one: String,
    other: String,
}

/// The first thing that differs in two lines.
struct Varying {
    /// Where it is in the first line.
    place: Range<usize>,
    pattern: String,
}

struct Suggestion {
    pattern: Regex,
    replace: &'static str,
}

/// Filters as TOML, separated by commas, if a few can make the runs' texts equal.
pub fn filters_for(one: &Rendering, other: &Rendering) -> Option<String> {
    let mut pairs = Vec::new();
    for (one, other) in texts_of(one).zip(texts_of(other)) {
        let text = |bytes: &[u8]| str::from_utf8(bytes).ok().map(str::to_owned);
        pairs.push(Pair { one: text(one)?, other: text(other)? });
    }
    let mut filters = Vec::new();
    while let Some(pair) = pairs.iter().find(|pair| pair.one != pair.other) {
        if filters.len() == MOST_FILTERS {
            return None;
        }
        let Suggestion { pattern, replace } = candidates(pair)?
            .into_iter()
            .find(|candidate| candidate.hides_only_differences(&pairs))?;
        for pair in &mut pairs {
            pair.one = pattern.replace_all(&pair.one, replace).into_owned();
            pair.other = pattern.replace_all(&pair.other, replace).into_owned();
        }
        let pattern = toml::Value::from(pattern.as_str());
        filters.push(format!("{{ pattern = {pattern}, replace = '{replace}' }}"));
    }
    if filters.is_empty() { None } else { Some(filters.join(", ")) }
}

fn texts_of(run: &Rendering) -> impl Iterator<Item = &[u8]> {
    let files = run.files.iter().map(|file| file.contents.bytes());
    [run.text.as_slice()].into_iter().chain(files)
}

/// Filters for the first difference, each with more of the text around it than the last.
fn candidates(pair: &Pair) -> Option<Vec<Suggestion>> {
    let mut lines = pair.one.split('\n').zip(pair.other.split('\n')).enumerate();
    let (number, (line, other_line)) = lines.find(|(_, (one, other))| one != other)?;
    if line.len().max(other_line.len()) > LONGEST_LINE {
        return None;
    }
    let varying = first_varying(line, other_line)?;
    let before = &line[..varying.place.start];
    let after = &line[varying.place.end..];
    let to_line_end = format!("{}$", shape(after));
    let has_letters = |text: &str| text.contains(char::is_alphabetic);

    let mut contexts: Vec<[String; 2]> = Vec::new();
    let last_words = before.trim_end().rmatch_indices(' ').nth(1).map_or(0, |(at, _)| at + 1);
    if has_letters(&before[last_words..]) && varying.pattern != ".*" {
        contexts.push([shape(&before[last_words..]), String::new()]);
    }
    // A pattern without a word around it would hide the answers of other sessions.
    if has_letters(before) || has_letters(after) {
        contexts.push([format!("^{}", shape(before)), to_line_end.clone()]);
    }
    let from_line_above = match number.checked_sub(1) {
        Some(above) => format!(r"^{}\n{}", shape(pair.one.split('\n').nth(above)?), shape(before)),
        None => format!(r"\A{}", shape(before)),
    };
    contexts.push([from_line_above, to_line_end]);

    let suggestion = |[before, after]: [String; 2]| {
        let (pattern, replace) = match after.as_str() {
            "" | "$" => (format!("({before}){}{after}", varying.pattern), "${1}[varies]"),
            _ => (format!("({before}){}({after})", varying.pattern), "${1}[varies]${2}"),
        };
        let pattern = RegexBuilder::new(&pattern).multi_line(true).build().ok()?;
        Some(Suggestion { pattern, replace })
    };
    Some(contexts.into_iter().filter_map(suggestion).collect())
}

/// A number, else a word, else a stretch of words of which the other line has none.
fn first_varying(one: &str, other: &str) -> Option<Varying> {
    if let Some(place) = first_differing(NUMBER, one, other) {
        return Some(Varying { pattern: shape(&one[place.clone()]), place });
    }
    if let Some(place) = first_differing(r"\w+", one, other) {
        return Some(Varying { place, pattern: r"\w+".into() });
    }
    let (middle, _) = diff::middles(one, other);
    let before = one[..middle.start].trim_end_matches(char::is_alphanumeric).len();
    let after = one[middle.end..].trim_start_matches(char::is_alphanumeric).len();
    let place = before..one.len() - after;
    let others = words(&other[before..other.len() - after]);
    let shares_a_word = words(&one[place.clone()]).iter().any(|word| others.contains(word));
    (!shares_a_word).then(|| Varying { place, pattern: ".*".into() })
}

/// The first match of `value` that differs, if the lines are the same but for such matches.
fn first_differing(value: &str, one: &str, other: &str) -> Option<Range<usize>> {
    let value = Regex::new(value).ok()?;
    if !value.split(one).eq(value.split(other)) {
        return None;
    }
    let mut values = value.find_iter(one).zip(value.find_iter(other));
    values.find(|(one, other)| one.as_str() != other.as_str()).map(|(one, _)| one.range())
}

fn words(text: &str) -> Vec<&str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}

/// A pattern for `text` with any numbers in the place of its own.
fn shape(text: &str) -> String {
    let mut pattern = String::new();
    let mut is_in_number = false;
    for character in text.chars() {
        if !character.is_ascii_digit() {
            pattern += &regex::escape(character.encode_utf8(&mut [0; 4]));
        } else if !is_in_number {
            pattern += r"\d+";
        }
        is_in_number = character.is_ascii_digit();
    }
    pattern
}

impl Suggestion {
    fn hides_only_differences(&self, pairs: &[Pair]) -> bool {
        let mut hides_any = false;
        for pair in pairs {
            let in_one = self.hidden_in(&pair.one);
            let in_other = self.hidden_in(&pair.other);
            if in_one.len() != in_other.len()
                || in_one.iter().zip(&in_other).any(|(one, other)| one == other)
            {
                return false;
            }
            hides_any |= !in_one.is_empty();
        }
        hides_any
    }

    /// What lies between the two groups of each match.
    fn hidden_in<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let between = |found: regex::Captures<'a>| {
            let end = found.get(2).map_or(found.get_match().end(), |after| after.start());
            &text[found.get(1).map_or(end, |before| before.end())..end]
        };
        self.pattern.captures_iter(text).map(between).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filtered(one: &str, other: &str) -> Option<[String; 2]> {
        let filters = filters_for(&Rendering::showing(one), &Rendering::showing(other))?;
        let table: toml::Table = format!("it = [{filters}]").parse().unwrap();
        let mut screens = [one, other].map(str::to_owned);
        for filter in table["it"].as_array().unwrap() {
            let text = |key: &str| filter[key].as_str().unwrap();
            let regex = RegexBuilder::new(text("pattern")).multi_line(true).build().unwrap();
            screens =
                screens.map(|screen| regex.replace_all(&screen, text("replace")).into_owned());
        }
        Some(screens)
    }

    #[test]
    fn suggested_filters_make_the_screens_equal_and_spare_the_rest() {
        for (one, other, expected) in [
            ("It took 12ms.", "It took 107ms.", "It took [varies]ms."),
            ("Now (UTC): 09:59:58", "Now (UTC): 09:59:59", "Now (UTC): [varies]"),
            ("Your id is a3f9!", "Your id is 77bc!", "Your id is [varies]!"),
            ("Bob's pet: big cat", "Bob's pet: dog", "Bob's pet: [varies]"),
            ("17 points", "4 points", "[varies] points"),
            ("Level 3\n1700.25\n8", "Level 3\n1701.5\n8", "Level 3\n[varies]\n8"),
            ("a 1 b 2 c 3", "a 4 b 2 c 5", "a [varies] b 2 c [varies]"),
            ("heads\nend", "tails\nend", "[varies]\nend"),
        ] {
            assert_eq!(filtered(one, other), Some([expected; 2].map(str::to_owned)));
        }
    }

    #[test]
    fn nothing_is_suggested_where_agreed_text_would_go_too() {
        assert_eq!(filtered("a big red cat", "a red dog"), None);
        assert_eq!(filtered("x\n1\nx\n7\n", "x\n2\nx\n7\n"), None);
    }
}
