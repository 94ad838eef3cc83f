//! The simpler forms of a typed line.

use std::sync::LazyLock;

use regex::Regex;

use super::Shrinkable;

/// A line of twice this many bytes is only ever halved.
const LONG: usize = 100;

static DIGITS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[0-9]+").expect("the pattern is valid"));

impl Shrinkable for String {
    /// Lines that are shorter than this, or as long and earlier in a fixed order.
    fn simpler(&self) -> Vec<String> {
        let line = self;
        // Nobody reads a very long line, so its exact length is not worth many runs.
        if let Some((middle, _)) = line.char_indices().nth(line.chars().count() / 2)
            && middle > LONG
        {
            return vec![line[..middle].to_owned(), line[middle..].to_owned()];
        }
        let mut candidates = vec![line.trim().to_owned(), line.to_ascii_lowercase()];
        for digits in DIGITS.find_iter(line).take(10) {
            let Ok(number) = digits.as_str().parse::<u64>() else { continue };
            let one_less = if number <= 20 { number.saturating_sub(1) } else { number };
            for smaller in [0, 1, number / 2, one_less].into_iter().filter(|it| *it <= number) {
                candidates.push(format!(
                    "{}{smaller}{}",
                    &line[..digits.start()],
                    &line[digits.end()..]
                ));
            }
        }
        let words: Vec<&str> = line.split(' ').collect();
        // Two at once, since an operator can only go with its operand.
        for size in [2, 1].into_iter().filter(|size| (size + 1..20).contains(&words.len())) {
            let without = |at: usize| [&words[..at], &words[at + size..]].concat().join(" ");
            candidates.extend((0..=words.len() - size).map(without));
        }
        let letters: Vec<char> = line.chars().collect();
        let sizes = std::iter::successors(Some(letters.len().div_ceil(2)), |size| Some(size / 2));
        for size in sizes.take_while(|&size| size > 0 && letters.len() > 1).take(5) {
            let without = |at: usize| {
                letters[..at].iter().chain(letters.iter().skip(at + size)).collect::<String>()
            };
            candidates.extend((0..letters.len()).step_by(size).map(without));
        }
        candidates.retain(|candidate| candidate != line);
        candidates
    }
}
