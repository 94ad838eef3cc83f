//! `session-runner` on large corpora, beside a floor, insta's macro and trycmd.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use session_runner::maze::{self, Rng};
use session_runner_benches::{medians, peak_memory, release_binaries, time};

const PEER_LIMIT: usize = 10_000;

fn main() {
    // A peer runs in a child, so that its printing and its global state stay out of the way.
    let args: Vec<String> = std::env::args().collect();
    match args.iter().map(String::as_str).collect::<Vec<&str>>()[1..] {
        ["insta", count] => return with_insta(count.parse().expect("a count")),
        ["trycmd", maze] => {
            return trycmd::TestCases::new()
                .register_bin("maze", Path::new(maze))
                .case("trycmd/*.toml")
                .run();
        }
        _ => {}
    }
    let binaries = release_binaries();
    println!(
        "| sessions | session-runner | floor | times the floor | peak memory | insta's macro | trycmd |"
    );
    println!("|---|---|---|---|---|---|---|");
    let mut failing = String::new();
    for count in [1_000, 10_000, 100_000] {
        let corpus = Corpus::new(&binaries, (0..count).map(|index| varied_session(index as u64)));
        let [ours, floor] = medians(if count > PEER_LIMIT { 7 } else { 21 }, || {
            [corpus.check("no", 0), corpus.floor()]
        });
        let memory = peak_memory(&corpus.runner, &[], corpus.root()) / 1e6;
        let peers = match count <= PEER_LIMIT {
            true => corpus
                .peers(&binaries)
                .map(|peer| format!("{peer:.0} ms ({:.0} times ours)", peer / ours))
                .join(" | "),
            false => "not run | not run".into(),
        };
        println!(
            "| {count} | {ours:.1} ms | {floor:.1} ms | {:.2} | {memory:.0} MB | {peers} |",
            ours / floor
        );
        if count == PEER_LIMIT {
            failing +=
                &corpus.failing_row("10,000 sessions, one message changed", "choice>", "select>");
            failing +=
                &corpus.failing_row("10,000 sessions, every picture changed too", "#  #", "# ##");
        }
    }
    for lines in [5_000, 50_000] {
        let corpus =
            Corpus::new(&binaries, ["5\n2\nrl\nx\n".repeat(lines / 4) + "6\n"].into_iter());
        failing += &corpus.failing_row(
            &format!("one session of {lines} lines, its last line changed"),
            "Bye.",
            "Ciao.",
        );
        failing += &corpus.failing_row(
            &format!("one session of {lines} lines, changed throughout"),
            "choice>",
            "select>",
        );
    }
    println!("\n| run | passing | failing | ratio |\n|---|---|---|---|\n{failing}");
}

/// Some turns of the game: new mazes, walks, ways and mistakes.
fn varied_session(seed: u64) -> String {
    let mut rng = Rng::new(seed * 7919);
    let mut turn = |_| match rng.below(7) {
        0 => format!("1\n{}\n{}\n{}\n", 3 + rng.below(8), 3 + rng.below(13), rng.below(1_000_000)),
        1 | 2 => format!(
            "2\n{}\n",
            (0..=rng.below(8)).map(|_| ['u', 'd', 'l', 'r'][rng.below(4)]).collect::<String>()
        ),
        6 => "what\n".into(),
        choice => format!("{choice}\n"),
    };
    (0..3 + seed % 8).map(&mut turn).collect::<String>() + "6\n"
}

struct Corpus {
    folder: tempfile::TempDir,
    runner: PathBuf,
    /// The `.in` and `.snap` file of each session.
    files: Vec<[PathBuf; 2]>,
}

impl Corpus {
    fn new(binaries: &Path, sessions: impl Iterator<Item = String>) -> Self {
        let folder = tempfile::tempdir().expect("a scratch folder");
        let path = |below: String| folder.path().join(below);
        fs::create_dir(path("sessions".into())).expect("a folder");
        write(path("sessions/session.toml".into()), "edition = 2\nprogram = \"maze\"\n");
        let files = sessions.enumerate().map(|(index, typed)| {
            let files = [
                path(format!("sessions/s{index:06}.in")),
                path(format!("snapshots/s{index:06}.snap")),
            ];
            write(&files[0], typed);
            files
        });
        let corpus =
            Self { files: files.collect(), runner: binaries.join("session-runner"), folder };
        corpus.check("always", 0);
        corpus
    }

    fn root(&self) -> &Path {
        self.folder.path()
    }

    fn run(&self, command: &mut Command, update: &str, status: i32) -> f64 {
        command
            .current_dir(self.root())
            .env("INSTA_UPDATE", update)
            .env("INSTA_WORKSPACE_ROOT", self.root());
        command.stdout(Stdio::null()).stderr(Stdio::null());
        time(|| assert_eq!(command.status().expect("it runs").code(), Some(status), "{command:?}"))
    }

    fn check(&self, update: &str, status: i32) -> f64 {
        self.run(&mut Command::new(&self.runner), update, status)
    }

    /// One thread that knows every path and only reads the files.
    fn floor(&self) -> f64 {
        time(|| {
            self.files
                .as_flattened()
                .iter()
                .map(|file| fs::read(file).expect("it is there").len())
                .sum::<usize>()
        })
    }

    /// The times of insta's macro and of trycmd.
    fn peers(&self, binaries: &Path) -> [f64; 2] {
        fs::create_dir(self.root().join("trycmd")).expect("a folder");
        for (index, [typed, golden]) in self.files.iter().enumerate() {
            let case =
                |extension: &str| self.root().join(format!("trycmd/s{index:06}.{extension}"));
            write(case("toml"), "bin.name = \"maze\"\n");
            write(case("stdin"), read(typed));
            write(case("stdout"), read(golden).splitn(3, "---\n").nth(2).expect("a header"));
        }
        let count = self.files.len().to_string();
        let maze = binaries.join("maze").display().to_string();
        let child = |args: [&str; 2]| {
            self.run(Command::new(std::env::current_exe().expect("a path")).args(args), "no", 0)
        };
        [child(["insta", &count]), medians(3, || [child(["trycmd", &maze])])[0]]
    }

    /// Times a run in which every golden has `to` for `from`, with no pending files written.
    fn failing_row(&self, what: &str, from: &str, to: &str) -> String {
        let [passing] = medians(7, || [self.check("no", 0)]);
        self.files.iter().for_each(|[_, golden]| write(golden, read(golden).replace(from, to)));
        let [failing] = medians(7, || [self.check("no", 1)]);
        self.check("always", 0);
        format!("| {what} | {passing:.0} ms | {failing:.0} ms | {:.1} |\n", failing / passing)
    }
}

/// What a user of insta alone would write: a loop that plays each file in memory and asserts.
fn with_insta(count: usize) {
    /// Output and echo share one screen.
    struct Screen<'a>(&'a std::cell::RefCell<Vec<u8>>);
    impl std::io::Write for Screen<'_> {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.borrow_mut().write(bytes)
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let snapshots = std::env::current_dir().expect("a folder").join("snapshots");
    insta::with_settings!({ snapshot_path => snapshots, prepend_module_to_snapshot => false }, {
            for name in (0..count).map(|index| format!("s{index:06}")) {
                let typed = read(format!("sessions/{name}.in"));
    let screen = Default::default();
                let mut input = maze::Echo::new(typed.as_bytes(), Screen(&screen));
                maze::run(&[], &mut input, &mut Screen(&screen), &mut Screen(&screen), true);
                insta::assert_snapshot!(name, String::from_utf8_lossy(&screen.borrow()));
            }
        });
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).expect("the file is there")
}

fn write(path: impl AsRef<Path>, text: impl AsRef<[u8]>) {
    fs::write(path, text).expect("the scratch folder is writable");
}
