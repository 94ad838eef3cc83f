//! How the pictures of a session and `diff` grow with their job, each beside a floor.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use session_runner_benches::{PATH, among_real_programs, medians, project, release_binaries, time};

const ROUNDS: usize = 3;
/// A table that scrolls, so that most frames are new.
const KEYS: [&str; 5] = ["<Down>", "<Enter>", "<PageDown>", "<Down*3>", "<PageUp>"];

fn main() {
    let runner = release_binaries().join("session-runner");
    println!(
        "| program | steps | format | ms | peak MB | kB | times as long as the text |\n|---|---|---|---|---|---|---|"
    );
    let stock = project().join("tests/programs/python/stock_with_textual.py");
    let programs = [
        ("Textual", format!("['python3', {stock:?}]"), [20, 200]),
        (
            "less",
            "['sh', '-c', 'seq -f \"row %g of a long file\" 99999 | less']".into(),
            [1000, 10_000],
        ),
    ];
    for (name, command, lengths) in programs {
        lengths.into_iter().for_each(|steps| draw(&runner, name, &command, steps));
    }
    println!(
        "\n| goldens, all changed | format | ms | peak MB | kB | times as long as git diff |\n|---|---|---|---|---|---|"
    );
    [30, 300, 3000].into_iter().for_each(|goldens| compare(&runner, goldens));
}

fn draw(runner: &Path, name: &str, command: &str, steps: usize) {
    let root = tempfile::tempdir().expect("a scratch folder");
    let keys: String = KEYS.iter().cycle().take(steps).flat_map(|key| [key, "\n"]).collect();
    write(root.path(), "sessions/a.keys", &keys);
    write(root.path(), "sessions/session.toml", &format!("command = {command}\nclock = true"));
    let [floor, ..] = measure(runner, &["show", "a"], root.path());
    for format in ["svg", "cast"] {
        let [ms, peak, size] = measure(runner, &["show", "a", "--format", format], root.path());
        println!(
            "| {name} | {steps} | {format} | {ms:.0} | {peak:.0} | {size:.0} | {:.2} |",
            ms / floor
        );
    }
}

/// Each golden changes in a way of its own, so none is passed over as alike.
fn compare(runner: &Path, goldens: usize) {
    let root = tempfile::tempdir().expect("a scratch folder");
    let golden = project().join("tests/programs/snapshots/long/textual-stock.snap");
    let golden = fs::read_to_string(golden).expect("the golden is there");
    write(root.path(), "sessions/session.toml", "");
    let write_all = |title_of: fn(usize) -> String| {
        for number in 0..goldens {
            let text = golden.replace("in stock", &title_of(number));
            write(root.path(), &format!("snapshots/{number}.snap"), &text);
        }
    };
    write_all(|number| format!("a{number:07}"));
    let script = "git init -q && git add . && git -c gc.auto=0 -c user.name=a -c user.email=a@b commit -qm a";
    let mut commit = Command::new("sh");
    assert!(commit.args(["-c", script]).current_dir(&root).status().expect("git runs").success());
    write_all(|number| format!("b{number:07}"));
    let [floor, ..] = measure("git".as_ref(), &["diff"], root.path());
    for options in [&[][..], &["--format", "markdown"], &["--format", "html"]] {
        let [ms, peak, size] = measure(runner, &[&["diff"], options].concat(), root.path());
        let format = options.last().unwrap_or(&"text");
        println!("| {goldens} | {format} | {ms:.0} | {peak:.0} | {size:.0} | {:.1} |", ms / floor);
    }
}

/// Gives the milliseconds, the peak in MB by GNU time, and the size of the output in kB.
fn measure(program: &Path, args: &[&str], folder: &Path) -> [f64; 3] {
    std::sync::LazyLock::force(&PATH);
    medians(ROUNDS, || {
        let mut command = among_real_programs("time");
        command.args(["-f", "%M"]).arg(program).args(args).current_dir(folder).stdin(Stdio::null());
        let mut output = None;
        let ms = time(|| output = command.output().ok());
        let output = output.expect("GNU time is installed");
        let report = String::from_utf8_lossy(&output.stderr);
        assert!(!output.stdout.is_empty(), "{report}");
        let peak: f64 = report.lines().last().and_then(|it| it.parse().ok()).expect("the peak");
        [ms, peak / 1000.0, output.stdout.len() as f64 / 1000.0]
    })
}

fn write(root: &Path, name: &str, text: &str) {
    let path = root.join(name);
    fs::create_dir_all(path.parent().expect("a folder")).expect("a folder");
    fs::write(path, text).expect("a file");
}
