//! Shares the process's limit on open files between running sessions and the `/proc` cache.

use std::sync::LazyLock;

/// The most that one session has open, which is while its program starts.
const FOR_A_SESSION: usize = 12;
/// These are kept free for reports, builds, signals and the list of temporary folders.
const SPARE: usize = 9;

#[cfg(unix)]
static LIMIT: LazyLock<usize> = LazyLock::new(|| {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    limit.and_then(|limit| usize::try_from(limit).ok()).unwrap_or(usize::MAX)
});
#[cfg(not(unix))]
static LIMIT: LazyLock<usize> = LazyLock::new(|| usize::MAX);

static INHERITED: LazyLock<usize> =
    LazyLock::new(|| std::fs::read_dir("/dev/fd").map_or(0, Iterator::count));

/// A cache may keep the descriptors that are numbered below this.
pub fn cache_limit() -> usize {
    (*LIMIT / 4).min(200)
}

/// How many sessions can run at once without running out of descriptors.
pub fn most_sessions() -> usize {
    let free = LIMIT.saturating_sub(*INHERITED + SPARE + cache_limit());
    (free / FOR_A_SESSION).max(1)
}
