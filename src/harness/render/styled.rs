//! Reads a page line by line, with its styles in words.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::num::NonZeroU32;
use std::sync::Arc;

use anstyle::{Ansi256Color, Color, Effects, Style};

use super::page::{Page, PageSpan, Point};
use crate::harness::golden::{Span, StyledLine};
use crate::harness::screen::tag::Tag;
use crate::harness::support::edition::Edition;

const COLOURS: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const EFFECTS: [(Effects, &str); 11] = [
    (Effects::BOLD, "bold"),
    (Effects::DIMMED, "dim"),
    (Effects::ITALIC, "italic"),
    (Effects::UNDERLINE, "underline"),
    (Effects::DOUBLE_UNDERLINE, "double-underline"),
    (Effects::CURLY_UNDERLINE, "curly-underline"),
    (Effects::DOTTED_UNDERLINE, "dotted-underline"),
    (Effects::DASHED_UNDERLINE, "dashed-underline"),
    (Effects::BLINK, "blink"),
    (Effects::INVERT, "reverse"),
    (Effects::STRIKETHROUGH, "strike"),
];
/// The word of a style that is followed by the address of a link.
pub const LINK: &str = "link:";

/// One line of a page.
struct Line<'a> {
    start: usize,
    text: &'a [u8],
}

/// The words for each style and link of a page, which its spans share.
#[derive(Default)]
struct Wording(BTreeMap<(Style, Option<NonZeroU32>), Arc<str>>);

impl Wording {
    fn of(&mut self, span: &PageSpan, page: &Page) -> Arc<str> {
        const MOST_KEPT: usize = 1000;
        if self.0.len() > MOST_KEPT {
            self.0.clear();
        }
        let words = self.0.entry((span.style, span.link)).or_insert_with(|| {
            let tag = page.link_of(span).unwrap_or_default();
            let (looks, address) = tag.split_at(Tag::start_of_address(tag));
            let mut words =
                vec![words_for(span.style), String::from_utf8_lossy(looks).replace('\0', "")];
            if span.link.is_some() && (looks.is_empty() || !address.is_empty()) {
                words.push(format!("{LINK}{}", as_one_word(address)));
            }
            words.retain(|part| !part.is_empty());
            words.join(" ").into()
        });
        Arc::clone(words)
    }
}

/// The lines, and the style of all that their spans do not name.
pub fn lines_of(
    page: &Page,
    edition: Edition,
) -> (impl Iterator<Item = StyledLine<'_>>, Option<String>) {
    let base = base_style_of(page, edition);
    let stands_out = move |span: &&PageSpan| {
        span.link.is_some()
            || base.is_none_or(|base| !looks_like(span.style, base, text_of(span, page)))
    };
    let mut spans = page.spans.iter().flatten().filter(stands_out).peekable();
    let mut start = 0;
    let mut wording = Wording::default();
    let lines = page.text.split(|&byte| byte == b'\n').map(move |text| {
        let line = Line { start, text };
        start += text.len() + 1;
        let own = std::iter::from_fn(|| spans.next_if(|span| span.start.at() < start));
        let cursor = page.cursor.filter(|it| (line.start..start).contains(&it.at()));
        StyledLine {
            text,
            spans: line.spans(&own.collect::<Vec<&PageSpan>>(), |span| wording.of(span, page)),
            cursor: cursor.map(|cursor| line.offset_of(cursor)),
        }
    });
    (lines, base.map(words_for))
}

/// The colours of most of the text, on a screen that the program has painted all over. Edition 2
/// counts only words on the commonest background, which changes less as text comes and goes.
fn base_style_of(page: &Page, edition: Edition) -> Option<Style> {
    if !page.is_painted {
        return None;
    }
    let plain = || page.spans.iter().flatten().filter(|span| span.style.get_effects().is_plain());
    let own_text = |span: &PageSpan| String::from_utf8_lossy(text_of(span, page));
    if !edition.rules().counts_painted_blanks {
        return commonest(
            plain().map(|span| (span.style, edition.width_of(own_text(span).trim_ascii()))),
        );
    }
    let area_of = |span: &PageSpan| {
        (own_text(span).chars().count() + span.end.blanks()).saturating_sub(span.start.blanks())
    };
    let background = commonest(plain().map(|span| (span.style.get_bg_color(), area_of(span))))?;
    let on_it = plain().filter(|span| span.style.get_bg_color() == background);
    commonest(on_it.map(|span| {
        (span.style, own_text(span).matches(|it: char| it.is_ascii_alphanumeric()).count())
    }))
}

fn commonest<T: Ord>(amounts: impl Iterator<Item = (T, usize)>) -> Option<T> {
    let mut sums: BTreeMap<T, usize> = BTreeMap::new();
    for (kind, amount) in amounts {
        *sums.entry(kind).or_default() += amount;
    }
    sums.into_iter().max_by_key(|(_, sum)| *sum).map(|(kind, _)| kind)
}

fn looks_like(style: Style, base: Style, text: &[u8]) -> bool {
    style == base || (text.trim_ascii().is_empty() && style == base.fg_color(None))
}

fn text_of<'a>(span: &PageSpan, page: &'a Page) -> &'a [u8] {
    page.text.get(span.start.at()..span.end.at()).unwrap_or_default()
}

impl Line<'_> {
    fn spans(
        &self,
        own: &[&PageSpan],
        mut words_of: impl FnMut(&PageSpan) -> Arc<str>,
    ) -> Vec<Span> {
        let width = own.last().map_or(0, |last| self.offset_of(last.end)).max(self.text.len());
        let mut spans: Vec<Span> = Vec::with_capacity(own.len());
        for span in own {
            let read_to = spans.last().map_or(0, |last| last.places.end);
            let start = self.offset_of(span.start).clamp(read_to, width);
            let end = self.offset_of(span.end).clamp(start, width);
            if start == end {
                continue;
            }
            let reaches_edge = span.reaches_edge && end > self.text.len();
            spans.push(Span { places: start..end, style: words_of(span), reaches_edge });
        }
        spans
    }

    /// A filter may have moved a point to another line, or from the end of this one to its middle.
    fn offset_of(&self, point: Point) -> usize {
        let offset = point.at().saturating_sub(self.start);
        if offset == self.text.len() {
            offset + point.blanks()
        } else {
            offset.min(self.text.len())
        }
    }
}

/// Spells an address with percent signs for all that could end a style in a note.
fn as_one_word(address: &[u8]) -> String {
    let spelled = |&byte: &u8| match byte {
        b'!'..=b'~' if !b"\"(),".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    address.iter().map(spelled).collect()
}

pub fn words_for(style: Style) -> String {
    let effects = EFFECTS.iter().filter(|(effect, _)| style.get_effects().contains(*effect));
    let mut words: String = effects.flat_map(|(_, word)| [word, " "]).collect();
    let colours = [
        ("", style.get_fg_color()),
        ("on ", style.get_bg_color()),
        ("with ", style.get_underline_color()),
    ];
    for (role, colour) in colours {
        let _ = match colour {
            None => continue,
            Some(Color::Ansi(named)) => {
                let bright = if named.is_bright() { "bright-" } else { "" };
                write!(words, "{role}{bright}{} ", COLOURS[named.bright(false) as usize])
            }
            Some(Color::Ansi256(numbered)) => write!(words, "{role}colour-{} ", numbered.0),
            Some(Color::Rgb(rgb)) => {
                write!(words, "{role}#{:02x}{:02x}{:02x} ", rgb.0, rgb.1, rgb.2)
            }
        };
    }
    words.pop();
    words
}

/// This is the reverse of `words_for`. Any other word is passed over.
pub fn style_of(words: &str) -> Style {
    let mut style = Style::new();
    let mut last_word = "";
    for word in words.split(' ') {
        style = match (std::mem::replace(&mut last_word, word), colour_of(word)) {
            ("on", colour) => style.bg_color(colour),
            ("with", colour) => style.underline_color(colour),
            (_, Some(colour)) => style.fg_color(Some(colour)),
            (_, None) => {
                let named = EFFECTS.iter().find(|(_, name)| *name == word);
                named.map_or(style, |(effect, _)| style | *effect)
            }
        };
    }
    style
}

fn colour_of(word: &str) -> Option<Color> {
    if let Some(digits) = word.strip_prefix('#') {
        let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
        return Some((red, green, blue).into());
    }
    if let Some(number) = word.strip_prefix("colour-") {
        return number.parse::<u8>().ok().map(Color::from);
    }
    let name = word.trim_start_matches("bright-");
    let number = (0..).zip(COLOURS).find(|(_, known)| *known == name)?.0;
    Some(Ansi256Color(number).into_ansi()?.bright(name != word).into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn any_colour() -> impl Strategy<Value = Option<Color>> {
        prop_oneof![
            Just(None),
            (0..16u8).prop_map(|number| Ansi256Color(number).into_ansi().map(Color::from)),
            any::<u8>().prop_map(|number| Some(number.into())),
            any::<(u8, u8, u8)>().prop_map(|levels| Some(levels.into())),
        ]
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(500))]

        #[test]
        fn a_style_is_read_back_from_its_words(
            effects in prop::sample::subsequence(EFFECTS.to_vec(), 0..4),
            colours in [any_colour(), any_colour(), any_colour()],
        ) {
            let style = effects.iter().fold(Style::new(), |style, (effect, _)| style | *effect);
            let style = style.fg_color(colours[0]).bg_color(colours[1]).underline_color(colours[2]);
            prop_assert_eq!(style_of(&format!("{} link:red", words_for(style))), style);
        }
    }
}
