//! Tells whether it is a helper that has broken a run.

use std::time::{Duration, Instant};

use super::crew::Crew;
use super::link::Link;
use super::waiter::Waiter;
use crate::harness::render::hidden_in;
use crate::harness::transcript::Broken;

/// After a timeout, the helpers are watched for so long.
const WATCH: Duration = Duration::from_millis(300);
const NAP: Duration = Duration::from_millis(2);

/// Puts a timeout down to the service that has caused it, and hides secrets in a helper's output.
pub fn with_true_cause(link: &mut Link, waiter: &mut dyn Waiter, broken: Broken) -> Broken {
    let Link { crew, supervisor, pty, timeout, builder, .. } = link;
    let watch = |crew: &mut Crew| {
        let started = Instant::now();
        while started.elapsed() < WATCH && crew.attend().is_ok() {
            let _ = waiter.idle(pty, supervisor, NAP);
        }
    };
    let is_timeout =
        broken.is_timeout() || matches!(broken, Broken::NeverShown(..) | Broken::SpinsAfterHangUp);
    match is_timeout.then(|| crew.restless(timeout.limit, watch)).flatten().unwrap_or(broken) {
        Broken::Helper(error, output) => {
            Broken::Helper(error, hidden_in(&output, &builder.so_far().unshowable.values))
        }
        other => other,
    }
}
