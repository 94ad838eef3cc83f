//! A scratch project, and runs of the binaries in it.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::{Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};

pub const RUNNER: &str = env!("CARGO_BIN_EXE_session-runner");
pub const MAZE: &str = env!("CARGO_BIN_EXE_maze");
/// Makes the runner do without what only Linux offers.
pub const PLAIN_UNIX: &str = "SESSION_RUNNER_TESTS_PLAIN_UNIX";
/// A project for an executable has this setting, as `init` writes it, unless a test says otherwise.
const USUAL_CLOCK: &str = "clock = true # as usual\n";
/// A script for bash, in which Space and another key within three seconds are a chord.
#[cfg(target_os = "linux")]
pub const CHORD: &str = r#"stty -echo -icanon; while IFS= read -rn1 key && [ "$key" != q ]; do
    [ "$key" = ' ' ] && if read -rn1 -t3 key; then echo hit; else echo gave up; fi; done; true"#;

pub static FIXTURE: LazyLock<String> = LazyLock::new(|| built_example("fixture"));

/// Built here, since `cargo test --test runner` would leave a stale example in place.
/// A machine with no cargo names a folder of examples instead.
pub fn built_example(name: &str) -> String {
    if let Ok(folder) = std::env::var("SESSION_RUNNER_TESTS_EXAMPLES") {
        return format!("{folder}/{name}");
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--example", name, "--message-format=json"]).current_dir(checkout());
    let built = cargo.args((!cfg!(debug_assertions)).then_some("--release")).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let messages =
        serde_json::Deserializer::from_slice(&built.stdout).into_iter::<serde_json::Value>();
    messages
        .filter_map(|message| Some(message.unwrap()["executable"].as_str()?.to_owned()))
        .last()
        .unwrap()
}

/// Whether all the tests are being run with `PLAIN_UNIX`, as CI does once.
pub fn is_plain_unix() -> bool {
    std::env::var_os(PLAIN_UNIX).is_some()
}

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn toml_list(words: &[&str]) -> String {
    toml::Value::from(words.to_vec()).to_string()
}

/// Whether a program that a test needs is there. If not, the test has skipped.
pub fn is_installed(program: &str) -> bool {
    let found = Command::new(program).arg("--version").output().is_ok();
    if !found {
        skip(&format!("{program} is not installed"));
    }
    found
}

/// The interpreter itself, if there is one. A version manager's `python3` is ten times slower to start.
pub fn python() -> Option<String> {
    is_installed("python3").then(|| {
        let asked = run(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]));
        asked.exits(0).stdout.trim_end().to_owned()
    })
}

/// A `PATH` on which the folders of these executables come first.
pub fn path_with(executables: &[&str]) -> OsString {
    let inherited = std::env::var_os("PATH").unwrap();
    let first = executables.iter().map(|file| Path::new(file).parent().unwrap().to_owned());
    std::env::join_paths(first.chain(std::env::split_paths(&inherited))).unwrap()
}

/// Each fenced block of a page: what follows the fence on its line, and the text.
pub fn blocks_of(page: &str) -> Vec<(&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

/// Says why a test checks nothing here. In CI, which must run every test, it fails instead.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("SESSION_RUNNER_TESTS_NEED_ALL").is_none(), "cannot skip: {reason}");
    // Written directly, since the test harness would hide `eprintln!`.
    let _ = writeln!(std::io::stderr(), "skipped: {reason}");
}

/// Waits for something that must happen, however slow the machine.
pub fn wait_until(what: &str, mut happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !happened() {
        assert!(started.elapsed() < Duration::from_secs(60), "still waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Keeps a shell script running until it is killed. A `sleep` would end at once under the clock.
pub const HANG: &str = "while :; do :; done";

pub fn send(signal: Signal, child: &Child) {
    rustix::process::kill_process(Pid::from_child(child), signal).unwrap();
}

/// Starts a process that heeds signals, even if the tests run in the background or under nohup.
pub fn start_quietly(command: &mut Command) -> Child {
    let heed_signals = || {
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
            // SAFETY: restoring a default has no precondition.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(())
    };
    // SAFETY: `signal` may be called between fork and exec.
    unsafe { command.pre_exec(heed_signals) };
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Waits for a process that must end, and kills it if it does not.
pub fn end_of(mut child: Child) -> ExitStatus {
    let started = Instant::now();
    while child.try_wait().unwrap().is_none() {
        if started.elapsed() > Duration::from_secs(60) {
            child.kill().unwrap();
            panic!("the process did not end");
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    child.wait().unwrap()
}

/// A golden file of the session `name`.
pub fn golden(name: &str, text: &str) -> String {
    format!("---\nsource: sessions/{name}.in\n---\n{text}")
}

pub struct Project {
    folder: tempfile::TempDir,
    /// The runner to use, and the name to start it under.
    runner: (String, &'static str),
}

impl Project {
    pub fn empty() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), runner: (RUNNER.into(), "session-runner") }
    }

    /// A copy of what a release wrote, from `tests/data/release`.
    pub fn released(folder: &str) -> Self {
        let project = Self::empty();
        let root = checkout().join("tests/data/release").join(folder).join(".");
        run(Command::new("cp").arg("-R").arg(root).arg(project.path(""))).exits(0);
        project
    }

    /// Some sessions of the real corpus, with their goldens.
    pub fn maze(names: &[&str]) -> Self {
        let project = Self::empty();
        project.configure("program = \"maze\"");
        for path in names
            .iter()
            .flat_map(|name| [format!("sessions/{name}.in"), format!("snapshots/{name}.snap")])
        {
            project.write(&path, fs::read(checkout().join(&path)).unwrap());
        }
        project
    }

    /// The session `a`, typed into the fixture in memory.
    pub fn in_memory(acts: &[&str], typed: &str) -> Self {
        let project = Self { runner: (FIXTURE.clone(), "fixture-cli"), ..Self::empty() };
        project.configure(&format!("args = {}", toml_list(acts))).write("sessions/a.in", typed);
        project
    }

    /// The session `a`, typed into an executable.
    pub fn executable(command: &[&str], typed: &str) -> Self {
        let project = Self::empty();
        project.write("sessions/a.in", typed);
        project.running(command)
    }

    /// The session `a`, typed into a shell script.
    pub fn shell(script: &str, typed: &str) -> Self {
        Self::executable(&["sh", "-c", script], typed)
    }

    /// The session `a`, typed into the fixture on a terminal.
    pub fn on_terminal(acts: &[&str], typed: &str) -> Self {
        Self::executable(&[&[FIXTURE.as_str()], acts].concat(), typed)
    }

    /// The session `a`, of keys pressed in an executable.
    pub fn pressing(command: &[&str], keys: &str) -> Self {
        let project = Self::empty();
        project.write("sessions/a.keys", keys);
        project.running(command)
    }

    /// The session `a`, of keys pressed in the fixture.
    pub fn with_keys(acts: &[&str], keys: &str) -> Self {
        Self::pressing(&[&[FIXTURE.as_str()], acts].concat(), keys)
    }

    pub fn running(self, command: &[&str]) -> Self {
        if cfg!(target_os = "linux") && !is_plain_unix() {
            self.write("sessions/session.toml", USUAL_CLOCK);
        }
        self.with_config(&format!("command = {}", toml_list(command)))
    }

    pub fn without_the_clock(self) -> Self {
        self.write(
            "sessions/session.toml",
            self.read("sessions/session.toml").replace(USUAL_CLOCK, ""),
        );
        self
    }

    /// Gives the project that `make` makes twice: under the clock, and without.
    pub fn with_both_waiters(make: impl Fn() -> Self) -> [Self; 2] {
        [make(), make().without_the_clock()]
    }

    pub fn with_config(self, lines: &str) -> Self {
        self.configure(lines);
        self
    }

    /// Its release had no clock.
    pub fn in_edition_1(self) -> Self {
        self.without_the_clock().with_config("edition = 1")
    }

    pub fn in_edition_2(self) -> Self {
        let settings = self.read("sessions/session.toml");
        self.write("sessions/session.toml", settings.replacen("\nedition = 1\n", "\n", 1));
        self.with_config("edition = 2")
    }

    /// Each call of a traced process waits for its tracer, so on a busy machine it is many times slower.
    pub fn under_the_clock(self) -> Self {
        self.with_config("clock = true\ntimeout = 300")
    }

    /// Sets `prompt` where the runner would have to guess, and the program may outlast the guess.
    pub fn prompting(self, pattern: &str) -> Self {
        if is_plain_unix() {
            self.configure(&format!("prompt = '{pattern}'"));
        }
        self
    }

    pub fn with_session(self, name: &str, typed: &str) -> Self {
        self.write(&format!("sessions/{name}.in"), typed);
        self
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn has(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    pub fn edit(&self, path: &str, from: &str, to: &str) -> &Self {
        assert!(self.read(path).contains(from), "{path} lacks {from:?}");
        self.write(path, self.read(path).replace(from, to))
    }

    pub fn link(&self, link: &str, target: impl AsRef<Path>) -> &Self {
        fs::create_dir_all(self.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(link)).unwrap();
        self
    }

    /// Whether the process whose number is in `file` is still running.
    #[cfg(target_os = "linux")]
    pub fn is_alive(&self, file: &str) -> bool {
        let number: u32 = self.read(file).trim().parse().unwrap();
        fs::read_to_string(format!("/proc/{number}/stat")).is_ok_and(|stat| !stat.contains(") Z"))
    }

    pub fn set_mode(&self, path: &str, mode: u32) -> &Self {
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(mode)).unwrap();
        self
    }

    /// Adds lines to the top `session.toml`. The usual clock stays behind them, so that it moves no
    /// line's number, and gives way to one of theirs.
    pub fn configure(&self, lines: &str) -> &Self {
        let before = fs::read_to_string(self.path("sessions/session.toml")).unwrap_or_default();
        let mut text = before.replace(USUAL_CLOCK, "") + lines + "\n";
        let tables = text.find("\n[").map_or(text.len(), |at| at + 1);
        if before.contains(USUAL_CLOCK) && !text[..tables].contains("\nclock =") {
            text.insert_str(tables, USUAL_CLOCK);
        }
        self.write("sessions/session.toml", text)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.command_of(Path::new(&self.runner.0), self.runner.1, args)
    }

    /// The fixture as a `harness = false` test binary.
    pub fn cargo_test(&self, args: &[&str]) -> Command {
        let mut command = self.command_of(Path::new(&*FIXTURE), "fixture-test", args);
        command.env("CARGO_MANIFEST_DIR", self.path(""));
        command
    }

    /// The runner without root's right to read anything. It runs from a copy,
    /// since that user may not be able to reach the checkout.
    pub fn unprivileged(&self, args: &[&str]) -> Command {
        if !rustix::process::geteuid().is_root() {
            return self.command(args);
        }
        let copy = self.set_mode("", 0o755).copy_in(&self.runner.0, "runner");
        let mut command = self.command_of(&copy, self.runner.1, args);
        command.uid(65534).gid(65534);
        command
    }

    /// The stock runner under a shell's `ulimit`, such as `-n 256`.
    pub fn limited(&self, limit: &str, args: &[&str]) -> Run {
        let script = format!("ulimit {limit} && exec \"$0\" \"$@\"");
        run(&mut self.command_of("sh".as_ref(), "sh", &[&["-c", &script, RUNNER], args].concat()))
    }

    /// Copies an executable by way of `cp`: one written by this process may be busy in a fork.
    pub fn copy_in(&self, executable: &str, name: &str) -> PathBuf {
        assert!(
            Command::new("cp").arg(executable).arg(self.path(name)).status().unwrap().success()
        );
        self.path(name)
    }

    pub fn command_of(&self, program: &Path, name: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.arg0(name).args(args).current_dir(self.path("")).stdin(Stdio::null());
        for (name, _) in std::env::vars() {
            if ["CI", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"].contains(&name.as_str())
                || ["GIT_", "INSTA_", "NEXTEST", "TF_BUILD", "NO_COLOR", "CLICOLOR", "RUST_TEST"]
                    .iter()
                    .any(|start| name.starts_with(start))
            {
                command.env_remove(name);
            }
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        run(&mut self.command(args))
    }

    pub fn run_with(&self, variable: &str, value: &str, args: &[&str]) -> Run {
        run(self.command(args).env(variable, value))
    }

    /// A run that has `typed` on its standard input.
    pub fn run_typing(&self, typed: &str, args: &[&str]) -> Run {
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(typed.as_bytes()).unwrap();
        input.rewind().unwrap();
        run(self.command(args).stdin(input))
    }

    /// Every file under `folder` with its bytes, links followed.
    pub fn contents_of(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = walkdir::WalkDir::new(self.path(folder)).follow_links(true);
        let files = entries.into_iter().flatten().filter(|entry| entry.file_type().is_file());
        files.map(|file| (file.path().to_owned(), fs::read(file.path()).unwrap())).collect()
    }

    /// The fresh golden text of the session `a`, which must come with no warning.
    #[track_caller]
    pub fn screen(&self) -> String {
        let shown = self.run(&["show", "a"]).exits(0);
        let mut warnings = shown.stderr.lines();
        assert!(
            warnings.all(|line| is_plain_unix() && line.contains("a guess")),
            "{}",
            shown.stderr
        );
        shown.stdout
    }

    /// Makes goldens of the present screens, the way a user does.
    #[track_caller]
    pub fn accepted(self) -> Self {
        self.run(&[]).exits(1);
        self.run(&["accept"]).exits(0);
        self
    }
}

pub fn run(command: &mut Command) -> Run {
    command.output().unwrap().into()
}

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Run {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Run {
    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// All that was printed, less the time it took.
    pub fn steady(&self) -> String {
        regex::Regex::new(r"\d+\.\d\d s\)")
            .unwrap()
            .replace_all(&self.all(), "[time])")
            .into_owned()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.all());
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.all().contains(text), "no {text:?} in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.all().contains(text), "{text:?} in:\n{}", self.all());
        self
    }
}

/// Pins one of the runner's own messages in `tests/snapshots/`.
#[track_caller]
pub fn assert_message(name: &str, text: &str) {
    insta::with_settings!({ snapshot_path => "../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}
