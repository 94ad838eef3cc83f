//! The notes below a screen, which say how its text is styled and where the cursor is.
//!
//! In edition 1, filters act on the words of a note too, so the parser makes what it can of any text.

use std::fmt::{self, Display};
use std::ops::Range;

use crate::harness::support::wording::count;

pub(super) const FIRST_WORDS: [&str; 4] = ["row", "rows", "elsewhere:", "cursor"];

/// Rows count from 0 here, and columns from 1. A style is in words, such as `bold white on blue`.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    Styles {
        rows: Range<usize>,
        items: Vec<Item>,
        /// The words from the first item on that a filter has made senseless.
        unreadable: String,
    },
    /// The style of all that no other note names.
    Elsewhere(String),
    Cursor {
        row: usize,
        place: CursorPlace,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum CursorPlace {
    /// The cursor has only blanks before it, or is in a short frame with too much to quote.
    Column(usize),
    /// The cursor stands after this text, less its indent.
    After(String),
}

/// One styled part of a row: a text, and then some spaces.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Item {
    pub style: String,
    pub text: String,
    pub spaces: usize,
    /// A column is given only where the text alone, read from left to right, would name another
    /// place.
    pub from_column: Option<usize>,
    pub reaches_edge: bool,
}

/// One thing that a note says, in its own words.
#[derive(PartialEq)]
pub struct Statement {
    /// Such as `"red" in row 2`; `None` for the cursor.
    pub subject: Option<String>,
    pub look: String,
}

/// What stands between the brackets.
impl Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Styles { rows, items, unreadable } => {
                out.write_str(&named(rows))?;
                let mut separator = ": ";
                for item in items {
                    write!(out, "{separator}{item}")?;
                    separator = ", ";
                }
                if unreadable.is_empty() { Ok(()) } else { write!(out, "{separator}{unreadable}") }
            }
            Self::Elsewhere(style) => write!(out, "elsewhere: {style}"),
            Self::Cursor { row, place: CursorPlace::Column(column) } => {
                write!(out, "cursor in row {}, column {column}", row + 1)
            }
            Self::Cursor { row, place: CursorPlace::After(text) } => {
                write!(out, "cursor in row {}, after {}", row + 1, quoted(text))
            }
        }
    }
}

impl Display for Item {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.style)?;
        if !self.text.is_empty() {
            write!(out, " {}", quoted(&self.text))?;
        }
        let details = self.details();
        if details.is_empty() { Ok(()) } else { write!(out, " ({details})") }
    }
}

impl Item {
    fn details(&self) -> String {
        let and = if self.text.is_empty() { "" } else { "and " };
        let parts = [
            (self.spaces > 0).then(|| format!("{and}{}", count(self.spaces, "space"))),
            self.from_column.map(|column| format!("from column {column}")),
            self.reaches_edge.then(|| "to the edge".to_owned()),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(" ")
    }
}

impl Statement {
    fn of_item(ItemWords { style, quoted, details }: ItemWords, rows: &str) -> Self {
        let subject = match (quoted, details) {
            ("", _) => format!("the blank ({details}) in {rows}"),
            (_, "") => format!("{quoted} in {rows}"),
            _ => format!("{quoted} ({details}) in {rows}"),
        };
        Self { subject: Some(subject), look: style.to_owned() }
    }

    fn of_the_rest(style: &str) -> Self {
        Self { subject: Some("the rest of the screen".to_owned()), look: style.to_owned() }
    }
}

impl Note {
    pub fn statements(&self) -> Vec<Statement> {
        let of_item = |item: &Item, rows: &Range<usize>| {
            let text = if item.text.is_empty() { String::new() } else { quoted(&item.text) };
            let words = ItemWords { style: &item.style, quoted: &text, details: &item.details() };
            Statement::of_item(words, &named(rows))
        };
        match self {
            Self::Styles { rows, items, .. } => items.iter().map(|it| of_item(it, rows)).collect(),
            Self::Elsewhere(style) => vec![Statement::of_the_rest(style)],
            Self::Cursor { .. } => {
                let look = self.to_string().trim_start_matches("cursor ").to_owned();
                vec![Statement { subject: None, look }]
            }
        }
    }

    pub(super) fn parse(words: &str) -> Option<Self> {
        if let Some(style) = words.strip_prefix("elsewhere: ") {
            return Some(Self::Elsewhere(style.to_owned()));
        }
        if let Some(cursor) = words.strip_prefix("cursor in row ") {
            let (row, place) = cursor.split_once(", ")?;
            let place = match place.split_once(' ')? {
                ("column", column) => CursorPlace::Column(number(column)?),
                ("after", text) => CursorPlace::After(unquoted(text)?),
                _ => return None,
            };
            return Some(Self::Cursor { row: number(row)? - 1, place });
        }
        let (rows, mut rest) = words.split_once(' ')?.1.split_once(": ")?;
        let (first, last) = rows.split_once('-').unwrap_or((rows, rows));
        let mut items = Vec::new();
        while let Some((words, later)) = ItemWords::first_in(rest)
            && let Some(item) = words.item()
        {
            items.push(item);
            rest = later;
        }
        let rows = number(first)? - 1..number(last)?;
        (!rows.is_empty()).then(|| Self::Styles { rows, items, unreadable: rest.to_owned() })
    }
}

/// Reads all that the `line` of a note says, whatever a filter has made of its numbers.
pub fn statements_in(line: &str) -> Vec<Statement> {
    let words = line.trim_start_matches('⟦').trim_end_matches('⟧');
    if let Some(place) = words.strip_prefix("cursor ") {
        return vec![Statement { subject: None, look: place.to_owned() }];
    }
    let (rows, mut rest) = words.split_once(": ").unwrap_or_default();
    if rows == "elsewhere" {
        return vec![Statement::of_the_rest(rest)];
    }
    let mut statements = Vec::new();
    while let Some((words, later)) = ItemWords::first_in(rest) {
        statements.push(Statement::of_item(words, rows));
        rest = later;
    }
    statements
}

/// The three parts of `red "text" (details)`, of which one of the last two may be empty.
struct ItemWords<'a> {
    style: &'a str,
    quoted: &'a str,
    details: &'a str,
}

impl<'a> ItemWords<'a> {
    /// Reads the first item, and also gives the items that follow it.
    fn first_in(items: &'a str) -> Option<(Self, &'a str)> {
        let (style, rest) = items.split_at(items.find(['"', '('])?);
        let (quoted, mut rest) = rest.split_at(length_of_quoted(rest).unwrap_or(0));
        let mut details = "";
        if let Some(opened) = rest.trim_start_matches(' ').strip_prefix('(') {
            (details, rest) = opened.split_once(')')?;
        }
        let later = if rest.is_empty() { rest } else { rest.strip_prefix(", ")? };
        Some((Self { style: style.strip_suffix(' ')?, quoted, details }, later))
    }

    fn item(&self) -> Option<Item> {
        let mut item = Item { style: self.style.to_owned(), ..Item::default() };
        if !self.quoted.is_empty() {
            item.text = unquoted(self.quoted)?;
        }
        let mut words = self.details.trim_start_matches("and ").split_terminator(' ');
        while let Some(word) = words.next() {
            match (word, words.next()?) {
                (spaces, "space" | "spaces") => item.spaces = number(spaces)?,
                ("from", "column") => item.from_column = Some(number(words.next()?)?),
                ("to", "the") if words.next()? == "edge" => item.reaches_edge = true,
                _ => return None,
            }
        }
        Some(item)
    }
}

fn named(rows: &Range<usize>) -> String {
    match rows.len() {
        1 => format!("row {}", rows.end),
        _ => format!("rows {}-{}", rows.start + 1, rows.end),
    }
}

/// No row or column is 0, and none is beyond what a golden can hold.
pub(super) fn number(digits: &str) -> Option<usize> {
    digits.parse::<std::num::NonZeroU32>().ok().map(|number| number.get() as usize)
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', r#"\""#))
}

/// Measures the text in quotes at the start of `words`, with both quotes.
pub(super) fn length_of_quoted(words: &str) -> Option<usize> {
    let mut bytes = words.strip_prefix('"')?.bytes();
    loop {
        match bytes.next()? {
            b'"' => return Some(words.len() - bytes.len()),
            b'\\' => _ = bytes.next(),
            _ => {}
        }
    }
}

/// Returns `None` unless `words` are one text in quotes.
pub(super) fn unquoted(words: &str) -> Option<String> {
    let length = length_of_quoted(words).filter(|length| *length == words.len())?;
    let parts = words[1..length - 1].split(r"\\").map(|part| part.replace('\\', ""));
    Some(parts.collect::<Vec<String>>().join(r"\"))
}
