//! Whether the runner must do without `/proc` and the adoption of orphans, as on macOS.

use std::sync::LazyLock;

/// The project's tests set the variable, so that this path is run on Linux too.
pub fn is_plain_unix() -> bool {
    static IS_PLAIN: LazyLock<bool> = LazyLock::new(|| {
        std::env::var_os("SESSION_RUNNER_TESTS_PLAIN_UNIX").is_some() || !can_adopt_orphans()
    });
    *IS_PLAIN
}

/// An emulator such as qemu-user may refuse that.
fn can_adopt_orphans() -> bool {
    #[cfg(target_os = "linux")]
    return rustix::process::child_subreaper().is_ok();
    #[cfg(not(target_os = "linux"))]
    false
}
