//! Holds the editions side by side on the long sessions of real programs: the size of each golden,
//! and what a renamed title does to it and to the report.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use session_runner_benches::{among_real_programs, project, release_binaries};

/// A session, a file of its root, and a text in that file with what renames the title.
/// The title of a compiled program is renamed by a filter.
const RENAMINGS: [(&str, &str, &str, &str); 5] = [
    ("textual-sender", "python/with_textual.py", "Sender", "Postman"),
    ("textual-stock", "python/stock_with_textual.py", "in stock", "in storage"),
    ("whiptail", SETTINGS, "Packages", "Software"),
    ("nano", SETTINGS, "'nano N.N'", "'pico N.N'"),
    (
        "ratatui",
        SETTINGS,
        "\"poll\"]",
        "\"poll\"]\nfilters = [{ pattern = 'Fruit', replace = 'Snack' }]",
    ),
];
const SETTINGS: &str = "sessions/long/session.toml";

/// A copy of `tests/programs`, with the goldens of one edition.
struct Copy {
    folder: tempfile::TempDir,
    runner: PathBuf,
}

impl Copy {
    fn new(runner: &Path, edition: u8) -> Self {
        let folder = tempfile::tempdir().expect("a scratch folder");
        let mut cp = Command::new("cp");
        cp.args(["-R", "sessions", "python"]).arg(folder.path());
        assert!(
            cp.current_dir(project().join("tests/programs")).status().expect("cp runs").success()
        );
        let copy = Self { folder, runner: runner.to_owned() };
        copy.edit("sessions/session.toml", "edition = 2", &format!("edition = {edition}"));
        copy.check("long/", "always");
        copy
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.path().join(file)).expect("the file is there")
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        assert!(self.read(file).contains(old), "{file} lacks {old}");
        fs::write(self.folder.path().join(file), self.read(file).replace(old, new))
            .expect("a file");
    }

    /// Gives the report.
    fn check(&self, filter: &str, update: &str) -> String {
        let mut runner = among_real_programs(&self.runner);
        runner.arg(filter).current_dir(self.folder.path()).env("INSTA_UPDATE", update);
        String::from_utf8_lossy(&runner.output().expect("it runs").stdout).into()
    }

    /// How many lines of the golden change, and how many the report has.
    fn rename(&self, (session, file, old, new): (&str, &str, &str, &str)) -> [usize; 2] {
        self.edit(file, old, new);
        let report = self.check(&format!("long/{session}"), "new");
        let [before, after] =
            ["snap", "snap.new"].map(|end| self.read(&format!("snapshots/long/{session}.{end}")));
        assert_eq!(before.lines().count(), after.lines().count());
        let changed = before.lines().zip(after.lines()).filter(|(before, after)| before != after);
        [changed.count(), report.lines().count()]
    }
}

fn main() {
    let runner = release_binaries().join("session-runner");
    let copies = [1, 2].map(|edition| Copy::new(&runner, edition));
    let goldens = fs::read_dir(copies[0].folder.path().join("snapshots/long")).expect("goldens");
    let mut files: Vec<String> =
        goldens.flatten().map(|file| file.file_name().to_string_lossy().into()).collect();
    files.sort();
    println!("| golden | bytes in edition 1 | in edition 2 | ratio |\n|---|---|---|---|");
    for file in files {
        let [first, second] =
            copies.each_ref().map(|copy| copy.read(&format!("snapshots/long/{file}")).len());
        println!("| {file} | {first} | {second} | {:.2} |", second as f64 / first as f64);
    }

    println!(
        "\n| a title renamed | lines changed, edition 1 | edition 2 | lines of the report, edition 1 | edition 2 |"
    );
    println!("|---|---|---|---|---|");
    for renaming in RENAMINGS {
        let [first, second] = copies.each_ref().map(|copy| copy.rename(renaming));
        println!(
            "| {} | {} | {} | {} | {} |",
            renaming.0, first[0], second[0], first[1], second[1]
        );
    }
}
