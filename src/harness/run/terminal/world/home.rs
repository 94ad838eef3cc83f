//! The home and the temporary folder of a run. Making and removing them costs a fifth of a short
//! session, so those that a run has not touched serve the next under another name.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Mutex;

use super::folders::Parent;
use crate::harness::support::error::Result;
use crate::harness::support::lock;
use crate::harness::transcript::FolderKind;

const KINDS: [FolderKind; 2] = [FolderKind::HOME, FolderKind::TEMPORARY];
const MOST_SPARE: usize = 8;

static SPARE: Mutex<Vec<Home>> = Mutex::new(Vec::new());

pub struct Home {
    pub parent: Parent,
    /// These stamps tell how the two folders were before the run.
    before: [Option<Stamp>; 2],
}

#[derive(PartialEq)]
struct Stamp {
    inode: u64,
    mode: u32,
    changed: (i64, i64),
}

impl Home {
    pub fn empty() -> Result<Self> {
        let spare = lock(&SPARE).pop();
        if let Some(mut spare) = spare
            && spare.parent.rename(FolderKind::HOME).is_ok()
        {
            return Ok(spare);
        }
        let parent = Parent::of_fixed_length(FolderKind::HOME)?;
        KINDS.iter().try_for_each(|kind| parent.make(*kind).map(drop))?;
        let mut home = Self { parent, before: [None, None] };
        home.note_state();
        Ok(home)
    }

    /// Takes the two folders to be untouched as they now are.
    pub fn note_state(&mut self) {
        self.before = self.stamps();
    }

    pub fn path_of(&self, kind: FolderKind) -> PathBuf {
        self.parent.path().join(kind.name)
    }

    /// No process of the home's run may be left.
    pub fn give_back(self) {
        // A time of change may be too coarse to show an entry that came at once.
        let entries_in = |folder: PathBuf| folder.read_dir().ok().map(Iterator::count);
        let is_untouched = self.stamps() == self.before
            && KINDS.iter().all(|kind| entries_in(self.path_of(*kind)) == Some(0))
            && entries_in(self.parent.path().to_owned()) == Some(KINDS.len());
        if is_untouched && lock(&SPARE).len() < MOST_SPARE {
            lock(&SPARE).push(self);
        }
    }

    fn stamps(&self) -> [Option<Stamp>; 2] {
        KINDS.map(|kind| {
            let found = self.path_of(kind).symlink_metadata().ok()?;
            Some(Stamp {
                inode: found.ino(),
                mode: found.mode(),
                changed: (found.ctime(), found.ctime_nsec()),
            })
        })
    }
}

pub fn remove_spare_homes() {
    lock(&SPARE).clear();
}
