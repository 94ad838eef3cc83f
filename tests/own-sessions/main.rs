//! `record` and `review` are interactive programs too, so they have sessions of their own.

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    if !cfg!(target_os = "linux") {
        // Elsewhere the timing is a guess, which these goldens do not allow for.
        let ignored =
            Trial::test("needs-linux", || Err("needs Linux".into())).with_ignored_flag(true);
        return libtest_mimic::run(&Arguments::from_args(), vec![ignored]).exit_code();
    }
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_session-runner")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    // SAFETY: no other thread has started.
    unsafe { std::env::set_var("PATH", path) };
    session_runner::Runner::default().root("tests/own-sessions").test()
}
