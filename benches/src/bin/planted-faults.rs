//! How soon `compare` finds each fault that is planted in the tests' fixture, and how far it shrinks it.
//!
//! The arguments are the number of seeds, and a text that a fault's group and name must have.
//! Whoever tunes the generator gives `tuned`, and so never sees how the held-out faults fare.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use session_runner_benches::{project, release_binaries};

const USUAL_SEEDS: usize = 3;
const MOST_SESSIONS: usize = 500;

struct Find {
    sessions: u64,
    lines: usize,
    /// How many differences the report made of the one fault.
    differences: usize,
}

fn main() {
    let seeds: usize =
        std::env::args().nth(1).map_or(USUAL_SEEDS, |it| it.parse().expect("a number"));
    let wanted = std::env::args().nth(2).unwrap_or_default();
    let binaries = release_binaries();
    let list = output_of(Command::new(binaries.join("examples/fixture")).arg("planted"));
    let mut rates: BTreeMap<(&str, &str), [usize; 2]> = BTreeMap::new();
    println!(
        "| group | fault | found, of {seeds} seeds | sessions, worst | lines, worst | differences, worst |"
    );
    println!("|---|---|---|---|---|---|");
    for line in list.lines().filter(|line| line.contains(&wanted)) {
        let (group, fault) = line.split_once(' ').expect("a group and a name");
        let finds: Vec<Find> =
            (0..seeds).filter_map(|seed| search(&binaries, fault, seed)).collect();
        let sessions = finds.iter().map(|find| find.sessions).max().unwrap_or(0);
        let lines = finds.iter().map(|find| find.lines).max().unwrap_or(0);
        let differences = finds.iter().map(|find| find.differences).max().unwrap_or(0);
        println!("| {group} | {fault} | {} | {sessions} | {lines} | {differences} |", finds.len());
        let [found, tried] = rates.entry((group, program_of(fault))).or_default();
        *found += finds.len();
        *tried += seeds;
    }
    println!("\n| group | program | found | searches |\n|---|---|---|---|");
    for ((group, program), [found, tried]) in rates {
        println!("| {group} | {program} | {found} | {tried} |");
    }
}

fn program_of(fault: &str) -> &str {
    fault.split(':').next().unwrap_or_default()
}

/// A fault that the corpus itself shows is found in 0 sessions.
fn search(binaries: &Path, fault: &str, seed: usize) -> Option<Find> {
    let fixture = binaries.join("examples/fixture");
    let root = tempfile::tempdir().expect("a scratch folder");
    let program = program_of(fault);
    fill(&root.path().join("sessions"), program);
    let mut runner = Command::new(binaries.join("session-runner"));
    if program != "maze" {
        // Under this name the fixture is a runner with the other programs built in.
        runner = Command::new(&fixture);
        runner.arg0("fixture-cli");
    }
    runner.current_dir(&root).args(["compare", "--format=json"]);
    runner.args([format!("--generate={MOST_SESSIONS}"), format!("--seed={seed}")]);
    let report = output_of(runner.arg("--").arg(&fixture).args(["planted", fault]));
    let report: Value = serde_json::from_str(&report).expect("JSON");
    let differences = report["differences"].as_array()?;
    Some(Find {
        sessions: differences.iter().map(|it| it["generated"].as_u64().unwrap_or(0)).min()?,
        lines: differences[0]["lines"].as_array()?.len(),
        differences: differences.len(),
    })
}

/// Makes a `sessions/` folder for a built-in program, with two of its sessions.
fn fill(sessions: &Path, program: &str) {
    fs::create_dir(sessions).expect("a folder");
    fs::write(sessions.join("session.toml"), format!("program = '{program}'")).expect("a file");
    let folder = project().join(match program {
        "maze" => "sessions".to_owned(),
        "todo" => "examples/todo/sessions".to_owned(),
        sample => format!("tests/data/samples/{sample}"),
    });
    for file in fs::read_dir(folder).expect("a folder").flatten() {
        let name = file.file_name();
        if program != "maze" || name == "basic.in" || name == "bad-input.in" {
            fs::copy(file.path(), sessions.join(name)).expect("a copy");
        }
    }
}

/// Warnings are passed on, such as that shrinking ran out of time. Status 1 means a difference.
fn output_of(command: &mut Command) -> String {
    let output = command.stderr(Stdio::inherit()).output().expect("it runs");
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}", output.status);
    String::from_utf8_lossy(&output.stdout).into_owned()
}
