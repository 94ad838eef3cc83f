//! One test for each session of the chat client. Run it with `cargo test --example chat-sessions`.

use std::process::{Command, ExitCode};

use session_runner::Runner;

fn main() -> ExitCode {
    if !cfg!(target_os = "linux") || Command::new("python3").arg("--version").output().is_err() {
        eprintln!("skipped: the clock needs Linux, and the chat client needs Python");
        return ExitCode::SUCCESS;
    }
    Runner::default().root("examples/chat").test()
}
