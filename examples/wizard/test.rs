//! One test for each session of the wizard. Run it with `cargo test --example wizard-sessions`.

use std::process::ExitCode;

use session_runner::Runner;

fn main() -> ExitCode {
    if !cfg!(unix) {
        eprintln!("skipped: an executable needs a Unix terminal");
        return ExitCode::SUCCESS;
    }
    Runner::default().root("examples/wizard").test()
}
