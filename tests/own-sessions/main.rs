//! `record` and `review` are interactive programs too, so they have sessions of their own.

use std::process::ExitCode;

fn main() -> ExitCode {
    if !cfg!(target_os = "linux") {
        return ExitCode::SUCCESS;
    }
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_session-runner")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    // SAFETY: no other thread has started.
    unsafe { std::env::set_var("PATH", path) };
    session_runner::Runner::default().root("tests/own-sessions").test()
}
