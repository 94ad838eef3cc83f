//! Runs a Rust function against in-memory streams that behave like a terminal.

mod confined;
mod panics;
mod watchdog;

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use super::bounds;
use crate::harness::corpus::{Root, Session, placeholders};
use crate::harness::os::exit_guard;
use crate::harness::program::{Context, Function};
use crate::harness::support::error::{Error, Result};
use crate::harness::transcript::{Driver, Medium, Transcript, TranscriptBuilder};
pub use confined::end_idle;
pub use watchdog::Watchdog;

/// What a program's main thread usually has.
pub const STACK_SIZE: usize = 8 << 20;

pub fn run(
    root: &Root,
    session: &Session,
    function: &Function,
    driver: Box<dyn Driver>,
    watchdog: &Arc<Watchdog>,
) -> Result<Transcript> {
    if !session.settings.is_confined {
        return run_on_this_thread(root, session, function, driver, watchdog);
    }
    let own = (root.clone(), session.clone(), Arc::clone(function), Arc::clone(watchdog));
    let (transcript, denials) = confined::run(root, &session.settings, move || {
        let (root, session, function, watchdog) = own;
        run_on_this_thread(&root, &session, &function, driver, &watchdog)
    })?;
    Ok(Transcript { denial: bounds::explain(&denials, root, None), ..transcript? })
}

/// Fails only if the watchdog has taken the run away.
fn run_on_this_thread(
    root: &Root,
    session: &Session,
    function: &Function,
    driver: Box<dyn Driver>,
    watchdog: &Arc<Watchdog>,
) -> Result<Transcript> {
    let builder = TranscriptBuilder::new(driver, Medium::Memory, session.screen());
    let terminal = watchdog.start(builder, &session.settings);
    let args =
        session.settings.args.iter().map(|arg| placeholders::expand(arg, root, Default::default()));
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
