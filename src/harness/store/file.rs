//! Golden files, which are insta snapshots. Nothing else imports insta or writes under `snapshots/`.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::ownership::claim_golden;
use crate::harness::corpus::{GoldenKind, Root, Session, header};
use crate::harness::golden::Golden;
use crate::harness::support::error::{Error, Result};
use crate::harness::support::text_file::{self, Draft};
use crate::harness::transcript::MAX_GOLDEN;

pub(super) const LARGEST_FILE: usize = MAX_GOLDEN + header::MAX_SIZE;

/// What a session's golden file holds, as far as judging a run needs to know.
pub enum Stored {
    /// Byte for byte what `save` would write for this run.
    AsSaved,
    Other(StoredGolden),
    Missing,
    Unusable(Error),
}

/// A golden as insta reads it.
pub struct StoredGolden {
    /// With LF line ends, and one at the end.
    pub golden: Golden,
    /// The line of the file on which the text begins.
    pub first_line: usize,
}

/// The accepted golden of a session whose run gave the golden text `fresh`.
pub fn read(root: &Root, session: &Session, fresh: &str) -> Stored {
    if is_saved_exactly(root, session, fresh) {
        return Stored::AsSaved;
    }
    match load(root, &session.name, GoldenKind::Accepted) {
        Ok(Some(stored)) => Stored::Other(stored),
        Ok(None) => Stored::Missing,
        Err(error) => Stored::Unusable(error),
    }
}

/// Whether the golden is byte for byte what `save` would write. insta would then read `text` from
/// it, so most sessions can pass at half the cost of `load`.
fn is_saved_exactly(root: &Root, session: &Session, text: &str) -> bool {
    let header = session.golden_header();
    let len = header.len() + text.len();
    let bytes = text_file::read_bytes(&root.join(session.golden_file()), len, len + 1);
    bytes.is_ok_and(|bytes| bytes.strip_prefix(header.as_bytes()) == Some(text.as_bytes()))
}

/// Reads a golden through insta. It returns `None` if there is no such file.
pub fn load(root: &Root, name: &str, kind: GoldenKind) -> Result<Option<StoredGolden>> {
    let shown = Root::golden_file(name, kind);
    load_from(&root.join(&shown), &shown)
}

/// Reads the contents that the file `shown` once had. insta reads only files, so they pass through one.
pub(super) fn load_bytes(bytes: &[u8], shown: &str) -> Result<Option<StoredGolden>> {
    let write_copy = || -> io::Result<NamedTempFile> {
        let mut copy = NamedTempFile::with_suffix(GoldenKind::Accepted.suffix())?;
        copy.write_all(bytes)?;
        Ok(copy)
    };
    let copy = write_copy().map_err(|error| Error::io("write", "a temporary file", &error))?;
    load_from(copy.path(), shown)
}

fn load_from(path: &Path, shown: &str) -> Result<Option<StoredGolden>> {
    const RESTORE: &str = "restore it from version control, or delete it and run again";
    let damaged = |cause: &str| Error::new(format_args!("{shown}:1: {cause}"), RESTORE);
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(Error::io("read", shown, &error)),
        Ok(found) if !found.is_file() => return Err(damaged("this is not a golden file")),
        Ok(found) if found.len() > LARGEST_FILE as u64 => {
            return Err(Error::new(
                format_args!("{shown} is over the limit of 100 MiB: this is not a golden file"),
                RESTORE,
            ));
        }
        Ok(_) => {}
    }
    // insta would take a file without a header for an old format, and silently drop its first lines.
    let start = text_file::read_bytes(path, 0, header::MAX_SIZE)
        .map_err(|error| Error::io("read", shown, &error))?;
    let header_lines = header::count_lines(&start).map_err(damaged)?;
    let snapshot = insta::Snapshot::from_file(path)
        .map_err(|error| damaged(&format!("insta cannot read the golden: {error}")))?;
    let text = snapshot.as_text().ok_or_else(|| damaged("this is a binary snapshot"))?;
    let golden = Golden::new(format!("{text}\n"));
    Ok(Some(StoredGolden { golden, first_line: header_lines + 1 }))
}

/// A golden or pending file, ready to take its place.
pub fn draft(root: &Root, session: &Session, kind: GoldenKind, text: &str) -> Result<Draft> {
    claim_golden(root, &session.name, kind)?;
    root.draft(&Root::golden_file(&session.name, kind), &[&session.golden_header(), text])
}

pub fn save(root: &Root, session: &Session, kind: GoldenKind, text: &str) -> Result<()> {
    draft(root, session, kind, text)?.replace()
}

/// Removes the pending file of a session, if it has one that is ours.
pub fn remove_pending(root: &Root, name: &str) -> Result<()> {
    let shown = Root::golden_file(name, GoldenKind::Pending);
    if root.has(&shown) && claim_golden(root, name, GoldenKind::Pending).is_ok() {
        remove_file(root, Path::new(&shown))?;
    }
    Ok(())
}

/// Removes a file that has been shown to be ours. Another run may have done so already.
pub fn remove_file(root: &Root, shown: &Path) -> Result<()> {
    match fs::remove_file(root.join(shown)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(Error::io("remove", shown.display(), &error))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::render::Rendering;

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(400))]

        #[test]
        fn golden_text_survives_insta(run in Rendering::any_tricky(), name in "[a \"'\\\\:#{&é迷\t\x1b\u{85}\u{ffff}😀-]{1,5}") {
            let folder = tempfile::tempdir().unwrap();
            fs::create_dir(folder.path().join(Root::SESSIONS)).unwrap();
            let root = Root::find(Some(folder.path())).unwrap();
            let session = Session { name, extension: "in", settings: Default::default() };
            let text = run.golden_text();
            save(&root, &session, GoldenKind::Accepted, &text).unwrap();
            prop_assert!(claim_golden(&root, &session.name, GoldenKind::Accepted).is_ok());
            prop_assert!(is_saved_exactly(&root, &session, &text));
            prop_assert!(!is_saved_exactly(&root, &session, &text[..text.len() - 1]));

            // insta saves the text it loaded, then one LF, which is what `load` returns.
            let stored = load(&root, &session.name, GoldenKind::Accepted).unwrap().unwrap();
            prop_assert_eq!((stored.golden.text(), stored.first_line), (&*text, 4));
            let snapshot = insta::Snapshot::from_file(&root.join(session.golden_file())).unwrap();
            prop_assert_eq!(snapshot.metadata().source().map(str::to_owned), Some(session.source()));
            let fresh = insta::internals::TextSnapshotContents::new(text, insta::TextSnapshotKind::File);
            prop_assert!(snapshot.as_text().unwrap().matches_latest(&fresh));
        }
    }
}
