//! The cost of a key with its frame: in a file and in code, beside tui-test and a bare pty, under ticks, and in long sessions.

use std::fs::File;
use std::io::{Read, Write};
use std::time::Duration;

use session_runner::Terminal;
use session_runner_benches::root::Root;
use session_runner_benches::subjects::{SUBJECTS, Subject};
use session_runner_benches::{
    PATH, among_real_programs, bare, medians, project, release_binaries, time,
};

const OUR_KEYS: usize = 2000;
/// tui-test is too slow for more.
const THEIR_KEYS: usize = 60;
const TICKING_FRAMES: usize = 10;

fn main() {
    let runner = release_binaries().join("session-runner");
    println!(
        "| program | in a file | in code | bare pty | times the floor | tui-test | times faster |"
    );
    println!("|---|---|---|---|---|---|---|");
    for subject in &SUBJECTS {
        let there_and_back = subject.keys.map(|(key, _)| format!("<{key}>\n")).concat();
        let [none, many] = [0, OUR_KEYS / 2]
            .map(|times| Root::of_keys(&runner, subject.command, &there_and_back.repeat(times)));
        let [ours, in_code, floor, theirs] = medians(5, || {
            let ours = (many.check() - none.check()) / OUR_KEYS as f64;
            let in_code = (in_code(subject, OUR_KEYS) - in_code(subject, 0)) / OUR_KEYS as f64;
            [
                ours,
                in_code,
                on_bare_pty(subject).expect("the terminal works"),
                subject.key_in_python("press.py", THEIR_KEYS, "text"),
            ]
        });
        let (name, of_floor, faster) = (subject.name, ours / floor, theirs / ours);
        println!(
            "| {name} | {ours:.3} ms | {in_code:.3} ms | {floor:.3} ms | {of_floor:.1} | {theirs:.1} ms | {faster:.0} |"
        );
    }

    println!("\n| program | its tick | ticks a frame |\n|---|---|---|");
    let curses = project().join("tests/programs/python/with_curses.py").display().to_string();
    let ticking: [(&str, &[&str], f64); 3] = [
        ("ratatui, `poll` with a timeout", &["with-ratatui", "poll"], 250.0),
        ("ratatui, a thread that ticks", &["with-ratatui", "thread"], 250.0),
        ("curses, `timeout`", &["python3", &curses, "100"], 100.0),
    ];
    for (name, command, tick) in ticking {
        let [none, many] = [0, TICKING_FRAMES / 2]
            .map(|times| Root::of_keys(&runner, command, &"<Down>\n<Up>\n".repeat(times)));
        let [frame] = medians(3, || [(many.check() - none.check()) / TICKING_FRAMES as f64]);
        println!("| {name} | {tick} ms | {:.1} |", frame / tick);
    }

    println!("\n| job | time | peak memory |\n|---|---|---|");
    for steps in [1_000, 10_000] {
        let menu = project().join("target/programs/debug/with-dialoguer").display().to_string();
        say_cost(&Root::of_keys(&runner, &[&menu], &"<Down>\n".repeat(steps)), steps, "steps");
    }
    for lines in [10_000, 100_000] {
        let root = Root::new(&runner, &["seq", &lines.to_string()], "", "a.in", "");
        say_cost(&root, lines, "lines of scrollback");
    }
}

/// Milliseconds for a whole test of so many keys.
fn in_code(subject: &Subject, keys: usize) -> f64 {
    let names = subject.keys.map(|(key, _)| format!("<{key}>"));
    let program = Terminal::command(subject.command).env("PATH", &PATH).max_steps(keys);
    time(|| {
        let mut terminal = program.start();
        names.iter().cycle().take(keys).for_each(|name| _ = terminal.press(name));
        assert!(terminal.screen().contains(subject.keys[1].1));
    })
}

/// Milliseconds a key, for a driver that knows each reply and only reads it.
fn on_bare_pty(subject: &Subject) -> std::io::Result<f64> {
    let mut command = among_real_programs(subject.command[0]);
    command.args(&subject.command[1..]).env("TERM", "xterm-256color");
    let (mut child, mut terminal) = bare::start(command)?;
    reply_to("", &mut terminal)?;
    let [there, back] = subject.bytes;
    let turns = [(there, reply_to(there, &mut terminal)?), (back, reply_to(back, &mut terminal)?)];

    let mut buffer = [0; 4096];
    let mut press_all = || -> std::io::Result<()> {
        for (key, reply) in turns.iter().cycle().take(OUR_KEYS) {
            terminal.write_all(key.as_bytes())?;
            let mut received: Vec<u8> = Vec::new();
            while !received.ends_with(reply) {
                let length = terminal.read(&mut buffer)?;
                received.extend(&buffer[..length]);
            }
        }
        Ok(())
    };
    let time = time(|| press_all().expect("each reply comes"));
    child.kill()?;
    child.wait()?;
    Ok(time / OUR_KEYS as f64)
}

/// Presses `key`, and reads what has come after ample time.
fn reply_to(key: &str, terminal: &mut File) -> std::io::Result<Vec<u8>> {
    terminal.write_all(key.as_bytes())?;
    std::thread::sleep(Duration::from_millis(300));
    let mut reply = vec![0; 4096];
    let length = terminal.read(&mut reply)?;
    reply.truncate(length);
    Ok(reply)
}

fn say_cost(root: &Root, amount: usize, unit: &str) {
    let [time] = medians(5, || [root.check()]);
    println!("| {amount} {unit} | {time:.0} ms | {:.0} MB |", root.peak_memory() / 1e6);
}
