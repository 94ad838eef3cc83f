//! Runs a Rust function against in-memory streams that behave like a terminal.

mod panics;
mod watchdog;

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use crate::harness::corpus::{Root, Session, placeholders};
use crate::harness::os::exit_guard;
use crate::harness::program::{Context, Function};
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{Driver, Medium, Transcript, TranscriptBuilder};
pub use watchdog::Watchdog;

/// Fails only if the watchdog has taken the run away.
pub fn run(
    root: &Root,
    session: &Session,
    function: &Function,
    driver: Box<dyn Driver>,
    watchdog: &Arc<Watchdog>,
) -> Result<Transcript> {
    let builder = TranscriptBuilder::new(driver, Medium::Memory, session.screen());
    let terminal = watchdog.start(builder, &session.settings);
    let args = session.settings.args.iter().map(|arg| placeholders::expand(arg, root, None));
    let mut context = Context::new(args.collect(), terminal);
    let ending = exit_guard::around(&session.name, || {
        panics::ending_of(|| {
            let status = function(&mut context);
            let _ = context.output.flush();
            status
        })
    });
    // After a panic the buffer may hold text, and showing it may unwind again.
    let _ = panic::catch_unwind(AssertUnwindSafe(|| drop(context)));
    watchdog
        .finish(ending)
        .ok_or_else(|| Error::new("the session ended after its time was up", "raise the timeout"))
}
