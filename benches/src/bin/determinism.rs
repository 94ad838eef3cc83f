//! Runs sessions on a terminal again and again while every core is kept busy: the maze's 1,000
//! times, those of the real programs 100 times, and those under the clock, of the newest runtimes
//! and with services 200 times. An argument `maze`, `programs`, `clock`, `runtimes` or `services`
//! picks one, and a second gives another number of runs.

use std::process::{Command, ExitCode};

use session_runner_benches::{among_real_programs, project, release_binaries};

fn main() -> ExitCode {
    let binaries = release_binaries();
    let root = tempfile::tempdir().expect("a scratch folder");
    let mut copy = Command::new("cp");
    copy.args(["-R", "sessions", "snapshots"]).arg(root.path()).current_dir(project());
    assert!(copy.status().expect("cp runs").success());
    let config = format!("edition = 2\ncommand = ['{}']", binaries.join("maze").display());
    std::fs::write(root.path().join("sessions/session.toml"), config).expect("a file");

    let runs_or = |usual: &str| std::env::args().nth(2).unwrap_or_else(|| usual.to_owned());
    let mut maze = Command::new(binaries.join("session-runner"));
    maze.args(["--quiet", "--repeat", &runs_or("1000")]).current_dir(root.path());
    let mut programs = among_real_programs(binaries.join("session-runner"));
    programs.args(["--repeat", &runs_or("100")]);
    let mut clock = among_real_programs(binaries.join("session-runner"));
    clock.args(["--repeat", &runs_or("200"), "sessions/clock"]);
    let [runtimes, services] = [".ci/runtimes", ".ci/services"].map(|script| {
        let mut runner = Command::new(project().join(script));
        runner.arg(binaries.join("session-runner")).args(["--repeat", &runs_or("200")]);
        runner
    });

    for _ in 0..std::thread::available_parallelism().map_or(2, usize::from) {
        std::thread::spawn(|| {
            loop {
                std::hint::black_box(());
            }
        });
    }
    let only = std::env::args().nth(1);
    let mut has_passed = true;
    for (name, mut runner) in [
        ("maze", maze),
        ("programs", programs),
        ("clock", clock),
        ("runtimes", runtimes),
        ("services", services),
    ] {
        if only.as_ref().is_none_or(|only| only == name) {
            has_passed &= runner.status().expect("the runner runs").success();
        }
    }
    if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
