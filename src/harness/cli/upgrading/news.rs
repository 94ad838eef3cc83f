//! Reads a golden of the latest edition for what sets it apart from that of an earlier one.

use std::collections::BTreeSet;
use std::mem::discriminant;
use std::sync::LazyLock;

use regex::Regex;

use crate::harness::corpus::config::Settings;
use crate::harness::golden::{Event, Golden, Line, Mark, SECRET};
use crate::harness::render::crash::Trace;
use crate::harness::render::{FreshGolden, LINK, Rendering};
use crate::harness::screen::tag::{IMAGE, OVERLINE, ROW_SIZES};
use crate::harness::support::edition::Rules;
use crate::harness::support::visible::excerpt;
use crate::harness::transcript::filter::Filter;

const LONGEST_QUOTE: usize = 150;
static TRUE_COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("#[0-9a-f]{6}").expect("the pattern is valid"));

/// What the old golden could not show, with the first of each kind of mark.
pub fn of(run: &Rendering, fresh: &FreshGolden, old: &Rules) -> Vec<String> {
    let mut firsts: Vec<&Mark> = Vec::new();
    for (_, mark) in fresh.golden.marks() {
        let is_news = match mark {
            Mark::Event(event) => {
                !old.sees_extras
                    && matches!(event, Event::Set(..) | Event::Bell(_) | Event::Flash(_))
            }
            Mark::Executable => !old.sees_rare_things,
            _ => !old.sees_leftovers && matches!(mark, Mark::LeftBroken(_) | Mark::KeysNotRead(_)),
        };
        if is_news && !firsts.iter().any(|first| are_of_a_kind(first, mark)) {
            firsts.push(mark);
        }
    }
    let mut news: Vec<String> =
        firsts.iter().map(|mark| excerpt(&mark.to_string(), LONGEST_QUOTE)).collect();
    let notes = || fresh.golden.lines().filter(|line| line.is(Mark::is_note)).map(|line| line.text);
    let is_noted = |word: &str| notes().any(|note| note.contains(word));
    if !old.sees_extras && is_noted(LINK) {
        news.push("the addresses of its links".into());
    }
    if !old.hides_secrets
        && Golden::new(fresh.text())
            .lines()
            .filter_map(Line::keys)
            .any(|keys| keys.contains(SECRET))
    {
        news.push("a secret among its keys, which the golden now leaves out".into());
    }
    if !old.sees_rare_things {
        news.extend(is_noted(IMAGE).then(|| "an image".into()));
        let styles = ROW_SIZES.into_iter().chain([OVERLINE]).filter(|word| is_noted(word));
        news.extend(styles.map(|word| format!("the style `{word}`")));
    }
    if !old.has_true_colour && notes().any(|note| TRUE_COLOUR.is_match(note)) {
        news.push("colours of 24 bits, which may have been rounded before".into());
    }
    if let Some(Trace { message, .. }) = run.unexpected_trace() {
        news.push(format!("a crash, for which it now has `expect_crash = true`: {message}"));
    }
    news
}

/// Tells of a session under the clock whose very text has changed.
pub fn of_other_times(stored: &Golden, fresh: &Golden, old: &Rules) -> Option<String> {
    let rows_of = |golden: &Golden| -> Vec<String> {
        golden.lines().filter(|line| line.mark.is_none()).map(|line| line.text.into()).collect()
    };
    (!old.advances_readings && rows_of(&stored.written_out()?.golden) != rows_of(fresh)).then(
        || "other text, as may come of the new timing of keys, readings and random numbers".into(),
    )
}

fn are_of_a_kind(one: &Mark, other: &Mark) -> bool {
    match (one, other) {
        (Mark::Event(Event::Set(one, _)), Mark::Event(Event::Set(other, _))) => {
            discriminant(one) == discriminant(other)
        }
        (Mark::Event(one), Mark::Event(other)) => discriminant(one) == discriminant(other),
        _ => discriminant(one) == discriminant(other),
    }
}

/// One that is written for the words of notes. One such as `\d+` meets them only by accident.
pub fn filter_on_notes<'a>(settings: &'a Settings, golden: &Golden) -> Option<&'a Filter> {
    let text_of = |are_notes: bool| -> String {
        let lines = golden
            .lines()
            .filter(|line| if are_notes { line.is(Mark::is_note) } else { line.mark.is_none() });
        lines.flat_map(|line| [line.text, "\n"]).collect()
    };
    let (notes, rows) = (text_of(true), text_of(false));
    settings.filters.iter().find(|filter| {
        let matches = filter.pattern.find_iter(&notes);
        let words: BTreeSet<&str> = matches.filter_map(|found| notes.get(found.range())).collect();
        words.into_iter().any(|words| words.contains(char::is_alphabetic) && !rows.contains(words))
    })
}
