//! Which planted faults `explore --keys` finds from nothing, beside Bombadil in the same time.
//!
//! The arguments are the number of seeds, and a text that a fault's group and name must have.
//! Whoever tunes the generator gives `tuned`. With `BOMBADIL` set to its executable, the peer runs too.

use std::path::Path;
use std::process::Stdio;

use session_runner_benches::search::explore_keys;
use session_runner_benches::{among_real_programs, project, release_binaries, time};

/// A longer search begins as a shorter one does, so the first of these that finds a fault counts.
const SESSIONS: [usize; 3] = [30, 100, 300];
/// Every third fault of each program is held out.
const PROGRAMS: [(&str, [&str; 9]); 3] = [
    (
        "planted-tasks",
        [
            "open-filtered-out",
            "backspace-in-bytes",
            "cut-wide-text",
            "popup-in-tiny-window",
            "quit-from-help",
            "delete-from-empty",
            "click-below-list",
            "paste-of-lines",
            "undo-oldest-first",
        ],
    ),
    (
        "planted_stock.py",
        [
            "draw-past-bottom",
            "average-of-none",
            "ctrl-c-in-question",
            "amount-is-no-number",
            "search-wraps-for-ever",
            "batches-of-none",
            "long-name",
            "page-past-the-end",
            "share-of-zero",
        ],
    ),
    (
        "planted-board",
        [
            "move-from-empty-column",
            "row-kept-across-columns",
            "padding-below-zero",
            "backspace-at-start",
            "history-past-oldest",
            "end-counts-bytes",
            "exit-after-saving",
            "column-overflows",
            "timer-after-restore",
        ],
    ),
];

struct Search {
    /// How many steps each reported fault has.
    steps: Vec<usize>,
    sessions: usize,
    seconds: f64,
}

fn main() {
    let seeds: usize = std::env::args().nth(1).map_or(1, |it| it.parse().expect("a number"));
    let wanted = std::env::args().nth(2).unwrap_or_default();
    let runner = release_binaries().join("session-runner");
    println!(
        "| group | program | fault | found, of {seeds} | sessions, worst | reported, worst | steps, worst | seconds, worst | Bombadil |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for (program, faults) in PROGRAMS {
        let groups = ["tuned", "tuned", "held-out"].into_iter().cycle();
        for (group, fault) in groups.zip(faults).chain([("correct", "none")]) {
            if !format!("{group} {program} {fault}").contains(&wanted) {
                continue;
            }
            let command = command_of(program, fault);
            let searches: Vec<Search> = (0..seeds)
                .map(|seed| shortest_search(&runner, &command, seed, group == "correct"))
                .collect();
            let found = searches.iter().filter(|it| !it.steps.is_empty()).count();
            let reported = searches.iter().map(|it| it.steps.len()).max().unwrap_or(0);
            let steps = searches.iter().flat_map(|it| &it.steps).max().unwrap_or(&0);
            let sessions = searches.iter().map(|it| it.sessions).max().unwrap_or(0);
            let seconds = searches.iter().map(|it| it.seconds).fold(0.0, f64::max);
            let peer = std::env::var("BOMBADIL")
                .map_or("", |peer| with_bombadil(&peer, &command, seconds));
            println!(
                "| {group} | {program} | {fault} | {found} | {sessions} | {reported} | {steps} | {seconds:.0} | {peer} |"
            );
        }
    }
}

fn command_of(program: &str, fault: &str) -> Vec<String> {
    let script = project().join("tests/programs/python").join(program).display().to_string();
    let words = if program.ends_with(".py") {
        vec!["python3", &script, fault]
    } else {
        vec![program, fault]
    };
    words.into_iter().map(str::to_owned).collect()
}

fn shortest_search(runner: &Path, command: &[String], seed: usize, is_correct: bool) -> Search {
    let [shorter @ .., longest] = SESSIONS;
    let mut searches =
        shorter.into_iter().filter(|_| !is_correct).map(|it| search(runner, command, seed, it));
    searches
        .find(|it| !it.steps.is_empty())
        .unwrap_or_else(|| search(runner, command, seed, longest))
}

fn search(runner: &Path, command: &[String], seed: usize, sessions: usize) -> Search {
    let settings = format!("edition = 2\nclock = true\npause = '100ms'\ncommand = {command:?}");
    let options = ["--runs", &sessions.to_string()];
    let mut report = String::new();
    let seconds = time(|| report = explore_keys(runner, &settings, &options, seed)) / 1000.0;
    let faults = report.split("fault: ").skip(1);
    let steps =
        faults.map(|fault| fault.lines().skip(1).take_while(|line| line.contains(" │ `")).count());
    Search { steps: steps.collect(), sessions, seconds }
}

/// With its default actions and properties. It stops when the program quits, and is then started again.
fn with_bombadil(executable: &str, command: &[String], seconds: f64) -> &'static str {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let mut left = seconds;
    while left > 0.0 {
        let mut peer = among_real_programs("timeout");
        peer.current_dir(&folder).env("TMPDIR", folder.path());
        peer.env("TERM", "xterm-256color").env("LANG", "C.UTF-8");
        peer.args([
            "--signal=KILL",
            &format!("{:.0}", left + 10.0),
            executable,
            "terminal",
            "test",
        ]);
        peer.args(["--exit-on-violation", &format!("--time-limit={:.0}s", left.ceil()), "--"]);
        peer.args(command).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut status = None;
        left -= time(|| status = peer.status().expect("the peer runs").code()) / 1000.0;
        match status {
            Some(0) => {}
            None | Some(137) => return "hung itself",
            Some(_) => return "a fault",
        }
    }
    "nothing"
}
