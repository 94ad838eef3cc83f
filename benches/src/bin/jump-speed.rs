//! What the clock's jumps cost, in idle programs and among many sleeping threads. The argument is
//! the path of another `session-runner`, such as that of the last release, to measure beside this one.

use std::path::PathBuf;

use session_runner_benches::root::Root;
use session_runner_benches::{medians, project, release_binaries};

const CLOCK: &str = "clock = true\ntimeout = 600";
const IDLE_STEPS: usize = 30;
const SLEEPERS: &str = "import sys, threading, time
sleep = time.sleep if sys.argv[1] == 'sleep' else threading.Event().wait
threads = [threading.Thread(target=sleep, args=[(n + 1) / 1000]) for n in range(int(sys.argv[2]))]
for thread in threads: thread.start()
for thread in threads: thread.join()
input('done')";

fn main() {
    let other: PathBuf = std::env::args().nth(1).expect("give the path of another runner").into();
    let runners = [release_binaries().join("session-runner"), other];
    let both = |command: &[&str], keys: &str| {
        runners.each_ref().map(|runner| Root::new(runner, command, CLOCK, "a.keys", keys))
    };
    let script = |path: &str| project().join("tests/programs").join(path).display().to_string();

    println!(
        "| {IDLE_STEPS} idle steps of a second | ours | the other | times faster |\n|---|---|---|---|"
    );
    for (name, command) in [
        ("Bubble Tea", &["with-bubbletea"][..]),
        ("Textual", &["python3", &script("python/with_textual.py")]),
        ("Ink", &["node", "--random-seed=1", &script("node/with-ink.js")]),
    ] {
        let roots = both(command, &"<wait 1s>\n".repeat(IDLE_STEPS));
        let [ours, theirs] = medians(11, || roots.each_ref().map(Root::check));
        println!("| {name} | {ours:.0} ms | {theirs:.0} ms | {:.2} |", theirs / ours);
    }

    println!(
        "\n| Python threads that each | runner | 60 | 600 | times as long |\n|---|---|---|---|---|"
    );
    for (name, way) in [("sleep once", "sleep"), ("wait for an event until a timeout", "wait")] {
        let [few, many] =
            ["60", "600"].map(|count| both(&["python3", "-c", SLEEPERS, way, count], ""));
        for (index, runner) in ["ours", "the other"].into_iter().enumerate() {
            let [few, many] = medians(3, || [few[index].check(), many[index].check()]);
            println!("| {name} | {runner} | {few:.0} ms | {many:.0} ms | {:.1} |", many / few);
        }
    }
}
