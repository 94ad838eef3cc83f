//! How many steps `explore --keys` takes in half a minute, beside another `session-runner`.
//!
//! The arguments are the path of that one, and the number of seeds. The runner of commit 5ae51ea does
//! not count its steps, so build it with `benches/peers/count-steps.patch`.

use std::path::{Path, PathBuf};

use session_runner_benches::release_binaries;
use session_runner_benches::search::explore_keys;

const PROGRAMS: [(&str, &str); 3] = [
    ("Bubble Tea", "['planted-backups']"),
    ("Textual", "['python3', 'PROJECT/tests/programs/python/planted_notes.py']"),
    ("Ink", "['node', 'PROJECT/tests/programs/node/with-ink.js']"),
];

fn main() {
    let other: PathBuf = std::env::args().nth(1).expect("give the path of another runner").into();
    let seeds: usize = std::env::args().nth(2).map_or(1, |it| it.parse().expect("a number"));
    let runners = [release_binaries().join("session-runner"), other];
    println!("| program | seed | steps | by the other | times as many |");
    println!("|---|---|---|---|---|");
    for (program, command) in PROGRAMS {
        for seed in 0..seeds {
            // Side by side, so that both meet the same conditions.
            let [ours, theirs] = std::thread::scope(|scope| {
                let searches =
                    runners.each_ref().map(|it| scope.spawn(|| steps(it, command, seed)));
                searches.map(|search| search.join().expect("the search ends"))
            });
            println!("| {program} | {seed} | {ours} | {theirs} | {:.1} |", ours / theirs);
        }
    }
}

fn steps(runner: &Path, command: &str, seed: usize) -> f64 {
    let settings = format!("edition = 2\nclock = true\ncommand = {command}");
    let printed = explore_keys(runner, &settings, &["--time", "30s", "-j1"], seed);
    let counts = printed.lines().filter_map(|line| match line.strip_prefix("Tried ") {
        Some(summary) => summary.split(" of ").nth(1)?.split(" steps").next(),
        None => line.strip_prefix("steps: "),
    });
    counts.filter_map(|count| count.replace(',', "").parse::<f64>().ok()).sum()
}
