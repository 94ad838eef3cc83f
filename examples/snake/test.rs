//! One test for each session of the snake. Run it with `cargo test --example snake-sessions`.

use std::process::ExitCode;

use session_runner::Runner;

fn main() -> ExitCode {
    if !cfg!(target_os = "linux") {
        eprintln!("skipped: the clock needs Linux");
        return ExitCode::SUCCESS;
    }
    Runner::default().root("examples/snake").test()
}
