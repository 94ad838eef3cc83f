//! The `maze` binary on a terminal, beside piped stdin, expect and pexpect.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use session_runner_benches::{medians, project, release_binaries, time};

/// Copies of `basic` in one run, so that no tool is judged by its own start-up.
const SESSIONS: usize = 50;
/// pexpect's default delay makes it too slow for more.
const SLOW_SESSIONS: usize = 3;

fn main() {
    let binaries = release_binaries();
    let maze = binaries.join("maze");
    let folder = tempfile::tempdir().expect("a scratch folder");
    let root = folder.path();
    let typed = project().join("sessions/basic.in");
    for (top, extension) in [("sessions", "in"), ("snapshots", "snap")] {
        fs::create_dir(root.join(top)).expect("a folder");
        for index in 0..SESSIONS {
            let original = project().join(format!("{top}/basic.{extension}"));
            fs::copy(original, root.join(format!("{top}/{index}.{extension}"))).expect("a copy");
        }
    }
    fs::write(
        root.join("sessions/session.toml"),
        format!("edition = 2\ncommand = ['{}']", maze.display()),
    )
    .expect("a file");

    let run = |command: &mut Command| {
        time(|| {
            assert!(
                command.stdout(Stdio::null()).status().expect("it is installed").success(),
                "{command:?}"
            )
        })
    };
    let peer = |interpreter: &str, script: &str, sessions: usize, mode: &str| {
        let mut command = Command::new(interpreter);
        command.arg(project().join("benches/peers").join(script)).arg(&maze).arg(&typed);
        let output =
            command.args([&sessions.to_string(), mode]).output().expect("the peer is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().parse::<f64>().expect("it prints its time")
            / sessions as f64
    };
    let times = medians(5, || {
        [
            (0..SESSIONS)
                .map(|_| run(Command::new(&maze).stdin(File::open(&typed).expect("it is there"))))
                .sum::<f64>()
                / SESSIONS as f64,
            run(Command::new(binaries.join("session-runner"))
                .args(["--jobs", "1"])
                .current_dir(root))
                / SESSIONS as f64,
            peer("expect", "drive.exp", SESSIONS, ""),
            peer("python3", "drive.py", SESSIONS, "no-delay"),
            peer("python3", "drive.py", SLOW_SESSIONS, "default"),
        ]
    });
    let lines = fs::read_to_string(&typed).expect("it is there").lines().count() as f64;
    println!("| driver | a session | a typed line, above the floor |\n|---|---|---|");
    let drivers = [
        "piped stdin (the floor)",
        "session-runner",
        "expect",
        "pexpect, delays off",
        "pexpect, default",
    ];
    for (driver, time) in drivers.into_iter().zip(times) {
        println!("| {driver} | {time:.2} ms | {:.3} ms |", (time - times[0]) / lines);
    }
}
