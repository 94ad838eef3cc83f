//! The items of a short note, and the names by which they refer to long styles.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

use super::change::{Change, PLAIN, range_of, words_for};
use super::letters::is_letter_or_digit;
use crate::harness::golden::Span;
use crate::harness::golden::frame::EDGE;
use crate::harness::golden::note::{length_of_quoted, number, quoted, unquoted};

/// A style of more bytes than this gets a name.
const LONGEST_UNNAMED: usize = 16;
/// The last item of a note that leaves the row's other styles as they were.
const AND_THE_REST: &str = ", …";
/// A note quotes no more characters than this.
pub const LONGEST_QUOTE: usize = 20;

/// A name is some letters and the row that first has the style, such as `b3`. So a new style
/// renames few others, and one that changes keeps its name.
#[derive(Default)]
pub struct Names {
    of_styles: HashMap<Arc<str>, String>,
    given_in_row: HashMap<usize, usize>,
}

/// What a note says of a row: all its spans, or only those that have come and gone.
#[derive(PartialEq)]
pub struct Restyling<'a> {
    spans: Cow<'a, [Span]>,
    keeps_the_rest: bool,
}

impl<'a> Restyling<'a> {
    pub fn between(old: &[Span], new: &'a [Span]) -> Self {
        let is_in = |spans: &[Span], span: &Span| first_over(spans, span) == Some(span);
        let mut spans: Vec<Span> = new.iter().filter(|span| !is_in(old, span)).cloned().collect();
        let gone = old.iter().filter(|span| first_over(new, span).is_none());
        spans.extend(gone.map(|span| Span { style: PLAIN.into(), ..span.clone() }));
        spans.sort_by_key(|span| span.places.start);
        let keeps_the_rest = spans.len() + 1 < new.len();
        Self { spans: if keeps_the_rest { spans.into() } else { new.into() }, keeps_the_rest }
    }

    pub fn apply_to(&self, spans: &mut Vec<Span>) {
        spans.retain(|span| self.keeps_the_rest && first_over(&self.spans, span).is_none());
        spans.extend(self.spans.iter().filter(|span| &*span.style != PLAIN).cloned());
        spans.sort_by_key(|span| span.places.start);
    }

    /// How many columns and bytes of styles it reaches over.
    pub fn size(&self) -> usize {
        let places = self.spans.iter().flat_map(|span| [span.places.start, span.places.end]);
        let width = places.filter(|place| *place != EDGE).max().unwrap_or(0);
        width + self.spans.iter().map(|span| span.style.len()).sum::<usize>()
    }
}

/// The first of `spans` that shares a column with `span`.
fn first_over<'a>(spans: &'a [Span], span: &Span) -> Option<&'a Span> {
    let first = spans.get(spans.partition_point(|other| other.places.end <= span.places.start));
    first.filter(|other| other.places.start < span.places.end)
}

impl Names {
    /// Names those styles of a row that need it.
    pub fn introduce(&mut self, restyling: &Restyling, row: usize, out: &mut String) {
        for Span { style, .. } in restyling.spans.iter() {
            if style.len() > LONGEST_UNNAMED && !self.of_styles.contains_key(style) {
                let given = self.given_in_row.entry(row).or_default();
                let name = format!("{}{}", letters_for(*given), row + 1);
                *given += 1;
                let _ = write!(out, "{}", Change::Name { name: &name, style });
                self.of_styles.insert(Arc::clone(style), name);
            }
        }
    }

    /// Words the items for rows with these `texts`. Text is quoted only if it fits them all.
    pub fn items_of<'a>(
        &self,
        restyling: &Restyling,
        mut texts: impl Iterator<Item = &'a str>,
    ) -> String {
        let Restyling { spans, keeps_the_rest } = restyling;
        if spans.is_empty() {
            return PLAIN.into();
        }
        let items = self.items_in(spans, texts.next().unwrap_or_default());
        let fits_all = texts.all(|text| self.items_in(spans, text) == items);
        let items = if fits_all { items } else { self.items_in(spans, "") };
        items + if *keeps_the_rest { AND_THE_REST } else { "" }
    }

    /// A short text stands for its columns. After columns, a text is only there for the reader.
    fn items_in(&self, spans: &[Span], text: &str) -> String {
        let characters: Vec<char> = text.chars().collect();
        let mut items: Vec<String> = Vec::new();
        let mut read_to = 0;
        for Span { places, style, reaches_edge } in spans {
            let style = self.of_styles.get(style).map_or(&**style, String::as_str);
            let own =
                &characters[places.start.min(characters.len())..places.end.min(characters.len())];
            let is_quotable = own.len() == places.len()
                && own.len() <= LONGEST_QUOTE
                && reads_well(own)
                && find(&characters, own, read_to) == Some(places.start);
            items.push(match reaches_edge {
                _ if is_quotable => format!("{style} {}", quoted(&String::from_iter(own))),
                true => format!("{style} {}-end{}", places.start + 1, label_of(own)),
                false => format!("{style} {}{}", words_for(places), label_of(own)),
            });
            read_to = places.end;
        }
        items.join(", ")
    }
}

/// What `items` say of a row with this `text`. `names` has the style of each name.
pub fn read_items(
    items: &str,
    text: &str,
    names: &HashMap<&str, Arc<str>>,
) -> Option<Restyling<'static>> {
    let keeps_the_rest = items.ends_with(AND_THE_REST);
    let mut items =
        if items == PLAIN { "" } else { items.strip_suffix(AND_THE_REST).unwrap_or(items) };
    let mut spans: Vec<Span> = Vec::new();
    let characters: Vec<char> = text.chars().collect();
    while !items.is_empty() {
        let (words, rest) = items.split_at(items.find([',', '"']).unwrap_or(items.len()));
        let (quote, rest) = rest.split_at(length_of_quoted(rest).unwrap_or(0));
        items = if rest.is_empty() { rest } else { rest.strip_prefix(", ")? };
        let read_to = spans.last().map_or(0, |last| last.places.end);
        let (style, places) = match words.trim_end().rsplit_once(' ') {
            Some((style, columns)) if columns.starts_with(|first: char| first.is_ascii_digit()) => {
                match columns.strip_suffix("-end") {
                    Some(first) => (style, number(first)? - 1..EDGE),
                    None => (style, range_of(columns)?),
                }
            }
            _ => {
                let own: Vec<char> = unquoted(quote)?.chars().collect();
                let start = find(&characters, &own, read_to)?;
                (words.trim_end(), start..start + own.len())
            }
        };
        if places.start < read_to {
            return None;
        }
        let style = names.get(style).cloned().unwrap_or_else(|| style.into());
        spans.push(Span { reaches_edge: places.end == EDGE, places, style });
    }
    Some(Restyling { spans: spans.into(), keeps_the_rest })
}

/// Words without padding, or a sign or two.
fn reads_well(characters: &[char]) -> bool {
    match characters {
        [] | [' '] | [' ', ' '] => false,
        [_] | [_, _] => true,
        _ => {
            characters.iter().any(|it| is_letter_or_digit(*it))
                && !characters.windows(3).any(|it| it == [' '; 3])
        }
    }
}

fn find(characters: &[char], wanted: &[char], from: usize) -> Option<usize> {
    let mut candidates = characters.get(from..)?.windows(wanted.len().max(1));
    Some(from + candidates.position(|candidate| candidate == wanted)?)
}

/// The first words of a text in quotes, after a space. Nothing if it has no word.
fn label_of(characters: &[char]) -> String {
    let text = String::from_iter(characters);
    let words = text.trim_matches(|character: char| !is_letter_or_digit(character));
    let words = words.split(' ').filter(|word| !word.is_empty()).collect::<Vec<&str>>().join(" ");
    match words.char_indices().nth(LONGEST_QUOTE) {
        _ if words.is_empty() => String::new(),
        Some((cut, _)) => format!(" {}", quoted(&format!("{}…", words[..cut].trim_end()))),
        None => format!(" {}", quoted(&words)),
    }
}

/// `a` to `z`, and then `aa`.
fn letters_for(index: usize) -> String {
    let first = if index < 26 { String::new() } else { letters_for(index / 26 - 1) };
    format!("{first}{}", char::from(b'a' + (index % 26) as u8))
}
