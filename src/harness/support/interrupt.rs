//! Whether the user has asked the run to stop.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use super::error::{Error, Result};

pub static RAISED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn is_raised() -> bool {
    RAISED.load(Ordering::Relaxed)
}

pub fn raise() {
    RAISED.store(true, Ordering::Relaxed);
}

/// Fails once the user has interrupted.
pub fn check() -> Result<()> {
    if is_raised() {
        return Err(Error::new("interrupted", "run the command again to finish"));
    }
    Ok(())
}
