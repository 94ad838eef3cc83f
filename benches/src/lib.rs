//! What the benchmarks share: timing, and the release binaries.

pub mod bare;
pub mod root;
pub mod search;
pub mod subjects;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Instant;

/// How long `work` takes, in milliseconds.
pub fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    let result = std::hint::black_box(work());
    let elapsed = started.elapsed();
    drop(result);
    elapsed.as_secs_f64() * 1000.0
}

/// The median of each of several measures, taken in turn so that all meet the same conditions.
pub fn medians<const N: usize>(rounds: usize, mut measure: impl FnMut() -> [f64; N]) -> [f64; N] {
    let rounds: Vec<[f64; N]> = (0..rounds).map(|_| measure()).collect();
    std::array::from_fn(|index| {
        let mut values: Vec<f64> = rounds.iter().map(|round| round[index]).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    })
}

/// The checkout that holds this package.
pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("benches/ is in the project")
}

/// Builds the project's binaries and the tests' fixture for release, and returns their folder.
pub fn release_binaries() -> PathBuf {
    let target = project().join("target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--release", "--quiet", "--bins", "--example=fixture", "--target-dir"])
        .arg(&target)
        .current_dir(project());
    assert!(cargo.status().expect("cargo runs").success(), "the release build failed");
    target.join("release")
}

/// It has the programs of `tests/programs`, which are installed when it is first read.
pub static PATH: LazyLock<String> = LazyLock::new(|| {
    let mut install = Command::new(project().join(".ci/programs"));
    let output = install.args(["printenv", "PATH"]).output().expect("the script runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
});

/// A command that runs in `tests/programs`, with its programs installed and on `PATH`.
pub fn among_real_programs(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env("PATH", &*PATH).current_dir(project().join("tests/programs"));
    command
}

/// The peak memory of a command in bytes, by GNU time: a direct child would inherit our own peak.
pub fn peak_memory(program: &Path, args: &[&str], folder: &Path) -> f64 {
    let mut time = Command::new("time");
    time.args(["-f", "%M"]).arg(program).args(args).current_dir(folder);
    let output = time.stdout(std::process::Stdio::null()).output().expect("GNU time is installed");
    let report = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{report}");
    1024.0 * report.trim().parse::<f64>().expect("time prints the peak")
}
