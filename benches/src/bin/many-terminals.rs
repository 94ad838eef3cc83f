//! Many sessions of an executable at once: beside a bare driver and trycmd, and while they sleep.

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use session_runner_benches::{bare, medians, project, release_binaries, time};

const SESSIONS: usize = 300;

fn main() {
    if let [_, role, maze] = &std::env::args().collect::<Vec<String>>()[..]
        && role == "trycmd"
    {
        let cases = trycmd::TestCases::new();
        return cases.register_bin("maze", Path::new(maze)).case("trycmd/*.toml").run();
    }
    let binaries = release_binaries();
    beside_peers(&binaries);
    while_asleep(&binaries);
}

fn beside_peers(binaries: &Path) {
    let maze = binaries.join("maze");
    let typed = fs::read_to_string(project().join("sessions/basic.in")).expect("it is there");
    let root = Root::new(binaries, &[&maze.to_string_lossy()], &typed, SESSIONS);
    root.add_trycmd_cases(&typed);
    let mut trycmd = Command::new(std::env::current_exe().expect("a path"));
    trycmd.arg("trycmd").arg(&maze).stderr(Stdio::null());

    println!("| session-runner | bare driver | times the bare driver | trycmd | times trycmd |");
    println!("|---|---|---|---|---|");
    for _ in 0..3 {
        let [ours, bare, theirs] = medians(7, || {
            [root.check(), time(|| drive_all(&maze, &typed)), root.time_of(&mut trycmd)]
        });
        let [of_bare, of_theirs] = [ours / bare, ours / theirs];
        println!(
            "| {ours:.0} ms | {bare:.0} ms | {of_bare:.2} | {theirs:.0} ms | {of_theirs:.2} |"
        );
    }
}

fn while_asleep(binaries: &Path) {
    let sleepers = |seconds: &str, count: usize| {
        Root::new(binaries, &["sh", "-c", &format!("sleep {seconds}; read line")], "x\n", count)
    };
    let [one, forty] = [1, 40].map(|count| sleepers("0.5", count));
    let [one, forty] = medians(5, || [one.check(), forty.check()]);
    println!("\n40 sessions that sleep 0.5 s take {:.2} times as long as one.", forty / one);

    let root = sleepers("5", 200);
    for options in [&[][..], &["--jobs", "200"]] {
        let mut timed = Command::new("time");
        timed.args(["-f", "%P of a core, over %e s"]).arg(&root.runner).args(options);
        let report = timed.current_dir(root.folder.path()).output().expect("GNU time is installed");
        assert!(report.status.success());
        let cost = String::from_utf8_lossy(&report.stderr);
        print!("200 sessions that sleep 5 s, with {options:?}, starting them included: {cost}");
    }
    println!("While all 200 are asleep: {:.1}% of a core", percent_while_asleep(&root));
}

/// The runner's own processor time, from the second to the fourth second of a run.
fn percent_while_asleep(root: &Root) -> f64 {
    let mut runner = Command::new(&root.runner);
    runner.args(["--jobs", "200"]).current_dir(root.folder.path()).stdout(Stdio::null());
    let mut runner = runner.spawn().expect("it runs");
    let [before, after] = [(); 2].map(|()| {
        std::thread::sleep(std::time::Duration::from_secs(2));
        let stat = fs::read_to_string(format!("/proc/{}/stat", runner.id())).expect("it is there");
        let times = stat.split(' ').skip(13).take(2);
        times.map(|hundredths| hundredths.parse::<f64>().expect("a number")).sum::<f64>()
    });
    assert!(runner.wait().expect("it ends").success());
    (after - before) / 2.0
}

/// One program a core.
fn drive_all(maze: &Path, typed: &str) {
    let started = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while started.fetch_add(1, Ordering::Relaxed) < SESSIONS {
                    drive(maze, typed).expect("the terminal works");
                }
            });
        }
    });
}

/// Types each line when the output ends in the prompt, and checks nothing.
fn drive(maze: &Path, typed: &str) -> std::io::Result<()> {
    let (mut child, mut master) = bare::start(Command::new(maze))?;
    let mut lines = typed.split_inclusive('\n');
    let mut buffer = [0; 4096];
    while let Ok(length @ 1..) = master.read(&mut buffer) {
        if buffer[..length].ends_with(b"> ") {
            master.write_all(lines.next().expect("a line is left").as_bytes())?;
        }
    }
    assert!(child.wait()?.success() && lines.next().is_none());
    Ok(())
}

/// Copies of one session, with their goldens.
struct Root {
    folder: tempfile::TempDir,
    runner: PathBuf,
}

impl Root {
    fn new(binaries: &Path, command: &[&str], typed: &str, count: usize) -> Self {
        let folder = tempfile::tempdir().expect("a scratch folder");
        let root = Self { folder, runner: binaries.join("session-runner") };
        root.write("sessions/session.toml", &format!("edition = 2\ncommand = {command:?}"));
        for index in 0..count {
            root.write(&format!("sessions/{index}.in"), typed);
        }
        root.time_of(Command::new(&root.runner).env("INSTA_UPDATE", "always"));
        root
    }

    fn add_trycmd_cases(&self, typed: &str) {
        let golden = fs::read_to_string(self.folder.path().join("snapshots/0.snap")).expect("it");
        let screen = golden.splitn(3, "---\n").nth(2).expect("a header");
        for index in 0..SESSIONS {
            self.write(&format!("trycmd/{index}.toml"), "bin.name = \"maze\"\n");
            self.write(&format!("trycmd/{index}.stdin"), typed);
            self.write(&format!("trycmd/{index}.stdout"), screen);
        }
    }

    fn write(&self, file: &str, text: &str) {
        let path = self.folder.path().join(file);
        fs::create_dir_all(path.parent().expect("a folder")).expect("it can be made");
        fs::write(path, text).expect("the scratch folder is writable");
    }

    fn check(&self) -> f64 {
        self.time_of(&mut Command::new(&self.runner))
    }

    fn time_of(&self, command: &mut Command) -> f64 {
        command.current_dir(self.folder.path()).stdout(Stdio::null());
        time(|| assert!(command.status().expect("it runs").success(), "{command:?}"))
    }
}
