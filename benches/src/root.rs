//! A scratch root with one session, whose check can be timed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::{among_real_programs, peak_memory, time};

/// One session, with its golden.
pub struct Root {
    folder: tempfile::TempDir,
    runner: PathBuf,
}

impl Root {
    pub fn of_keys(runner: &Path, command: &[&str], keys: &str) -> Self {
        Self::new(runner, command, "", "a.keys", keys)
    }

    /// `settings` are more lines of its `session.toml`, whose edition is 2 unless they name one.
    pub fn new(runner: &Path, command: &[&str], settings: &str, file: &str, typed: &str) -> Self {
        let folder = tempfile::tempdir().expect("a scratch folder");
        let sessions = folder.path().join("sessions");
        fs::create_dir(&sessions).expect("a folder");
        fs::write(sessions.join(file), typed).expect("a file");
        let edition = if settings.contains("edition") { "" } else { "edition = 2\n" };
        let config = format!("{edition}command = {command:?}\nscreen = '80x24'\n{settings}");
        fs::write(sessions.join("session.toml"), config).expect("a file");
        let root = Self { folder, runner: runner.to_owned() };
        root.run("always");
        root
    }

    /// How long a check takes, in milliseconds.
    pub fn check(&self) -> f64 {
        self.run("no")
    }

    /// In bytes. The program must be named by its path.
    pub fn peak_memory(&self) -> f64 {
        peak_memory(&self.runner, &[], self.folder.path())
    }

    fn run(&self, update: &str) -> f64 {
        let mut runner = among_real_programs(&self.runner);
        runner.current_dir(self.folder.path()).env("INSTA_UPDATE", update).stdout(Stdio::null());
        time(|| assert!(runner.status().expect("it runs").success()))
    }
}
