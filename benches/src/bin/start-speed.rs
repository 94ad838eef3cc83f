//! What the start of a program costs under the clock in edition 3. The argument is the path of
//! another `session-runner`, such as that of the last release, which is measured in edition 2.

use std::path::PathBuf;

use session_runner_benches::root::Root;
use session_runner_benches::{medians, project, release_binaries};

const SETTINGS: &str = "clock = true\npause = '0s'\nsandbox = true";

fn main() {
    let other: PathBuf = std::env::args().nth(1).expect("give the path of another runner").into();
    let runners = [(release_binaries().join("session-runner"), 3), (other, 2)];
    let script = |path: &str| project().join("tests/programs").join(path).display().to_string();
    let (textual, ink) = (script("python/with_textual.py"), script("node/with-ink.js"));
    // A shell that forks has the tracer stop every `stat` of its children.
    let after_a_fork = ["sh", "-c", "/bin/true; exec \"$@\"", "sh"];
    println!("| the start of | ours | the other | times as long |\n|---|---|---|---|");
    for (name, command) in [
        ("Python", vec!["python3", "-c", "input()"]),
        ("Python with Textual", vec!["python3", &textual]),
        ("Node", vec!["node", "-e", "process.stdin.resume()"]),
        ("Node with Ink", vec!["node", &ink]),
        ("Go with Bubble Tea", vec!["with-bubbletea"]),
        ("Textual, after a fork", [&after_a_fork[..], &["python3", &textual]].concat()),
        ("Ink, after a fork", [&after_a_fork[..], &["node", &ink]].concat()),
    ] {
        let roots = runners.each_ref().map(|(runner, edition)| {
            Root::new(runner, &command, &format!("edition = {edition}\n{SETTINGS}"), "a.keys", "")
        });
        let [ours, theirs] = medians(31, || roots.each_ref().map(Root::check));
        println!("| {name} | {ours:.1} ms | {theirs:.1} ms | {:.2} |", ours / theirs);
    }
}
