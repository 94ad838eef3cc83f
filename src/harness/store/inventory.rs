//! What is under `snapshots/`: the sessions that have a pending golden, and the orphans.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::ownership::OrphanTest;
use crate::harness::corpus::discover::Listing;
use crate::harness::corpus::walk::walk;
use crate::harness::corpus::{GoldenKind, Root};
use crate::harness::support::error::Result;

pub struct Inventory {
    pub pending: Pending,
    /// Goldens and pending goldens that are ours and have no session, in name order.
    pub orphans: Vec<StoredFile>,
}

/// The sessions that may have a pending golden. Knowing them saves each other one a system call.
pub enum Pending {
    Only(HashSet<String>),
    Unknown,
}

/// A file under `snapshots/` that is named like a golden or a pending golden.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct StoredFile {
    pub name: String,
    pub kind: GoldenKind,
    /// The path below `snapshots/`, where it is not UTF-8 and `name` cannot give it back.
    odd_path: Option<Box<Path>>,
}

impl Inventory {
    /// Walks `sessions/` and `snapshots/` side by side.
    pub fn with_listing(root: &Root) -> Result<(Listing, Self)> {
        let (listing, stored) = std::thread::scope(|scope| {
            let stored = scope.spawn(|| stored_files(root));
            (Listing::of(root), stored.join())
        });
        let listing = listing?;
        let stored = stored.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        let inventory = Self::sort_out(stored, root, &listing)?;
        Ok((listing, inventory))
    }

    /// Makes the inventory of a run that looks at single sessions, and so has no walk.
    pub fn not_taken() -> Self {
        Self { pending: Pending::Unknown, orphans: Vec::new() }
    }

    /// The orphans that fail a run: a pending golden alone does not.
    pub fn orphaned_goldens(&self) -> impl Iterator<Item = &StoredFile> {
        self.orphans.iter().filter(|file| file.kind == GoldenKind::Accepted)
    }

    fn sort_out(stored: Vec<StoredFile>, root: &Root, listing: &Listing) -> Result<Self> {
        let mut pending = HashSet::new();
        let mut orphans = Vec::new();
        let mut names = listing.names().peekable();
        for file in stored {
            while names.next_if(|name| *name < file.name.as_str()).is_some() {}
            if names.peek() != Some(&file.name.as_str()) {
                orphans.push(file);
            } else if file.kind == GoldenKind::Pending {
                pending.insert(file.name);
            }
        }
        // Where file names ignore case, a golden spelled another way is still in use.
        orphans.retain(|file| root.extension_of(&file.name).is_none());
        if !orphans.is_empty() {
            let test = OrphanTest::new(root, listing.names())?;
            orphans.retain(|file| test.is_orphan(&file.below_snapshots()));
        }
        Ok(Self { pending: Pending::Only(pending), orphans })
    }
}

impl Pending {
    pub fn may_have(&self, name: &str) -> bool {
        match self {
            Self::Only(names) => names.contains(name),
            Self::Unknown => true,
        }
    }
}

impl StoredFile {
    /// Relative to the root.
    pub fn path(&self) -> PathBuf {
        Path::new(Root::SNAPSHOTS).join(self.below_snapshots())
    }

    fn below_snapshots(&self) -> PathBuf {
        match &self.odd_path {
            Some(path) => path.to_path_buf(),
            None => [&self.name, self.kind.suffix()].concat().into(),
        }
    }
}

/// The files come in name order.
pub(super) fn stored_files(root: &Root) -> Result<Vec<StoredFile>> {
    let mut stored = Vec::new();
    if !root.has(Root::SNAPSHOTS) {
        return Ok(stored);
    }
    let folder = root.join(Root::SNAPSHOTS);
    walk(root, Root::SNAPSHOTS, |path, entry| {
        if let Some((name, kind)) = GoldenKind::split(path)
            && !entry.file_type().is_dir()
        {
            let mut odd_path = None;
            if path.contains(char::REPLACEMENT_CHARACTER) {
                odd_path = entry.path().strip_prefix(&folder).ok().map(Box::from);
            }
            stored.push(StoredFile { name: name.to_owned(), kind, odd_path });
        }
        Ok(())
    })?;
    stored.sort_unstable();
    Ok(stored)
}
