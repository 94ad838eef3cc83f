//! Keeps a program's `process::exit(0)` from ending the whole run as a pass.

use std::cell::RefCell;
use std::process::ExitCode;

#[cfg(unix)]
use crate::harness::os::process::{call_at_exit, say_while_exiting};
use crate::harness::support::visible::visible;

const CUT_SHORT: &str = "error: the run ended early: an in-memory program called process::exit\n  \
    help: return the status instead, or run the executable with `bin` in session.toml\n";

/// Runs the whole of a test binary or a command line. If the process ends inside, it fails.
#[cfg(unix)]
pub fn whole_run(run: impl FnOnce() -> ExitCode) -> ExitCode {
    part_of_a_test(run)
}

/// Runs sessions inside someone else's test. If the process ends inside, it fails.
#[cfg(unix)]
pub fn part_of_a_test<T>(run: impl FnOnce() -> T) -> T {
    use std::sync::Once;
    use std::sync::atomic::{AtomicUsize, Ordering};
    static HANDLER: Once = Once::new();
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn at_exit() {
        if RUNS.load(Ordering::SeqCst) > 0 {
            say_while_exiting(CUT_SHORT);
            signal_hook::low_level::exit(1);
        }
    }
    HANDLER.call_once(|| call_at_exit(at_exit));
    RUNS.fetch_add(1, Ordering::SeqCst);
    // A panic of the runner fails the process by itself, and must not be blamed on the program.
    let status = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run));
    RUNS.fetch_sub(1, Ordering::SeqCst);
    status.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Here `process::exit` runs no handlers, so the run is a child that must sign off in a file.
#[cfg(not(unix))]
pub fn whole_run(run: impl FnOnce() -> ExitCode) -> ExitCode {
    const SIGN_OFF: &str = "SESSION_RUNNER_SIGN_OFF";
    if let Some(path) = std::env::var_os(SIGN_OFF) {
        let status = run();
        let _ = std::fs::write(path, "done");
        return status;
    }
    let supervise = || -> std::io::Result<Option<i32>> {
        let path = tempfile::NamedTempFile::new()?.into_temp_path();
        let mut child = std::process::Command::new(std::env::current_exe()?);
        let status = child.args(std::env::args_os().skip(1)).env(SIGN_OFF, &*path).status()?;
        let has_signed_off = std::fs::read(&path).is_ok_and(|text| text == b"done");
        Ok(if has_signed_off { status.code() } else { None })
    };
    match supervise() {
        Ok(Some(code)) => return u8::try_from(code).unwrap_or(1).into(),
        Ok(None) => eprint!("{CUT_SHORT}"),
        Err(error) => eprintln!("error: cannot start the run: {error}"),
    }
    ExitCode::FAILURE
}

/// A test cannot be started again from its middle, so here it is not guarded.
#[cfg(not(unix))]
pub fn part_of_a_test<T>(run: impl FnOnce() -> T) -> T {
    run()
}

#[cfg(not(unix))]
fn say_while_exiting(text: &str) {
    eprint!("{text}");
}

/// The session that this thread is running. `exit` drops it, on the thread that called `exit`.
struct Current(String);

impl Drop for Current {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            say_while_exiting(&format!("\nbroken: {}\n", visible(&self.0)));
        }
    }
}

thread_local! {
    static CURRENT: RefCell<Current> = const { RefCell::new(Current(String::new())) };
}

/// Runs one session's program, so that an exit can be put down to that session.
pub fn around<T>(name: &str, run: impl FnOnce() -> T) -> T {
    CURRENT.with_borrow_mut(|current| current.0.push_str(name));
    let result = run();
    CURRENT.with_borrow_mut(|current| current.0.clear());
    result
}
