//! The header of a golden file: insta's YAML between two `---` lines.

use std::borrow::Cow;
use std::fmt::Write;

use super::{Root, names};
use crate::harness::support::edition::Edition;

/// A header ends within this many bytes.
pub const MAX_SIZE: usize = 64 << 10;

/// `cargo insta accept` keeps this field of insta's.
const EDITION_FIELD: &str = "description: edition ";

/// The header for the session file `source`.
pub fn written(source: &str, edition: Option<Edition>) -> String {
    let edition = edition.map(|it| format!("{EDITION_FIELD}{}\n", it.number()));
    ["---\nsource: ", &as_yaml(source), "\n", &edition.unwrap_or_default(), "---\n"].concat()
}

fn as_yaml(source: &str) -> Cow<'_, str> {
    if source.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) {
        return source.into();
    }
    let mut quoted = String::new();
    for character in source.chars() {
        let _ = match character {
            '"' | '\\' => write!(quoted, "\\{character}"),
            ' '..='~' => quoted.write_char(character),
            _ if character.is_alphanumeric() => quoted.write_char(character),
            _ => write!(quoted, "\\U{:08x}", u32::from(character)),
        };
    }
    format!("\"{quoted}\"").into()
}

/// How many lines the header at the `start` of a file has, or what is wrong with it.
pub fn count_lines(start: &[u8]) -> Result<usize, &'static str> {
    for (index, line) in lines(start).enumerate() {
        match (index, line) {
            (0, b"---") => {}
            (_, b"---") => return Ok(index + 1),
            (_, line) if line.starts_with(b"<<<<<<<") => {
                return Err("the golden has merge-conflict markers in its header");
            }
            (0, [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) => {
                return Err("the golden begins with a BOM, but must be UTF-8 without one");
            }
            (0, _) => break,
            _ => {}
        }
    }
    Err("the golden has no header between two `---` lines")
}

/// Whether the `start` of a file is a header whose source is a session file.
pub fn names_a_session(start: &[u8]) -> bool {
    let Some(source) = field(start, "source:") else { return false };
    let source = String::from_utf8_lossy(source);
    let source = source.trim().trim_matches(['"', '\'']);
    Root::below_sessions(source).and_then(names::split_extension).is_some()
}

/// The number of the edition that the header at the `start` of a file records.
pub fn recorded_edition(start: &[u8]) -> Option<u64> {
    str::from_utf8(field(start, EDITION_FIELD)?).ok()?.parse().ok()
}

fn field<'a>(start: &'a [u8], label: &str) -> Option<&'a [u8]> {
    let mut header = lines(start).take(count_lines(start).unwrap_or(0));
    header.find_map(|line| line.strip_prefix(label.as_bytes()))
}

fn lines(start: &[u8]) -> impl Iterator<Item = &[u8]> {
    start.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_odd_path_is_quoted_and_stays_readable() {
        assert_eq!(
            written("a: \"é\x1b.in", None).lines().nth(1),
            Some(r#"source: "a: \"é\U0000001b.in""#)
        );
    }
}
