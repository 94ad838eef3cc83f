//! Suggests a filter for a screen that differs from run to run.

use crate::harness::diff;

/// A filter, as TOML, that hides the first difference between two screens.
pub fn filter_for(one: &str, other: &str) -> Option<String> {
    let (one, other) = one.lines().zip(other.lines()).find(|(one, other)| one != other)?;
    // The difference is widened to whole words, since the next run may differ in more of them.
    let (in_one, _) = diff::middles(one, other);
    let before = one[..in_one.start].trim_end_matches(|c: char| !c.is_whitespace());
    let after = one[in_one.end..].trim_start_matches(|c: char| !c.is_whitespace());
    let varying = |line: &str| line[before.len()..line.len() - after.len()].to_owned();
    let (one, other) = (varying(one), varying(other));

    let digits = regex::Regex::new(r"\d+").ok()?;
    let shape = |text: &str| digits.replace_all(&regex::escape(text), r"\d+").into_owned();
    let is_one_word = |text: &str| !text.is_empty() && !text.contains(char::is_whitespace);
    let pattern = match () {
        () if shape(&one) == shape(&other) => shape(&one),
        () if is_one_word(&one) && is_one_word(&other) => r"\S+".into(),
        () => ".*".into(),
    };
    // The words in front keep the filter from hiding anything else.
    let lead_from = before.trim_end().rmatch_indices(' ').nth(1).map_or(0, |(at, _)| at + 1);
    let lead = &before[lead_from..];
    let (pattern, replace) = match (lead.is_empty(), after.is_empty()) {
        (false, _) => (format!("({}){pattern}", shape(lead)), "${1}[varies]"),
        (true, false) => (format!("^{pattern}({})", shape(after)), "[varies]${1}"),
        (true, true) if pattern.contains(r"\d") => (format!("^{pattern}$"), "[varies]"),
        // It would hide every line.
        (true, true) => return None,
    };
    Some(format!("{{ pattern = {}, replace = '{replace}' }}", toml::Value::from(pattern)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suggested_filter_makes_the_screens_equal_and_spares_the_rest() {
        for (one, other, filtered) in [
            ("It took 12 ms.", "It took 107 ms.", "It took [varies] ms."),
            ("Now (UTC): 09:59:58", "Now (UTC): 09:59:59", "Now (UTC): [varies]"),
            ("Your id is a3f9!", "Your id is 77bc!", "Your id is [varies]"),
            ("Bob's pet: big cat", "Bob's pet: dog", "Bob's pet: [varies]"),
            ("17 points", "4 points", "[varies] points"),
            ("1700.25", "1701.5", "[varies]"),
        ] {
            let filter: toml::Table =
                format!("it = {}", filter_for(one, other).unwrap()).parse().unwrap();
            let text = |key: &str| filter["it"][key].as_str().unwrap();
            let regex = regex::RegexBuilder::new(text("pattern")).multi_line(true).build().unwrap();
            for line in [one, other] {
                assert_eq!(
                    regex.replace_all(&format!("Level 3\n{line}\n"), text("replace")),
                    format!("Level 3\n{filtered}\n")
                );
            }
        }
        assert_eq!(filter_for("heads", "tails"), None);
    }
}
