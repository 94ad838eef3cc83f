//! Golden files, which are insta snapshots. Nothing else imports insta or writes under `snapshots/`.

use std::fs;
use std::io;
use std::path::Path;

use super::header;
use crate::harness::error::{Error, Result};
use crate::harness::ownership::claim_golden;
use crate::harness::session::Session;
use crate::harness::text_file::{self, Draft};
use crate::harness::transcript::MAX_GOLDEN;

/// The two files that a session can have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Golden,
    Pending,
}

impl Kind {
    pub const ALL: [Self; 2] = [Self::Golden, Self::Pending];

    /// Splits a path into a session's name and the kind of file, if it is either.
    pub fn split(path: &str) -> Option<(&str, Self)> {
        Self::ALL.into_iter().find_map(|kind| Some((path.strip_suffix(kind.suffix())?, kind)))
    }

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
    let header = header::for_source(&session.source());
    let len = header.len() + text.len();
    let bytes = text_file::read_bytes(&root.join(Kind::Golden.path(&session.name)), len, len + 1);
    bytes.is_ok_and(|bytes| bytes.strip_prefix(header.as_bytes()) == Some(text.as_bytes()))
}

/// Reads a golden through insta. `None` if there is no such file.
pub fn load(root: &Path, name: &str, kind: Kind) -> Result<Option<Stored>> {
    const RESTORE: &str = "restore it from version control, or delete it and run again";
    let shown = kind.path(name);
    let path = root.join(&shown);
    let damaged = |cause: &str| Error::new(format_args!("{shown}:1: {cause}"), RESTORE);
    match fs::metadata(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(Error::io("read", &shown, &error)),
        Ok(found) if !found.is_file() => return Err(damaged("this is not a golden file")),
        Ok(found) if found.len() > (MAX_GOLDEN + header::MAX_SIZE) as u64 => {
            return Err(Error::new(
                format_args!("{shown} is over the limit of 100 MiB: this is not a golden file"),
                RESTORE,
            ));
        }
        Ok(_) => {}
    }
    // insta would take a file without a header for an old format, and silently drop its first lines.
    let start = text_file::read_bytes(&path, 0, header::MAX_SIZE)
        .map_err(|error| Error::io("read", &shown, &error))?;
    let header_lines = header::count_lines(&start).map_err(damaged)?;
    let snapshot = insta::Snapshot::from_file(&path)
        .map_err(|error| damaged(&format!("insta cannot read the golden: {error}")))?;
    let text = snapshot.as_text().ok_or_else(|| damaged("this is a binary snapshot"))?;
    Ok(Some(Stored { text: format!("{text}\n"), first_line: header_lines + 1 }))
}

/// A golden or pending file, ready to take its place.
pub fn draft(root: &Path, session: &Session, kind: Kind, text: &str) -> Result<Draft> {
    claim_golden(root, &session.name, kind)?;
    Draft::new(root, &kind.path(&session.name), &[&header::for_source(&session.source()), text])
}

pub fn save(root: &Path, session: &Session, kind: Kind, text: &str) -> Result<()> {
    draft(root, session, kind, text)?.replace()
}

/// Removes the pending file of a session, if it has one that is ours.
pub fn remove_pending(root: &Path, name: &str) -> Result<()> {
    let shown = Kind::Pending.path(name);
    if root.join(&shown).symlink_metadata().is_ok()
        && claim_golden(root, name, Kind::Pending).is_ok()
    {
        remove_file(root, Path::new(&shown))?;
    }
    Ok(())
}

/// Removes a file that has been shown to be ours. Another run may have done so already.
pub fn remove_file(root: &Path, shown: &Path) -> Result<()> {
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
    use crate::harness::snapshot::golden::Golden;
    use crate::harness::snapshot::golden::tests::any_run;

    proptest! {
        #![proptest_config(crate::harness::seeded_cases(400))]

        #[test]
        fn golden_text_survives_insta(run in any_run(), name in "[a \"'\\\\:#{&é迷\t\x1b\u{85}\u{ffff}😀-]{1,5}") {
            let root = tempfile::tempdir().unwrap();
            let session = Session { name, extension: "in", settings: Default::default(), may_have_pending: false };
            let text = Golden::of(&run).text;
            save(root.path(), &session, Kind::Golden, &text).unwrap();
            prop_assert!(claim_golden(root.path(), &session.name, Kind::Golden).is_ok());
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
