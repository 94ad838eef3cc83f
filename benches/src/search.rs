//! One search of keys, from no session, in a scratch root.

use std::fs;
use std::path::Path;

use crate::{among_real_programs, project};

/// Gives all that the runner has printed. `PROJECT` in `settings` stands for this checkout.
pub fn explore_keys(runner: &Path, settings: &str, options: &[&str], seed: usize) -> String {
    let root = tempfile::tempdir().expect("a scratch folder");
    fs::create_dir(root.path().join("sessions")).expect("a folder");
    let settings = settings.replace("PROJECT", &project().display().to_string());
    fs::write(root.path().join("sessions/session.toml"), settings).expect("a file");
    let mut explore = among_real_programs(runner);
    explore.current_dir(&root).args(["explore", "--keys", "--seed", &seed.to_string()]);
    let output = explore.args(options).output().expect("it runs");
    let printed = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    assert!(printed.contains("Tried "), "{printed}");
    printed
}
