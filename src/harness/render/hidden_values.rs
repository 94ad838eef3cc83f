//! Hides the values that `<env>` types, wherever a program shows one whole.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::pieces::{self, Replacement};
use crate::harness::transcript::HiddenValue;
use crate::harness::transcript::tracked::Tracked;

pub fn hide(text: Tracked, values: &[Arc<HiddenValue>], is_screen: bool) -> Tracked {
    // All are found first, since one value may be a part of another, or of a label.
    let mut all: Vec<Vec<Replacement>> = Vec::new();
    let spelled: Vec<(&HiddenValue, String)> = (values.iter())
        .flat_map(|variable| {
            spellings_of(variable.value.trim_ascii()).into_iter().map(|it| (&**variable, it))
        })
        .collect();
    for (variable, value) in &spelled {
        let value = value.as_bytes();
        let found = memchr::memchr_iter(value[0], &text.text)
            .filter_map(|start| pieces_at(&text.text, start, value));
        all.extend(found.map(|found| pieces::shown_in(found, 0, &variable.label())));
    }
    let end_of = |found: &[Replacement]| found[found.len() - 1].0.end;
    all.sort_by_key(|found| (found[0].0.start, Reverse(end_of(found))));
    all.dedup_by(|next, found| end_of(next) <= end_of(found));
    let mut text = pieces::replace(text, all.concat(), is_screen);
    for (variable, value) in &spelled {
        let found = pieces::boxed(&text.text, value.as_bytes(), &variable.label());
        text = pieces::replace(text, found, is_screen);
    }
    text
}

/// Hides the values in a text of the runner's own, such as a message or a golden.
pub fn hidden_in(text: &str, values: &[Arc<HiddenValue>]) -> String {
    let hidden = hide(Tracked { text: text.into(), places: Vec::new() }, values, false);
    String::from_utf8_lossy(&hidden.text).into_owned()
}

/// The value as it is, and as JSON, `repr`, a shell, HTML or a URL quotes it.
fn spellings_of(value: &str) -> BTreeSet<String> {
    const ESCAPED: [&str; 6] =
        ["\\", "\\\"", "\\'", "\\\"/", "\\\"$`", " !\"#$&'()*,;<>?[\\]^`{|}"];
    let replaced = |text: &str, spell: &dyn Fn(char) -> Option<String>| -> String {
        text.chars().map(|it| spell(it).unwrap_or(it.into())).collect()
    };
    let escaped = |text: &str, signs: &str| {
        replaced(text, &|it| signs.contains(it).then(|| format!("\\{it}")))
    };
    let in_utf16 = |it: char| {
        it.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    };
    let in_percent = |it: char| it.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect();
    let in_entity = |it: char| {
        let names = [('&', "amp"), ('<', "lt"), ('>', "gt"), ('"', "quot")];
        names.iter().find(|(sign, _)| *sign == it).map(|(_, name)| format!("&{name};"))
    };
    let mut spellings = BTreeSet::from([value.to_owned()]);
    if value.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return spellings;
    }
    let json = escaped(value, ESCAPED[1]);
    spellings.extend(ESCAPED.map(|signs| escaped(value, signs)));
    // JSON is often quoted once more, as a part of a message.
    spellings.extend(ESCAPED[..3].iter().map(|signs| escaped(&json, signs)));
    spellings.extend([
        replaced(&json, &|it| (!it.is_ascii()).then(|| in_utf16(it))),
        replaced(&json, &|it| "<>&".contains(it).then(|| in_utf16(it))),
        replaced(value, &|it| {
            (!it.is_ascii_alphanumeric() && !"-_.~".contains(it)).then(|| in_percent(it))
        }),
        replaced(value, &in_entity),
        value.replace('\'', r"'\''"),
        value.replace('\'', r#"'"'"'"#),
        value.replace('"', "\"\""),
    ]);
    spellings
}

/// Returns `None` unless `value` stands at `start`, where it may go on at the start of the next line.
fn pieces_at(text: &[u8], mut start: usize, mut rest: &[u8]) -> Option<Vec<Range<usize>>> {
    let mut found = Vec::new();
    loop {
        let end = start + pieces::same_length(text[start..].iter(), rest.iter());
        rest = &rest[end - start..];
        if !rest.is_empty() && (end == start || text.get(end) != Some(&b'\n')) {
            return None;
        }
        found.push(start..end);
        if rest.is_empty() {
            return Some(found);
        }
        // The spaces at the end of a row are not kept, but those at the start of the next are.
        start = end + 1;
        let indent = text[start..].iter().take_while(|byte| **byte == b' ').count();
        rest = &rest[(rest.len() - rest.trim_ascii_start().len()).saturating_sub(indent)..];
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn hidden(text: &str, values: &[&str]) -> String {
        let named = values.iter().zip('A'..).map(|(value, name)| {
            HiddenValue { name: format!("PASS{name}"), value: value.to_string() }.into()
        });
        let text = Tracked { text: text.into(), places: Vec::new() };
        String::from_utf8(hide(text, &named.collect::<Vec<_>>(), true).text).unwrap()
    }

    #[test]
    fn a_value_may_be_a_part_of_another_or_of_its_label() {
        assert_eq!(hidden("PASS xPASSWORDx", &["PASS", "PASSWORD"]), "[env PASSA] x[env PASSB]x");
    }

    #[test]
    fn a_value_is_hidden_however_it_is_quoted() {
        for quoted in [
            r#"pa\"s's\\é"#,
            r#"pa\"s's\\\u00e9"#,
            r#"pa"s\'s\\é"#,
            r#"pa\\\"s's\\\\é"#,
            r#"pa"s'\''s\é"#,
            "pa%22s%27s%5C%C3%A9",
        ] {
            assert_eq!(
                hidden(&format!("<{quoted}>"), &[r#"pa"s's\é"#]),
                "<[env PASSA]>",
                "{quoted}"
            );
        }
    }

    #[test]
    fn a_box_keeps_its_width_whatever_the_length_of_the_value() {
        for value in ["four", "a-much-longer-value", "pässwörd"] {
            assert_eq!(hidden(&format!("│{value:22}│"), &[value]), "│[env PASSA]           │");
        }
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(500))]

        #[test]
        fn a_wrapped_value_leaves_no_trace(value in "[1-3é][1-3é ]{2,28}[1-3é]", width in 3..20usize, indent in 0..20usize, is_boxed: bool) {
            prop_assume!(!value.contains("  "));
            let text: Vec<char> = format!("{}{value}.", ".".repeat(indent)).chars().collect();
            let rows = text.chunks(width).map(String::from_iter);
            let row_of = |row: String| if is_boxed { format!("│ {row:width$} │\n") } else { format!("{}\n", row.trim_end()) };
            let shown = hidden(&rows.map(row_of).collect::<String>(), &[&value]);
            prop_assert!(!shown.contains(['1', '2', '3', 'é']), "{}", shown);
            prop_assert_eq!(shown.matches("[env PASSA]").count(), 1);
        }
    }
}
