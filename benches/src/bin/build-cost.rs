//! What depending on this crate adds to a user's first `cargo test`, beside trycmd.

use std::fs;
use std::path::Path;
use std::process::Command;

use session_runner_benches::project;

const ROUNDS: usize = 3;

fn main() {
    let path = format!("path = {:?}, default-features = false", project());
    let our_test = "session_runner::Runner::default().check();";
    let ours =
        User::new(&format!("session-runner = {{ {path}, features = ['screen'] }}"), our_test);
    let theirs = User::new("trycmd = '1.2'", "trycmd::TestCases::new().case(\"*.toml\");");

    println!("| session-runner | trycmd | times trycmd |\n|---|---|---|");
    for _ in 0..ROUNDS {
        let [ours, theirs] = [&ours, &theirs].map(User::processor_seconds);
        println!("| {ours:.0} s | {theirs:.0} s | {:.2} |", ours / theirs);
    }
}

/// An empty package with one dev-dependency, and one test that calls it.
struct User {
    folder: tempfile::TempDir,
}

impl User {
    fn new(dependency: &str, test: &str) -> Self {
        let folder = tempfile::tempdir().expect("a scratch folder");
        let package = "[package]\nname = 'user'\nedition = '2024'\n[lib]\npath = 'lib.rs'";
        let manifest = format!("{package}\n[dev-dependencies]\n{dependency}\n");
        fs::write(folder.path().join("Cargo.toml"), manifest).expect("a file");
        fs::write(folder.path().join("lib.rs"), format!("#[test]\nfn calls() {{ {test} }}\n"))
            .expect("a file");
        succeed(Command::new(env!("CARGO")).arg("fetch"), folder.path());
        Self { folder }
    }

    /// Of a build from nothing, by GNU time.
    fn processor_seconds(&self) -> f64 {
        let target = tempfile::tempdir().expect("a scratch folder");
        let mut build = Command::new("time");
        build.args(["-f", "%U %S", env!("CARGO"), "test", "--no-run", "--quiet", "--offline"]);
        // Cargo would build a path dependency incrementally, unlike one from a registry or git.
        build.env("CARGO_TARGET_DIR", target.path()).env("CARGO_INCREMENTAL", "0");
        let report = succeed(&mut build, self.folder.path());
        report.split_whitespace().map(|part| part.parse::<f64>().expect("only the times")).sum()
    }
}

/// Returns what the command wrote to stderr.
fn succeed(command: &mut Command, folder: &Path) -> String {
    let output = command.current_dir(folder).output().expect("it runs");
    let report = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{report}");
    report
}
