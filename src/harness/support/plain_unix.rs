//! Whether the runner must do without `/proc` and the adoption of orphans, as on macOS.

use std::sync::LazyLock;

/// The project's tests set the variable, so that this path is run on Linux too.
pub fn is_plain_unix() -> bool {
    static IS_ASKED_FOR: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("SESSION_RUNNER_TESTS_PLAIN_UNIX").is_some());
    !cfg!(target_os = "linux") || *IS_ASKED_FOR
}
