//! Turns a program's panic into a cause for the report, and keeps it off the real stderr.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::harness::transcript::{Broken, Ending};

const LONGEST_MESSAGE: usize = 2000;

thread_local! {
    static IS_IN_PROGRAM: Cell<bool> = const { Cell::new(false) };
    /// Where this thread's program last panicked. The payload does not say.
    static PLACE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Calls a program's `main`, which returns its status.
pub fn ending_of(main: impl FnOnce() -> i32) -> Ending {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    IS_IN_PROGRAM.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(main));
    IS_IN_PROGRAM.set(false);
    let place = PLACE.take();
    match result {
        Ok(status) => Ending::Exited(status),
        Err(payload) => Ending::Broken(Broken::Panicked { place, message: message_of(&*payload) }),
    }
}

fn install_hook() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        // Where a panic aborts, no report will follow.
        if !IS_IN_PROGRAM.get() || cfg!(panic = "abort") {
            return usual(info);
        }
        let here = info.location().map(ToString::to_string);
        let _ = PLACE.try_with(|place| place.replace(here));
    }));
}

fn message_of(payload: &(dyn Any + Send)) -> String {
    let literal = payload.downcast_ref::<&str>().copied();
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    literal.or(formatted).unwrap_or("no message").chars().take(LONGEST_MESSAGE).collect()
}
