//! Runs the whole corpus 1,000 times through a terminal while every core is kept busy.

use std::process::{Command, ExitCode};

use session_runner_benches::{project, release_binaries};

fn main() -> ExitCode {
    let binaries = release_binaries();
    let root = tempfile::tempdir().expect("a scratch folder");
    let mut copy = Command::new("cp");
    copy.args(["-R", "sessions", "snapshots"]).arg(root.path()).current_dir(project());
    assert!(copy.status().expect("cp runs").success());
    let config = format!("command = ['{}']", binaries.join("maze").display());
    std::fs::write(root.path().join("sessions/session.toml"), config).expect("a file");

    for _ in 0..std::thread::available_parallelism().map_or(2, usize::from) {
        std::thread::spawn(|| {
            loop {
                std::hint::black_box(());
            }
        });
    }
    let mut runner = Command::new(binaries.join("session-runner"));
    let status = runner.args(["--quiet", "--repeat", "1000"]).current_dir(root.path()).status();
    if status.expect("the runner runs").success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
