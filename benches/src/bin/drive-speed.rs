//! The cost of driving a live program: a key from Python beside tui-test, `press` beside the start of
//! the binary, and the memory of a long dialogue.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use session_runner_benches::subjects::{SUBJECTS, Subject};
use session_runner_benches::{among_real_programs, medians, release_binaries, time};

const OUR_KEYS: usize = 2000;
/// tui-test is too slow for more.
const KEYS_WITH_A_TEXT: usize = 200;
const KEYS_WITH_IDLE_WAITS: usize = 10;
const COMMANDS: usize = 200;
const LONG_DIALOGUE: usize = 10_000;

fn main() {
    let runner = release_binaries().join("session-runner");
    println!(
        "| program | a key | and the screen | tui-test | times faster | with the screen | idle wait | times faster |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for subject in &SUBJECTS {
        let [ours, read, theirs, idle] = medians(5, || {
            [
                subject.key_in_python("press_live.py", OUR_KEYS, "press"),
                subject.key_in_python("press_live.py", OUR_KEYS, "read"),
                subject.key_in_python("press.py", KEYS_WITH_A_TEXT, "text"),
                subject.key_in_python("press.py", KEYS_WITH_IDLE_WAITS, "idle"),
            ]
        });
        let (name, [faster, when_read, than_idle]) =
            (subject.name, [theirs / ours, theirs / read, idle / ours]);
        println!(
            "| {name} | {ours:.2} ms | {read:.2} ms | {theirs:.1} ms | {faster:.1} | {when_read:.1} | {idle:.0} ms | {than_idle:.0} |"
        );
    }

    println!("\n| program | `press` | `--version` | times as long |\n|---|---|---|---|");
    for subject in &SUBJECTS {
        let [press, version] = from_a_shell(&runner, subject);
        println!("| {} | {press:.2} ms | {version:.2} ms | {:.2} |", subject.name, press / version);
    }

    println!("\n| {LONG_DIALOGUE} steps of | peak memory |\n|---|---|");
    let textual = ["python3", "python/form_with_textual.py"];
    for (name, command, keys) in [
        ("less", SUBJECTS[2].command, ["<Down>", "<Up>"]),
        ("Textual", &textual, ["<Tab>", "<S-Tab>"]),
    ] {
        println!("| {name} | {:.1} MB |", peak_of_a_dialogue(&runner, command, keys) / 1e6);
    }
}

/// Gives the milliseconds for one `press`, and for one `--version`.
fn from_a_shell(runner: &Path, subject: &Subject) -> [f64; 2] {
    let run = |words: &[&str]| {
        let status = among_real_programs(runner).args(words).stdout(Stdio::null()).status();
        assert!(status.expect("the runner starts").success());
    };
    let keys = subject.keys.map(|(key, _)| format!("<{key}>"));
    run(&[&["start", "--name", "bench", "--"], subject.command].concat());
    let times = medians(5, || {
        let keys = || keys.iter().cycle().take(COMMANDS);
        [
            time(|| keys().for_each(|key| run(&["press", "--name", "bench", key]))),
            time(|| keys().for_each(|_| run(&["--version"]))),
        ]
    });
    run(&["stop", "--name", "bench"]);
    times.map(|time| time / COMMANDS as f64)
}

/// Gives the peak of the driver alone, in bytes.
fn peak_of_a_dialogue(runner: &Path, command: &[&str], keys: [&str; 2]) -> f64 {
    let mut driver = among_real_programs(runner);
    let driver = driver.arg("drive").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut driver = driver.expect("the runner starts");
    let mut requests = driver.stdin.take().expect("a pipe");
    let mut answers = BufReader::new(driver.stdout.take().expect("a pipe")).lines();
    let start = format!(r#"{{"op": "start", "command": {command:?}}}"#);
    let steps = keys.iter().cycle().map(|key| format!(r#"{{"op": "press", "keys": "{key}"}}"#));
    for request in [start].into_iter().chain(steps.take(LONG_DIALOGUE)) {
        writeln!(requests, "{request}").expect("the driver reads");
        let answer = answers.next().expect("an answer").expect("a line");
        assert!(answer.starts_with(r#"{"ok":true"#), "{answer}");
    }
    let status = std::fs::read_to_string(format!("/proc/{}/status", driver.id())).expect("Linux");
    drop(requests);
    driver.wait().expect("the driver ends");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    1024.0 * peak.expect("a peak").trim().parse::<f64>().expect("a number")
}
