//! Whether the work must stop: because the user has asked for that, or its time is up.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use super::error::{Error, Result};

const NEVER: u64 = u64::MAX;

pub static RAISED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static START: LazyLock<Instant> = LazyLock::new(Instant::now);
/// The deadline is in microseconds since `START`.
static DEADLINE: AtomicU64 = AtomicU64::new(NEVER);

pub fn is_raised() -> bool {
    let deadline = DEADLINE.load(Ordering::Relaxed);
    is_by_the_user() || (deadline != NEVER && micros_at(Instant::now()) >= deadline)
}

/// Whether the deadline of the work that `until` is doing comes within this time.
pub fn is_near(time: Duration) -> bool {
    micros_at(Instant::now() + time) >= DEADLINE.load(Ordering::Relaxed)
}

pub fn is_by_the_user() -> bool {
    RAISED.load(Ordering::Relaxed)
}

pub fn raise() {
    RAISED.store(true, Ordering::Relaxed);
}

/// Lets a command go on to its usual end, once it has stopped what the user meant.
pub fn take_as_heeded() {
    RAISED.store(false, Ordering::Relaxed);
}

/// Fails once the work must stop.
pub fn check() -> Result<()> {
    if is_raised() {
        return Err(Error::new("interrupted", "run the command again to finish"));
    }
    Ok(())
}

/// Interrupts `work`, on all threads, at `deadline`. Tells whether it has been interrupted.
pub fn until<T>(deadline: Option<Instant>, work: impl FnOnce() -> T) -> (T, bool) {
    let outer = DEADLINE.fetch_min(deadline.map_or(NEVER, micros_at), Ordering::Relaxed);
    let result = work();
    let was_interrupted = is_raised();
    DEADLINE.store(outer, Ordering::Relaxed);
    (result, was_interrupted)
}

/// Makes now the deadline of the work that `until` is doing.
pub fn cut_short() {
    DEADLINE.store(0, Ordering::Relaxed);
}

fn micros_at(time: Instant) -> u64 {
    time.saturating_duration_since(*START).as_micros() as u64
}
