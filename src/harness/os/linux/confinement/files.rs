//! Which files a confined run may change, and what a path means to one of its threads.

use std::collections::HashSet;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::harness::os::bounds::Bounds;
use crate::harness::os::linux::tracing::Tracee;

pub const DEVICES: [&str; 8] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts/ptmx",
];
/// Landlock allows all in these two, and the guard only what is the run's own.
pub const TERMINALS: &str = "/dev/pts";
pub const SHARED_MEMORY: &str = "/dev/shm";
/// The kernel follows no more.
const MOST_LINKS: usize = 40;

pub struct Files {
    pub bounds: Bounds,
    /// What the run has made at the top of `SHARED_MEMORY`, as a semaphore needs.
    shared_memory: HashSet<PathBuf>,
}

impl Files {
    pub fn new(bounds: Bounds) -> Self {
        Self { bounds, shared_memory: HashSet::new() }
    }

    pub fn lets_change(&mut self, path: &Path) -> bool {
        let Bounds { own, writable } = &self.bounds;
        if own.iter().chain(writable).chain(&self.shared_memory).any(|top| path.starts_with(top)) {
            return true;
        }
        let is_new_memory =
            path.parent() == Some(SHARED_MEMORY.as_ref()) && path.symlink_metadata().is_err();
        is_new_memory && self.shared_memory.insert(path.to_owned())
    }

    pub fn remove_shared_memory(&mut self) {
        for path in self.shared_memory.drain() {
            let _ = std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path));
        }
    }
}

/// Opening the folder of shared memory makes a file without a name there.
pub fn is_harmless_device(path: &Path) -> bool {
    DEVICES.iter().chain([&SHARED_MEMORY]).any(|device| path == Path::new(device))
}

/// Gives the real path for one that `thread` names from its descriptor `folder`. It returns `None` if
/// that is no file of a folder, as a pipe is not, or if its folder is missing.
pub fn resolve(thread: Tracee, folder: i32, written: &Path, follows_last: bool) -> Option<PathBuf> {
    let own_folder = PathBuf::from(format!("/proc/{}", thread.0));
    let start = if folder == libc::AT_FDCWD { "cwd".into() } else { format!("fd/{folder}") };
    let follows_last = follows_last || written.file_name().is_none();
    let parts_of = |path: &Path| path.iter().rev().map(OsString::from).collect::<Vec<OsString>>();
    let mut rest = parts_of(&own_folder.join(start).join(written));
    let mut real = PathBuf::new();
    let mut links = 0;
    while let Some(part) = rest.pop() {
        match part.as_bytes() {
            b"." => {}
            b".." => _ = real.pop(),
            // To this process, these would mean itself.
            b"self" | b"thread-self" if real == Path::new("/proc") => real.clone_from(&own_folder),
            _ => {
                real.push(part);
                let is_followed = follows_last || !rest.is_empty();
                let Some(target) = real.read_link().ok().filter(|_| is_followed) else { continue };
                links += 1;
                let is_nameless =
                    target.is_relative() || target.as_os_str().as_bytes().starts_with(b"/memfd:");
                if links > MOST_LINKS || (real.starts_with("/proc") && is_nameless) {
                    return None;
                }
                real.pop();
                rest.extend(parts_of(&target));
            }
        }
    }
    real.parent().is_none_or(Path::is_dir).then_some(real)
}

#[cfg(test)]
mod tests {
    use std::os::fd::AsRawFd;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn as_many_links_are_followed_as_the_kernel_follows() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        std::fs::write(top.join("0"), "").unwrap();
        for count in 1..=MOST_LINKS + 1 {
            let link = top.join(count.to_string());
            std::os::unix::fs::symlink((count - 1).to_string(), &link).unwrap();
            let real = resolve(Tracee(std::process::id()), libc::AT_FDCWD, &link, true);
            assert_eq!(real, link.exists().then(|| top.join("0")), "{count}");
        }
    }

    proptest! {
        #![proptest_config(crate::harness::support::seeded_cases(300))]

        #[test]
        fn a_path_leads_where_the_kernel_leads(parts in prop::collection::vec(prop::sample::select(&["a", "b", "up", "top", "own", ".", ".."][..]), 1..6)) {
            let folder = tempfile::tempdir().unwrap();
            let top = folder.path().canonicalize().unwrap();
            std::fs::create_dir_all(top.join("a/b")).unwrap();
            let open = std::fs::File::open(top.join("a")).unwrap();
            for (link, target) in [("a/up", "..".into()), ("a/b/top", top.clone()), ("own", format!("/dev/fd/{}", open.as_raw_fd()).into()), ("b", "a/b".into())] {
                std::os::unix::fs::symlink::<PathBuf, _>(target, top.join(link)).unwrap();
            }
            let written = PathBuf::from_iter(parts);
            if let Ok(real) = top.join("a").join(&written).canonicalize() {
                prop_assert_eq!(resolve(Tracee(std::process::id()), open.as_raw_fd(), &written, true), Some(real));
            }
        }
    }
}
