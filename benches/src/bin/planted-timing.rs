//! Which planted faults of timing, of events and of state `explore --keys` finds in a minute.
//!
//! The arguments are the number of seeds, and a text that a fault's group and name must have.
//! Whoever tunes the generator gives `tuned`.

use std::path::Path;

use session_runner_benches::release_binaries;
use session_runner_benches::search::explore_keys;

const TIME: &str = "60s";

/// Each has its settings, in which `FAULT` and `PROJECT` are filled in. Every third fault is held out.
const PROGRAMS: [(&str, &str, [&str; 6]); 3] = [
    (
        "Bubble Tea",
        "command = ['planted-backups', 'FAULT']",
        [
            "cancel-while-copying",
            "open-below-filter",
            "start-while-verifying",
            "resize-while-scanning",
            "term-while-copying",
            "remove-below-hidden",
        ],
    ),
    (
        "Textual",
        "command = ['python3', 'PROJECT/tests/programs/python/planted_notes.py', 'FAULT']",
        [
            "delete-while-writing",
            "move-while-loading",
            "save-while-renaming",
            "resize-while-loading",
            "undo-while-purging",
            "preview-below-filter",
        ],
    ),
    (
        "Ink",
        "command = ['node', 'PROJECT/tests/programs/node/planted-chat.js', '{port.api}', 'FAULT']
         forbid = ['NaN']
         services.api.command = ['python3', 'PROJECT/examples/chat/mock.py', '{port.api}']",
        [
            "cancel-while-streaming",
            "death-while-streaming",
            "clear-while-streaming",
            "enter-in-a-burst",
            "spins-after-a-hangup",
            "death-before-a-word",
        ],
    ),
];

fn main() {
    let seeds: usize = std::env::args().nth(1).map_or(1, |it| it.parse().expect("a number"));
    let wanted = std::env::args().nth(2).unwrap_or_default();
    let runner = release_binaries().join("session-runner");
    println!("| group | program | fault | seed | reported |");
    println!("|---|---|---|---|---|");
    for (program, settings, faults) in PROGRAMS {
        let groups = ["tuned", "tuned", "held-out"].into_iter().cycle();
        for (group, fault) in groups.zip(faults).chain([("correct", "none")]) {
            if !format!("{group} {program} {fault}").contains(&wanted) {
                continue;
            }
            let settings = settings.replace("FAULT", fault);
            for seed in 0..seeds {
                let reported = faults_found(&runner, &settings, seed).join(", ");
                println!("| {group} | {program} | {fault} | {seed} | {reported} |");
            }
        }
    }
}

/// Gives their names, since a search may also find a fault of the framework's.
fn faults_found(runner: &Path, settings: &str, seed: usize) -> Vec<String> {
    let settings = format!("edition = 3\nclock = true\n{settings}");
    let report = explore_keys(runner, &settings, &["--time", TIME], seed);
    report.lines().filter_map(|line| line.strip_prefix("fault: ")).map(str::to_owned).collect()
}
