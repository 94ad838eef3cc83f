//! Runs a `build` command or cargo within its limits, and shows the end of its log if it fails.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::harness::corpus::config::Settings;
use crate::harness::corpus::{Root, placeholders};
use crate::harness::os::supervisor::Supervisor;
use crate::harness::run::locate::locate;
use crate::harness::support::error::{Error, Result, SHORTAGE, is_shortage};
use crate::harness::support::interrupt;
use crate::harness::support::stopwatch::Stopwatch;
use crate::harness::support::wording::command_line;

const MAX_LOG: u64 = 256 << 20;
const SHOWN_LINES: usize = 100;
const SHOWN_BYTES: u64 = 16 << 10;
const POLL: Duration = Duration::from_millis(5);

pub fn run(root: &Root, settings: &Settings) -> Result<()> {
    let what = format!("the build `{}`", command_line(&settings.build));
    let words: Vec<String> = settings
        .build
        .iter()
        .map(|word| placeholders::expand(word, root, Default::default()))
        .collect();
    let mut command = Command::new(locate(&words[0], root.path()));
    command.args(&words[1..]).current_dir(root.path());
    let log = new_log()?;
    let build = Build { what: &what, if_missing: "install it, or correct `build`", log: &log };
    build.run(command, &log, settings.build_timeout).map_err(|error| settings.blame("build", error))
}

/// Runs cargo, which is called `what` in messages, and gives its stdout to read.
pub fn output_of_cargo(
    root: &Root,
    settings: &Settings,
    what: &str,
    mut cargo: Command,
) -> Result<File> {
    cargo.current_dir(root.path());
    let mut output = new_log()?;
    let if_missing = "install Rust, or name a finished executable with `command`";
    let build = Build { what, if_missing, log: &new_log()? };
    build
        .run(cargo, &output, settings.build_timeout)
        .map_err(|error| settings.blame("bin", error))?;
    output.rewind().map_err(cannot_log)?;
    Ok(output)
}

struct Build<'a> {
    what: &'a str,
    /// The remedy if it cannot be started.
    if_missing: &'a str,
    /// The build's stderr goes here.
    log: &'a File,
}

impl Build<'_> {
    fn run(&self, mut command: Command, stdout: &File, timeout: Duration) -> Result<()> {
        let Self { what, if_missing, log } = *self;
        command.stdin(Stdio::null()).stdout(stdout.try_clone().map_err(cannot_log)?);
        command.stderr(log.try_clone().map_err(cannot_log)?);
        let build = Supervisor::spawn_build(command).map_err(|error| {
            let remedy = if is_shortage(&error) { SHORTAGE } else { if_missing };
            Error::new(format_args!("{what} cannot be run: {error}"), remedy)
        })?;
        let failure = failure_of(build, log, timeout);
        interrupt::check()?;
        let Some(failure) = failure else { return Ok(()) };
        let printed = last_lines(log).map_err(cannot_log)?;
        let cause = format!("{what} {}\n{printed}", failure.cause);
        Err(Error::new(cause.trim_end(), failure.remedy))
    }
}

/// A file, not a pipe: a build server that lives on would die when a pipe was closed.
fn new_log() -> Result<File> {
    tempfile::tempfile().map_err(cannot_log)
}

fn cannot_log(error: io::Error) -> Error {
    Error::io("keep a build's log in", std::env::temp_dir().display(), &error)
}

/// Waits for the build. One that has not ended by itself is stopped when this returns.
fn failure_of(mut build: Supervisor, log: &File, timeout: Duration) -> Option<Error> {
    let mut clock = Stopwatch::start();
    loop {
        let status = build.status();
        if let Err(interrupted) = interrupt::check() {
            return Some(interrupted);
        }
        if let Some(status) = status {
            build.release();
            if status.success() {
                return None;
            }
            let cause = format!("failed ({status})");
            return Some(Error::new(cause, "fix the build; its sessions were not run"));
        }
        if clock.now() > timeout {
            return Some(Error::new(
                format_args!("did not end in {} s", timeout.as_secs_f64()),
                "if it is only slow, raise `build_timeout` in session.toml",
            ));
        }
        if log.metadata().is_ok_and(|log| log.len() > MAX_LOG) {
            return Some(Error::new("printed more than the limit of 256 MiB", "make it quieter"));
        }
        std::thread::sleep(POLL);
    }
}

fn last_lines(mut log: &File) -> io::Result<String> {
    let skipped_bytes = log.metadata()?.len().saturating_sub(SHOWN_BYTES);
    log.seek(SeekFrom::Start(skipped_bytes))?;
    let mut tail = Vec::new();
    log.take(SHOWN_BYTES).read_to_end(&mut tail)?;
    let tail = String::from_utf8_lossy(&tail);
    let lines: Vec<&str> = tail.lines().collect();
    let skipped_lines = lines.len().saturating_sub(SHOWN_LINES);
    let is_cut = skipped_bytes > 0 || skipped_lines > 0;
    let heading = if is_cut { "… earlier output not shown\n" } else { "" };
    Ok(heading.to_owned() + &lines[skipped_lines..].join("\n"))
}
