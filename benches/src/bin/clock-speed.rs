//! What the clock gains for programs with timers, and what it costs those without.

use std::path::Path;
use std::process::{Command, Stdio};

use session_runner_benches::root::Root;
use session_runner_benches::{medians, project, release_binaries, time};

const CLOCK: &str = "clock = true\ntimeout = 600";
const ROUNDS_WITHOUT_TIMERS: usize = 41;

fn main() {
    let binaries = release_binaries();
    let runner = binaries.join("session-runner");
    let script =
        |name: &str| project().join("tests/programs/python").join(name).display().to_string();
    let both = |command: &[&str], file: &str, typed: &str| {
        ["", CLOCK].map(|settings: &str| Root::new(&runner, command, settings, file, typed))
    };
    let there_and_back = |times: usize| "<Down>\n<Up>\n".repeat(times);

    println!(
        "| 20 steps, a tick of 250 ms | without the clock | with it | times faster |\n|---|---|---|---|"
    );
    for (name, command) in [
        ("curses", &["python3", &script("with_curses.py"), "250"][..]),
        ("ratatui, `poll`", &["with-ratatui", "poll"]),
        ("ratatui, a thread", &["with-ratatui", "thread"]),
    ] {
        let roots = both(command, "a.keys", &there_and_back(10));
        let [real, clocked] = medians(3, || roots.each_ref().map(Root::check));
        println!("| {name} | {real:.0} ms | {clocked:.0} ms | {:.0} |", real / clocked);
    }

    println!("\n| no timers | without the clock | with it | times slower |\n|---|---|---|---|");
    let maze = binaries.join("maze").display().to_string();
    let basic = std::fs::read_to_string(project().join("sessions/basic.in")).expect("a session");
    let echoes = "for _ in range(20): print(input('> '))";
    for (name, command, file, typed) in [
        ("the maze, 14 lines", &[maze.as_str()][..], "a.in", basic),
        ("Python, 20 lines", &["python3", "-c", echoes], "a.in", "hello\n".repeat(20)),
        ("bash, 20 commands", &["bash", "--norc"], "a.keys", "echo hello<Enter>\n".repeat(20)),
        ("curses, 20 keys", &["python3", &script("with_curses.py")], "a.keys", there_and_back(10)),
        ("dialoguer, 20 keys", &["with-dialoguer"], "a.keys", there_and_back(10)),
        ("dialoguer, 2,000 keys", &["with-dialoguer"], "a.keys", there_and_back(1000)),
        ("less, 20 keys", &["sh", "-c", "seq 1000 | less"], "a.keys", there_and_back(10)),
    ] {
        let roots = both(command, file, &typed);
        let [real, clocked] = medians(ROUNDS_WITHOUT_TIMERS, || roots.each_ref().map(Root::check));
        println!("| {name} | {real:.1} ms | {clocked:.1} ms | {:.2} |", clocked / real);
    }

    println!("\n| a tick of 100 ms for | time | a tick | peak memory |\n|---|---|---|---|");
    let python = project().join("target/programs/python/bin/python3").display().to_string();
    let ticking = [&python, &script("with_curses.py"), "100"];
    for minutes in [1, 60, 240] {
        let root = Root::new(&runner, &ticking, CLOCK, "a.keys", &format!("<wait {minutes}m>"));
        let [time] = medians(3, || [root.check()]);
        let (tick, memory) = (time * 1000.0 / f64::from(minutes * 600), root.peak_memory() / 1e6);
        println!("| {minutes} min | {time:.0} ms | {tick:.0} µs | {memory:.0} MB |");
    }

    let app = script("with_textual.py");
    let ours =
        Root::new(&runner, &["python3", &app], CLOCK, "a.keys", "hello\n<Enter>\nbye\n<Enter>\n");
    let [ours, theirs] = medians(5, || [ours.check(), with_pytest(app.as_ref())]);
    println!(
        "\nTextual: {ours:.0} ms, pytest-textual-snapshot {theirs:.0} ms, {:.1} times ours",
        theirs / ours
    );
}

/// It writes its snapshot each time, since the app's clock would make a comparison fail.
fn with_pytest(app: &Path) -> f64 {
    let folder = tempfile::tempdir().expect("a scratch folder");
    std::fs::copy(
        project().join("benches/peers/test_textual.py"),
        folder.path().join("test_textual.py"),
    )
    .expect("a copy");
    let mut pytest = Command::new("pytest");
    pytest
        .arg("--snapshot-update")
        .env("TEXTUAL_APP", app)
        .current_dir(folder.path())
        .stdout(Stdio::null());
    time(|| assert!(pytest.status().expect("pytest is installed").success()))
}
