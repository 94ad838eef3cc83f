//! Whether the user has asked the run to stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use super::error::{Error, Result};

static RAISED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn is_raised() -> bool {
    RAISED.load(Ordering::Relaxed)
}

pub fn raise() {
    RAISED.store(true, Ordering::Relaxed);
}

/// Fails once the user has interrupted.
pub fn check() -> Result<()> {
    match is_raised() {
        true => Err(Error::new("interrupted", "run the command again to finish")),
        false => Ok(()),
    }
}

/// From now on a first Ctrl-C or SIGTERM raises the flag, and a second ends the process.
#[cfg(feature = "cli")]
pub fn catch_signals() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    for signal in [SIGINT, SIGTERM] {
        // If this fails the signal keeps its default, which also stops the run.
        let _ = signal_hook::flag::register_conditional_default(signal, Arc::clone(&RAISED));
        let _ = signal_hook::flag::register(signal, Arc::clone(&RAISED));
    }
}
