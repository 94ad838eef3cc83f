//! Golden files, which are insta snapshots. Nothing else imports insta or writes under `snapshots/`.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use crate::harness::error::{Error, Result};
use crate::harness::session::Session;
use crate::harness::text_file;
use crate::harness::transcript::MAX_SCREEN;

/// The largest screen with a mark for every byte, and room to spare.
const MAX_FILE: u64 = 9 * MAX_SCREEN as u64;
/// Where cargo-insta wants the goldens that are in use listed.
const REFERENCES_VARIABLE: &str = "INSTA_SNAPSHOT_REFERENCES_FILE";

/// The two files that a session can have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Golden,
    Pending,
}

impl Kind {
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Golden => ".snap",
            Self::Pending => ".snap.new",
        }
    }

    /// This file of the session `name`, relative to the root.
    pub fn path(self, name: &str) -> String {
        ["snapshots/", name, self.suffix()].concat()
    }
}

/// A golden as insta reads it.
pub struct Stored {
    /// With LF line ends, and one at the end.
    pub text: String,
    /// The line of the file on which the text begins.
    pub first_line: usize,
}

/// Whether the golden is byte for byte what `save` would write. insta would then read `text` from
/// it, so most sessions can pass at half the cost of `load`.
pub fn is_saved_exactly(root: &Path, session: &Session, text: &str) -> bool {
    let header = header(&session.source());
    let len = header.len() + text.len();
    let bytes = text_file::read_bytes(&root.join(Kind::Golden.path(&session.name)), len, len + 1);
    bytes.is_ok_and(|bytes| bytes.strip_prefix(header.as_bytes()) == Some(text.as_bytes()))
}

/// Reads a golden through insta. `None` if there is no such file.
pub fn load(root: &Path, name: &str, kind: Kind) -> Result<Option<Stored>> {
    let shown = kind.path(name);
    let path = root.join(&shown);
    let damaged = |cause: &str| {
        Error::new(
            format_args!("{shown}:1: {cause}"),
            "restore it from version control, or delete it and run again",
        )
    };
    match fs::metadata(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(Error::io("read", &shown, &error)),
        Ok(found) if !found.is_file() || found.len() > MAX_FILE => {
            return Err(damaged("this is not a golden file"));
        }
        Ok(_) => {}
    }
    // insta would take a file without a header for an old format, and silently drop its first lines.
    let header_lines = count_header_lines(&path)
        .map_err(|error| Error::io("read", &shown, &error))?
        .map_err(damaged)?;
    let snapshot = insta::Snapshot::from_file(&path)
        .map_err(|error| damaged(&format!("insta cannot read the golden: {error}")))?;
    let text = snapshot.as_text().ok_or_else(|| damaged("this is a binary snapshot"))?;
    Ok(Some(Stored { text: format!("{text}\n"), first_line: header_lines + 1 }))
}

/// How many lines the header has, or what is wrong with it.
fn count_header_lines(path: &Path) -> io::Result<std::result::Result<usize, &'static str>> {
    for (index, line) in BufReader::new(File::open(path)?.take(1 << 16)).split(b'\n').enumerate() {
        return Ok(match (index, line?.trim_ascii_end()) {
            (0, b"---") => continue,
            (_, b"---") => Ok(index + 1),
            (_, line) if line.starts_with(b"<<<<<<<") => {
                Err("the golden has merge-conflict markers in its header")
            }
            (0, [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) => {
                Err("the golden begins with a BOM, but must be UTF-8 without one")
            }
            (0, _) => break,
            _ => continue,
        });
    }
    Ok(Err("the golden has no header between two `---` lines"))
}

pub fn save(root: &Path, session: &Session, kind: Kind, text: &str) -> Result<()> {
    text_file::write(root, &kind.path(&session.name), &(header(&session.source()) + text))
}

/// Removes a file, if it is there.
pub fn remove(root: &Path, name: &str, kind: Kind) -> Result<()> {
    let path = root.join(kind.path(name));
    match fs::remove_file(&path) {
        // A read-only file system refuses even to remove what is not there.
        Err(error) if path.symlink_metadata().is_ok() => {
            Err(Error::io("remove", kind.path(name), &error))
        }
        _ => Ok(()),
    }
}

/// Whether `cargo insta test --unreferenced` is running this.
pub fn are_references_wanted() -> bool {
    std::env::var_os(REFERENCES_VARIABLE).is_some()
}

/// Tells cargo-insta, if it asks, that these sessions' goldens are in use. It deletes any other.
pub fn list_references(root: &Path, sessions: &[Session]) -> Result<()> {
    let Some(list) = std::env::var_os(REFERENCES_VARIABLE) else { return Ok(()) };
    let paths = sessions
        .iter()
        .map(|session| format!("{}\n", root.join(Kind::Golden.path(&session.name)).display()));
    // One write, so that the lines of parallel test processes do not mix.
    let append = |mut file: File| file.write_all(paths.collect::<String>().as_bytes());
    let file = File::options().append(true).create(true).open(&list);
    file.and_then(append).map_err(|error| Error::io("write", list.display(), &error))
}

fn header(source: &str) -> String {
    if source.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) {
        return ["---\nsource: ", source, "\n---\n"].concat();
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
    format!("---\nsource: \"{quoted}\"\n---\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::snapshot::golden::Golden;
    use crate::harness::snapshot::golden::tests::any_run;

    #[test]
    fn an_odd_path_is_quoted_and_stays_readable() {
        assert_eq!(
            header("a: \"é\x1b.in").lines().nth(1),
            Some(r#"source: "a: \"é\U0000001b.in""#)
        );
    }

    proptest! {
        #![proptest_config(crate::harness::seeded_cases(400))]

        #[test]
        fn golden_text_survives_insta(run in any_run(), name in "[a \"'\\\\:#{&é迷\t\x1b\u{85}\u{ffff}😀-]{1,5}") {
            let root = tempfile::tempdir().unwrap();
            let session = Session { name, extension: "in", settings: Default::default(), may_have_pending: false };
            let text = Golden::of(&run).text;
            save(root.path(), &session, Kind::Golden, &text).unwrap();
            prop_assert!(is_saved_exactly(root.path(), &session, &text));
            prop_assert!(!is_saved_exactly(root.path(), &session, &text[..text.len() - 1]));

            // insta saves the text it loaded, then one LF, which is what `load` returns.
            let stored = load(root.path(), &session.name, Kind::Golden).unwrap().unwrap();
            prop_assert_eq!((&stored.text, stored.first_line), (&text, 4));
            let snapshot = insta::Snapshot::from_file(&root.path().join(Kind::Golden.path(&session.name))).unwrap();
            prop_assert_eq!(snapshot.metadata().source().map(str::to_owned), Some(session.source()));
            let fresh = insta::internals::TextSnapshotContents::new(text, insta::TextSnapshotKind::File);
            prop_assert!(snapshot.as_text().unwrap().matches_latest(&fresh));
        }
    }
}
