//! The one rule for removing or overwriting a file: it is ours, no other session uses it, and it
//! really lies under `snapshots/` or `sessions/`, whatever links lead to it.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::atomic_file;
use crate::harness::corpus::{GoldenKind, Root, header};
use crate::harness::support::error::{Error, Result};
use crate::harness::support::{interrupt, text_file};

/// Fails unless the golden or pending file of the session `name` may be written or removed.
pub fn claim_golden(root: &Root, name: &str, kind: GoldenKind) -> Result<()> {
    let shown = Root::golden_file(name, kind);
    check_unshared(root, name, kind)?;
    let is_ours = match text_file::read_bytes(&root.join(&shown), 0, header::MAX_SIZE) {
        // An empty file has nothing to lose.
        Ok(start) => start.is_empty() || header::names_a_session(&start),
        Err(error) if error.kind() == io::ErrorKind::NotFound => true,
        Err(error) => return Err(Error::io("read", &shown, &error)),
    };
    if !is_ours || atomic_file::is_special(&root.join(&shown)) {
        return Err(Error::new(
            format_args!("{shown} does not name a session as its `source`, so it is not replaced"),
            "if no other test needs the file, delete it; else give the session another name",
        ));
    }
    Ok(())
}

/// Fails if a link makes this session's file another's. Two names for one session file may share.
fn check_unshared(root: &Root, name: &str, kind: GoldenKind) -> Result<()> {
    let shown = Root::golden_file(name, kind);
    let real = real_place(root, Root::SNAPSHOTS, &shown)?;
    let real = real.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let Some((owner, owners_kind)) = GoldenKind::split(&real) else { return Ok(()) };
    if owner == name && owners_kind == kind {
        return Ok(());
    }
    let Some(owners_file) = session_file(root, owner) else { return Ok(()) };
    if owners_kind == kind && Some(owners_file) == session_file(root, name) {
        return Ok(());
    }
    let real = Root::under_snapshots(&real);
    Err(Error::new(
        format_args!(
            "{shown} leads through a link to {real}, which belongs to the session `{owner}`"
        ),
        format_args!("update `{owner}` instead, or put a copy in the place of the link"),
    ))
}

/// Fails unless the session or settings file `shown` may be overwritten.
pub fn claim_input(root: &Root, shown: &str) -> Result<()> {
    match root.join(shown).symlink_metadata() {
        Err(_) => Ok(()),
        Ok(found) if found.is_file() => {
            real_place(root, Root::SESSIONS, shown)?;
            Ok(())
        }
        Ok(_) => Err(Error::new(
            format_args!("{shown} is a link or a special file, so it is not replaced"),
            "put a plain file in its place, or choose another name or folder",
        )),
    }
}

/// Tells which files under `snapshots/` are goldens that no session uses.
pub struct OrphanTest {
    folder: PathBuf,
    in_use: HashSet<PathBuf>,
}

impl OrphanTest {
    pub fn new<'a>(root: &Root, sessions: impl Iterator<Item = &'a str>) -> Result<Self> {
        let folder = root.join(Root::SNAPSHOTS).canonicalize();
        let folder = folder.map_err(|error| Error::io("read", Root::SNAPSHOTS, &error))?;
        let mut in_use = HashSet::new();
        for name in sessions {
            interrupt::check()?;
            for kind in GoldenKind::ALL {
                in_use.extend(root.join(Root::golden_file(name, kind)).canonicalize());
            }
        }
        Ok(Self { folder, in_use })
    }

    /// `below` is a path under `snapshots/`. One that passes through a link is never an orphan.
    pub fn is_orphan(&self, below: &Path) -> bool {
        let path = self.folder.join(below);
        path.canonicalize().is_ok_and(|real| real == path)
            && !self.in_use.contains(&path)
            && has_our_header(&path)
    }
}

/// Whether `top` under the root is a link out of it. Another root may use such a folder too.
pub fn leaves_root(root: &Root, top: &str) -> bool {
    root.join(top).canonicalize().is_ok_and(|real| !real.starts_with(root.path()))
}

/// The temporary files that killed runs have left, relative to the root.
pub fn abandoned_drafts(root: &Root) -> Result<Vec<PathBuf>> {
    let mut drafts = Vec::new();
    for top in Root::FOLDERS {
        if leaves_root(root, top) {
            continue;
        }
        for entry in WalkDir::new(root.join(top)).sort_by_file_name().into_iter().flatten() {
            interrupt::check()?;
            let path = entry.path();
            if entry.file_type().is_file()
                && (atomic_file::is_abandoned_draft(path) || is_draft_of_first_release(path))
            {
                drafts.extend(path.strip_prefix(root.path()).map(Path::to_owned));
            }
        }
    }
    Ok(drafts)
}

/// Its name was one that any program may use, so only its header shows whose it is.
fn is_draft_of_first_release(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(".tmp") && name.ends_with(".tmp") && has_our_header(path)
}

fn has_our_header(path: &Path) -> bool {
    path.is_file()
        && text_file::read_bytes(path, 0, header::MAX_SIZE)
            .is_ok_and(|start| header::names_a_session(&start))
}

/// The real path of a session's file, if there is such a session.
fn session_file(root: &Root, name: &str) -> Option<PathBuf> {
    root.join(Root::session_file(name, root.extension_of(name)?)).canonicalize().ok()
}

/// Where the file `shown` really is or would be, below the folder `top`.
fn real_place(root: &Root, top: &str, shown: &str) -> Result<PathBuf> {
    let real = with_links_resolved(&root.join(shown));
    match real.strip_prefix(with_links_resolved(&root.join(top))) {
        Ok(below) => Ok(below.to_owned()),
        Err(_) => Err(Error::new(
            format_args!("{shown} leads through a link to {}, outside {top}/", real.display()),
            "change the file where it lives, or put a copy in the place of the link",
        )),
    }
}

/// Resolves the links in a path whose last parts need not exist yet.
fn with_links_resolved(path: &Path) -> PathBuf {
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Ok(real), _, _) => real,
        (Err(_), Some(parent), Some(name)) => with_links_resolved(parent).join(name),
        _ => path.to_owned(),
    }
}
