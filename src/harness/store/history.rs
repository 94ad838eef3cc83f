//! Sets the goldens beside those of a git revision: which have changed, come, gone or moved.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;

use super::file::{self, LARGEST_FILE, StoredGolden};
use super::inventory::stored_files;
use crate::harness::corpus::{GoldenKind, Root, Script, header, names};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::git::OldFolder;
use crate::harness::support::{interrupt, sha256_of, text_file};

pub struct History {
    root: Root,
    revision: String,
    old_goldens: OldFolder,
    /// The goldens of either side, by the names of their sessions, with what has become of each.
    fates: BTreeMap<String, Fate>,
    /// How many pending goldens there are, which play no part.
    pub pending: usize,
}

#[derive(PartialEq)]
enum Fate {
    Same,
    /// Its bytes differ, or a version cannot be read.
    Edited,
    Added,
    Removed,
    MovedFrom(String),
}

/// The two versions of a golden. A side that lacks it has `None`.
pub struct Versions {
    pub old: Option<StoredGolden>,
    pub new: Option<StoredGolden>,
    /// The session's name in the revision, if that was another.
    pub old_name: Option<String>,
}

#[derive(Clone, Copy)]
enum Side {
    Old,
    New,
}

impl History {
    pub fn since(root: &Root, revision: &str) -> Result<Self> {
        let old_goldens = OldFolder::open(root.path(), Root::SNAPSHOTS, revision)?;
        let (accepted, pending): (Vec<_>, Vec<_>) =
            stored_files(root)?.into_iter().partition(|file| file.kind == GoldenKind::Accepted);
        let old_names = old_goldens.paths().filter_map(|path| match GoldenKind::split(path)? {
            (name, GoldenKind::Accepted) if names::is_valid(name) => Some(name.to_owned()),
            _ => None,
        });
        let all: BTreeSet<String> =
            old_names.chain(accepted.into_iter().map(|it| it.name)).collect();
        let mut history = Self {
            root: root.clone(),
            revision: revision.to_owned(),
            old_goldens,
            fates: BTreeMap::new(),
            pending: pending.len(),
        };
        for name in all {
            interrupt::check()?;
            if let Some(fate) = history.fate_of(&name)? {
                history.fates.insert(name, fate);
            }
        }
        history.find_moves()?;
        Ok(history)
    }

    /// A session that was renamed has only its new name here.
    pub fn names(&self) -> Vec<String> {
        self.fates.keys().cloned().collect()
    }

    /// Returns `None` if the golden has the same name and the same text as it had.
    pub fn versions_of(&mut self, name: &str) -> Result<Option<Versions>> {
        let old_name = match &self.fates[name] {
            Fate::Same => return Ok(None),
            Fate::MovedFrom(old_name) => Some(old_name.clone()),
            Fate::Edited | Fate::Added | Fate::Removed => None,
        };
        let old = self.load(Side::Old, old_name.as_deref().unwrap_or(name))?;
        let new = self.load(Side::New, name)?;
        let [old_text, new_text] = [&old, &new].map(|it| it.as_ref().map(|it| it.golden.text()));
        Ok((old_name.is_some() || old_text != new_text).then_some(Versions { old, new, old_name }))
    }

    /// Returns `None` for the snapshot of another test.
    fn fate_of(&mut self, name: &str) -> Result<Option<Fate>> {
        let old = self.old_bytes(name)?;
        let path = self.root.join(Root::golden_file(name, GoldenKind::Accepted));
        let new = match path.is_file().then(|| text_file::read_bytes(&path, 0, LARGEST_FILE + 1)) {
            Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => {
                return Ok(Some(Fate::Edited));
            }
            read => read.and_then(io::Result::ok),
        };
        let is_ours = old.iter().chain(&new).any(|bytes| header::names_a_session(bytes))
            || self.root.extension_of(name).is_some();
        Ok(is_ours.then(|| match (old, new) {
            (old, new) if old == new => Fate::Same,
            (None, _) => Fate::Added,
            (_, None) => Fate::Removed,
            _ => Fate::Edited,
        }))
    }

    /// A golden has moved if one that is gone had its text, or a session file with the same bytes.
    fn find_moves(&mut self) -> Result<()> {
        self.pair_by(|history, side, name| {
            let stored = history.load(side, name).ok().flatten();
            Ok(stored.map(|stored| stored.golden.into_text().into_bytes()))
        })?;
        if self.named(&Fate::Added).is_empty() || self.named(&Fate::Removed).is_empty() {
            return Ok(());
        }
        let mut old_sessions = OldFolder::open(self.root.path(), Root::SESSIONS, &self.revision)?;
        self.pair_by(|history, side, name| {
            for extension in names::EXTENSIONS {
                let path = history.root.join(Root::session_file(name, extension));
                let bytes = match side {
                    Side::Old => {
                        old_sessions.read(&format!("{name}.{extension}"), Script::MAX_SIZE)?
                    }
                    Side::New if path.is_file() => {
                        text_file::read_bytes(&path, 0, Script::MAX_SIZE).ok()
                    }
                    Side::New => None,
                };
                if bytes.is_some() {
                    return Ok(bytes.filter(|bytes| !bytes.is_empty()));
                }
            }
            Ok(None)
        })
    }

    /// Takes each added golden for a removed one that has the same `sign`, in the order of their names.
    fn pair_by(
        &mut self,
        mut sign: impl FnMut(&mut Self, Side, &str) -> Result<Option<Vec<u8>>>,
    ) -> Result<()> {
        let (added, removed) = (self.named(&Fate::Added), self.named(&Fate::Removed));
        if added.is_empty() || removed.is_empty() {
            return Ok(());
        }
        let mut by_hash: HashMap<String, Vec<String>> = HashMap::new();
        for name in removed.into_iter().rev() {
            if let Some(sign) = sign(self, Side::Old, &name)? {
                by_hash.entry(sha256_of(&sign)).or_default().push(name);
            }
        }
        for name in added {
            let alike =
                sign(self, Side::New, &name)?.and_then(|it| by_hash.get_mut(&sha256_of(&it)));
            if let Some(old_name) = alike.and_then(Vec::pop) {
                self.fates.remove(&old_name);
                self.fates.insert(name, Fate::MovedFrom(old_name));
            }
        }
        Ok(())
    }

    fn named(&self, wanted: &Fate) -> Vec<String> {
        let found = self.fates.iter().filter(|(_, fate)| *fate == wanted);
        found.map(|(name, _)| name.clone()).collect()
    }

    fn old_bytes(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        self.old_goldens.read(&[name, GoldenKind::Accepted.suffix()].concat(), LARGEST_FILE + 1)
    }

    fn load(&mut self, side: Side, name: &str) -> Result<Option<StoredGolden>> {
        if let Side::New = side {
            return file::load(&self.root, name, GoldenKind::Accepted);
        }
        let Some(bytes) = self.old_bytes(name)? else { return Ok(None) };
        let shown = Root::golden_file(name, GoldenKind::Accepted);
        file::load_bytes(&bytes, &shown).map_err(|error| {
            Error::new(
                format_args!("at {}, {}", self.revision, error.cause),
                "compare it with another revision, or read it with `git diff`",
            )
        })
    }
}
