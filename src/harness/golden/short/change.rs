//! The marks that only short frames have. Rows and columns count from 0 here, and from 1 in a mark.

use std::fmt::{self, Display};
use std::ops::Range;

use super::moves::Move;
use crate::harness::golden::note::number;
use crate::harness::screen::Size;
use crate::harness::support::edition::Edition;

/// What a note says of a row or of `elsewhere` that has lost its styles.
pub const PLAIN: &str = "plain";

#[derive(Debug, PartialEq)]
pub enum Change<'a> {
    /// The first line.
    Screen(Size, Edition),
    /// This begins a whole frame that has no text.
    BlankScreen,
    Move(Move),
    /// Their text follows, from this column on, unless they are blank from there.
    Rows {
        rows: Range<usize>,
        from_column: usize,
        are_blank: bool,
    },
    Name {
        name: &'a str,
        style: &'a str,
    },
    Styles {
        rows: Range<usize>,
        items: &'a str,
    },
    CursorHidden,
}

impl<'a> Change<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let words = line.strip_prefix('⟦')?.strip_suffix('⟧')?;
        Some(match words.split_once(' ')? {
            ("screen", rest) => {
                let (size, edition) = rest.split_once(", edition ")?;
                let edition = Edition::numbered(number(edition)? as u64)
                    .filter(|it| it.rules().has_short_frames)?;
                Self::Screen(Size::parse(size)?, edition)
            }
            ("blank", "screen") => Self::BlankScreen,
            ("cursor", "hidden") => Self::CursorHidden,
            ("style", rest) => {
                rest.split_once(": ").map(|(name, style)| Self::Name { name, style })?
            }
            ("row" | "rows", rest) => match rest.split_once(": ") {
                Some((rows, items)) => Self::Styles { rows: range_of(rows)?, items },
                None => Self::parse_rows(&rest.split(' ').collect::<Vec<&str>>())?,
            },
            _ => return None,
        })
    }

    fn parse_rows(words: &[&str]) -> Option<Self> {
        let rows = range_of(words[0])?;
        let are_blank = words.ends_with(&["blank"]);
        Some(match words[1..words.len() - usize::from(are_blank)] {
            [] => Self::Rows { rows, from_column: 0, are_blank },
            ["from", "column", column] => {
                Self::Rows { rows, from_column: number(column)? - 1, are_blank }
            }
            ["were", "rows", from, ref rest @ ..] => {
                let columns = match rest {
                    [] => None,
                    ["in", "columns", columns] => Some(range_of(columns)?),
                    _ => return None,
                };
                let from = range_of(from).filter(|from| from.len() == rows.len())?.start;
                Self::Move(Move { rows, from, columns })
            }
            _ => return None,
        })
    }
}

impl Display for Change<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows_in_words = |rows: &Range<usize>| {
            format!("row{} {}", if rows.len() == 1 { "" } else { "s" }, words_for(rows))
        };
        out.write_str("⟦")?;
        match self {
            Self::Screen(size, edition) => write!(out, "screen {size}, {edition}")?,
            Self::BlankScreen => out.write_str("blank screen")?,
            Self::Move(Move { rows, from, columns }) => {
                let from = words_for(&(*from..from + rows.len()));
                write!(out, "{} were rows {from}", rows_in_words(rows))?;
                if let Some(columns) = columns {
                    write!(out, " in columns {}", words_for(columns))?;
                }
            }
            Self::Rows { rows, from_column, are_blank } => {
                out.write_str(&rows_in_words(rows))?;
                if *from_column > 0 {
                    write!(out, " from column {}", from_column + 1)?;
                }
                if *are_blank {
                    out.write_str(" blank")?;
                }
            }
            Self::Name { name, style } => write!(out, "style {name}: {style}")?,
            Self::Styles { rows, items } => write!(out, "{}: {items}", rows_in_words(rows))?,
            Self::CursorHidden => out.write_str("cursor hidden")?,
        }
        out.write_str("⟧\n")
    }
}

/// `3`, or `3-5`.
pub fn words_for(range: &Range<usize>) -> String {
    match range.len() {
        1 => range.end.to_string(),
        _ => format!("{}-{}", range.start + 1, range.end),
    }
}

pub fn range_of(words: &str) -> Option<Range<usize>> {
    let (first, last) = words.split_once('-').unwrap_or((words, words));
    Some(number(first)? - 1..number(last)?).filter(|range| !range.is_empty())
}
