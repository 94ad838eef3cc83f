//! Reads the path that a system call names, and finds out what it means to the calling thread.

use std::ffi::{OsStr, OsString};
use std::fs::Metadata;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::call::Call;
use super::tracing::Tracee;

/// The kernel follows no more.
const MOST_LINKS: usize = 40;
/// Nearly every path is shorter, and reading less is quicker.
const USUAL_LENGTH: usize = 256;
/// What is below these differs from process to process.
const PERSONAL_FOLDERS: [&str; 2] = ["/proc", "/dev"];

/// How a call names a file. Each number is the index of an argument.
#[derive(Clone, Copy)]
pub enum Name {
    Path(usize),
    /// A folder's descriptor, which a path follows.
    At(usize),
    Descriptor,
}

/// What a call does if its path ends in a link.
#[derive(Clone, Copy)]
pub enum Links {
    Followed,
    Kept,
    ByFlags(usize),
}

/// A path as a thread has given it. An empty one stands for the descriptor itself.
pub struct GivenPath {
    thread: Tracee,
    folder: i32,
    pub written: PathBuf,
}

impl Name {
    /// The error is the number that the kernel would give.
    pub fn read(self, thread: Tracee, Call { args, .. }: &Call) -> Result<GivenPath, i32> {
        let (folder, address) = match self {
            Self::Path(index) => (libc::AT_FDCWD, args[index]),
            Self::At(index) => (args[index] as i32, args[index + 1]),
            Self::Descriptor => (args[0] as i32, 0),
        };
        let mut bytes = [0; libc::PATH_MAX as usize];
        for most in [USUAL_LENGTH, bytes.len()] {
            let length = if address == 0 { 1 } else { thread.read(address, &mut bytes[..most]) };
            if let Some(end) = memchr::memchr(0, &bytes[..length]) {
                let written = OsStr::from_bytes(&bytes[..end]).into();
                return Ok(GivenPath { thread, folder, written });
            }
            if length < most {
                return Err(libc::EFAULT);
            }
        }
        Err(libc::ENAMETOOLONG)
    }
}

impl Links {
    pub fn are_followed_in(self, call: &Call) -> bool {
        match self {
            Self::Followed => true,
            Self::Kept => false,
            Self::ByFlags(index) => call.args[index] as i32 & libc::AT_SYMLINK_NOFOLLOW == 0,
        }
    }
}

impl GivenPath {
    /// Gives the real path, or `None` if it names nothing that a folder holds or could hold.
    pub fn resolve(&self, follows_last: bool) -> Option<PathBuf> {
        resolve(self.thread, self.folder, &self.written, follows_last)
    }

    /// Looks the file up, in a single call for all but the paths that depend on who asks.
    pub fn metadata(&self, follows_last: bool) -> Option<Metadata> {
        let start = start_of(self.thread, self.folder);
        let path = match &self.written {
            empty if empty.as_os_str().is_empty() => return start.metadata().ok(),
            path if PERSONAL_FOLDERS.iter().any(|folder| path.starts_with(folder)) => {
                self.resolve(follows_last)?
            }
            path => start.join(path),
        };
        if follows_last { path.metadata() } else { path.symlink_metadata() }.ok()
    }
}

/// Gives the link under `/proc` to the folder from which a relative path counts.
fn start_of(Tracee(thread): Tracee, folder: i32) -> PathBuf {
    match folder {
        libc::AT_FDCWD => format!("/proc/{thread}/cwd").into(),
        _ => format!("/proc/{thread}/fd/{folder}").into(),
    }
}

/// Gives the real path for one that `thread` names from its descriptor `folder`. It returns `None` if
/// that is no file of a folder, as a pipe is not, or if its folder is missing.
pub fn resolve(thread: Tracee, folder: i32, written: &Path, follows_last: bool) -> Option<PathBuf> {
    let own_folder = PathBuf::from(format!("/proc/{}", thread.0));
    let follows_last = follows_last || written.file_name().is_none();
    let parts_of = |path: &Path| path.iter().rev().map(OsString::from).collect::<Vec<OsString>>();
    let mut rest = parts_of(&start_of(thread, folder).join(written));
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
