//! Makes the fresh folders of a run, at paths that have one length on every machine.

use std::fs::{DirBuilder, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, utimensat};
use walkdir::WalkDir;

use crate::harness::corpus::Root;
use crate::harness::os::signals::{self, OnSignal};
use crate::harness::os::temp_folder::{self, TempFolder};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::folder;
use crate::harness::transcript::{FolderKind, FolderPaths};

/// The path of a parent has this many bytes, so that a program wraps and boxes it alike on every
/// machine, and has room for a Unix socket.
const PARENT_LENGTH: usize = 23;
const FEWEST_RANDOM: usize = 6;
/// No text that stands before a cut path is likely to end like this.
const SUFFIX: &str = "_";
/// No umask takes anything from this mode.
const PRIVATE: u32 = 0o700;

/// A folder with a random name, which holds folders whose names are the same in every run.
pub struct Parent {
    folder: TempFolder,
    /// Its path before links were resolved.
    spelled: PathBuf,
}

impl Parent {
    pub fn of_fixed_length(kind: FolderKind) -> Result<Self> {
        let above = short_temp_folder(kind)?;
        Self::new(name_in(&above, kind), &above, &above)
    }

    /// Gives one of a fixed length a new name, so that `--repeat` shows whatever depends on that.
    pub fn rename(&mut self, kind: FolderKind) -> io::Result<()> {
        let name = name_in(self.path().parent().unwrap_or(self.path()), kind);
        self.folder.rename(&name)?;
        self.spelled = self.path().to_owned();
        Ok(())
    }

    /// Makes the folder for a sandbox in an edition that does not fix its path.
    pub fn of_any_length() -> Result<Self> {
        let given = std::env::temp_dir();
        let above = given.canonicalize().map_err(|error| cannot_make(&given, &error))?;
        let mut name = tempfile::Builder::new();
        name.prefix("sandbox-").rand_bytes(10);
        let parent = Self::new(name, &above, &short_temp_folder(FolderKind::HOME)?)?;
        Ok(Self { spelled: given.join(parent.name()), ..parent })
    }

    fn new(mut name: tempfile::Builder, above: &Path, ledgers: &Path) -> Result<Self> {
        signals::catch(OnSignal::End);
        name.permissions(Permissions::from_mode(PRIVATE));
        let folder =
            TempFolder::new(&name, above, ledgers).map_err(|error| cannot_make(above, &error))?;
        Ok(Self { spelled: folder.path().to_owned(), folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Makes a folder in it, and gives its real path.
    pub fn make(&self, kind: FolderKind) -> Result<PathBuf> {
        let path = self.path().join(kind.name);
        DirBuilder::new()
            .mode(PRIVATE)
            .create(&path)
            .map_err(|error| cannot_make(self.path(), &error))?;
        Ok(path)
    }

    /// What a rendering must hide of a folder in it.
    pub fn paths_of(&self, kind: FolderKind) -> FolderPaths {
        let spellings =
            [self.path(), &self.spelled, "".as_ref()].map(|above| above.join(kind.name));
        let spellings = spellings.map(|path| path.to_string_lossy().into_owned()).into();
        FolderPaths { kind, spellings, parent_name: self.name() }
    }

    fn name(&self) -> String {
        self.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// Removes the folders of this user's killed runners, as the next run would.
pub fn remove_abandoned_folders() {
    short_temp_folder(FolderKind::HOME).iter().for_each(|it| temp_folder::remove_abandoned(it));
}

/// Copies a file of the root, or all that is in a folder, to the top of `to`. `key` has named it.
pub fn copy_into(to: &Path, root: &Root, shared: &str, key: &str) -> Result<()> {
    let path = root.join(shared);
    let real =
        path.canonicalize().ok().filter(|it| !shared.is_empty() && (it.is_dir() || it.is_file()));
    let Some(real) = real else {
        return Err(Error::new(
            format_args!("`{shared}` in `{key}` is no file or folder"),
            "give its path from the root, which is the folder that holds sessions/",
        ));
    };
    if to.starts_with(&real) {
        let cause =
            format!("`{shared}` in `{key}` holds the very folder that it is to be copied to");
        return Err(Error::new(cause, "name a folder that has only the files to copy"));
    }
    let copied = match path.file_name().filter(|_| real.is_file()) {
        Some(name) => folder::copy_file(&real, &to.join(name)),
        None => folder::copy(&real, to),
    };
    copied.map_err(|error| Error::io("copy", shared, &error))
}

/// Gives a parent and all below it one time, and tells whether its folders have anything in them.
pub fn set_times(parent: &Path, date: SystemTime) -> Result<bool> {
    let since = date.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let time = Timespec { tv_sec: since.as_secs() as _, tv_nsec: since.subsec_nanos() as _ };
    let times = Timestamps { last_access: time, last_modification: time };
    let mut has_entries = false;
    // Reading a folder would change its time of access again.
    for entry in WalkDir::new(parent).contents_first(true) {
        let entry = entry.map_err(|error| cannot_make(parent, &error.into()))?;
        utimensat(CWD, entry.path(), &times, AtFlags::SYMLINK_NOFOLLOW)
            .map_err(|error| cannot_make(parent, &error.into()))?;
        has_entries |= entry.depth() > 1;
    }
    Ok(has_entries)
}

fn cannot_make(above: &Path, error: &io::Error) -> Error {
    Error::io("make the folders of a run in", above.display(), error)
}

fn name_in(above: &Path, kind: FolderKind) -> tempfile::Builder<'static, 'static> {
    let mut name = tempfile::Builder::new();
    name.prefix(kind.prefix_above).rand_bytes(random_bytes_in(above, kind)).suffix(SUFFIX);
    name
}

/// How many fill a parent's path up.
fn random_bytes_in(above: &Path, kind: FolderKind) -> usize {
    let taken = above.join(kind.prefix_above).as_os_str().len() + SUFFIX.len();
    PARENT_LENGTH.saturating_sub(taken)
}

/// The real path of a temporary folder that is short enough.
fn short_temp_folder(kind: FolderKind) -> Result<PathBuf> {
    let fitting = |folder: PathBuf| {
        let real = folder.canonicalize().ok()?;
        (real.as_os_str().is_ascii() && random_bytes_in(&real, kind) >= FEWEST_RANDOM)
            .then_some(real)
    };
    fitting(std::env::temp_dir()).or_else(|| fitting("/tmp".into())).ok_or_else(|| {
        Error::new(
            "there is no temporary folder whose path is short enough for the folders of a run",
            "set TMPDIR to a folder whose real path has at most 12 characters",
        )
    })
}
