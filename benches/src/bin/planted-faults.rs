//! How soon `compare` finds each fault that is planted in the tests' fixture, and how far it shrinks it.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use session_runner_benches::{project, release_binaries};

const SEEDS: usize = 5;
const MOST_SESSIONS: usize = 500;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Find {
    sessions: usize,
    lines: usize,
}

fn main() {
    let binaries = release_binaries();
    let fixture = binaries.join("examples/fixture");
    println!(
        "| fault | found, of {SEEDS} seeds | sessions, median | sessions, worst | lines, worst |"
    );
    println!("|---|---|---|---|---|");
    for fault in output_of(Command::new(&fixture).arg("planted")).lines() {
        let mut finds: Vec<Find> =
            (0..SEEDS).filter_map(|seed| search(&binaries, fault, seed)).collect();
        finds.sort_unstable();
        let sessions_at = |rank: usize| match finds.get(rank) {
            Some(find) => find.sessions.to_string(),
            None => format!("over {MOST_SESSIONS}"),
        };
        let median = sessions_at(SEEDS / 2);
        let worst = sessions_at(SEEDS - 1);
        let longest = finds.iter().map(|find| find.lines).max().unwrap_or(0);
        println!("| {fault} | {} | {median} | {worst} | {longest} |", finds.len());
    }
}

fn search(binaries: &Path, fault: &str, seed: usize) -> Option<Find> {
    let fixture = binaries.join("examples/fixture");
    let root = tempfile::tempdir().expect("a scratch folder");
    let sessions = root.path().join("sessions");
    let mut runner = if fault.starts_with("maze") {
        fill(&sessions, "maze", "sessions", &["basic.in", "bad-input.in"]);
        Command::new(binaries.join("session-runner"))
    } else {
        fill(&sessions, "todo", "examples/todo/sessions", &["shopping.in", "mistakes.in"]);
        fs::write(sessions.join("a.in"), "quit\n").expect("a file");
        // Under this name the fixture is a runner with the to-do list built in.
        let mut runner = Command::new(&fixture);
        runner.arg0("fixture-cli");
        runner
    };
    runner.current_dir(&root).arg("compare");
    runner.args([format!("--generate={MOST_SESSIONS}"), format!("--seed={seed}")]);
    let report = output_of(runner.arg("--").arg(&fixture).args(["planted", fault]));
    Some(Find {
        sessions: number_after(&report, "generated session ")?,
        lines: number_after(&report, "Shrunk to ")?,
    })
}

/// Makes a `sessions/` folder for a built-in program, with `files` of the project's folder `from`.
fn fill(sessions: &Path, program: &str, from: &str, files: &[&str]) {
    fs::create_dir(sessions).expect("a folder");
    fs::write(sessions.join("session.toml"), format!("program = '{program}'")).expect("a file");
    for file in files {
        fs::copy(project().join(from).join(file), sessions.join(file)).expect("a copy");
    }
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().expect("it runs");
    assert!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn number_after(text: &str, words: &str) -> Option<usize> {
    text.split_once(words)?.1.split(' ').next()?.parse().ok()
}
